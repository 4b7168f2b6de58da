// Package node makes a process a member of the cluster that shares a Postgres database.
//
// A membership is a [Session]: a row in the table of nodes, under a lease that a heartbeat
// renews. Each of a session's connections holds an advisory lock in its name. Whoever finds
// the lease lapsed ends those connections, and no new one is let in. That is the fence:
// once its row is gone, a session cannot have a write under way, or begin one.
package node

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/elizago/elizago/internal/cluster"
	"github.com/elizago/elizago/internal/store"
)

// Config says how to join.
type Config struct {
	Pool *pgxpool.Config
	// Lease is how long a silent node keeps its work.
	Lease  time.Duration
	Logger *slog.Logger
	// Begin starts what lasts as long as a session. The function that it returns waits for its end.
	Begin func(*Session) (wait func(), err error)
}

// Node is a process in the cluster. When one session ends it begins the next.
type Node struct {
	config      Config
	subscribers subscribers
	locks       cluster.Locks
	health      store.Health

	life context.Context
	end  context.CancelFunc
	done chan struct{}

	mu       sync.Mutex
	session  *Session
	replaced chan struct{} // closed once there is a later session
}

var _ cluster.Cluster = (*Node)(nil)

// Start joins the cluster. The node outlives ctx.
func Start(ctx context.Context, config Config) (*Node, error) {
	n := &Node{config: config, done: make(chan struct{}), replaced: make(chan struct{})}
	n.life, n.end = context.WithCancel(context.Background())
	first, err := n.begin(ctx)
	if err != nil {
		n.end()
		return nil, err
	}
	n.session = first
	go n.stayJoined(first)
	return n, nil
}

// stayJoined keeps the node a member until it is closed.
func (n *Node) stayJoined(s *Session) {
	defer close(n.done)
	for {
		s.wait()
		if n.life.Err() != nil {
			s.leave()
			return
		}
		n.config.Logger.Error("this node has lost its lease; its work moves to others until it has joined again", "node", s.ID)
		next := n.rejoin()
		if next == nil {
			return
		}
		n.config.Logger.Info("this node has joined again", "node", next.ID)
		if err := next.evict(next, s.ID); err != nil {
			n.config.Logger.Debug("the earlier session is left to lapse", "error", err)
		}
		n.mu.Lock()
		close(n.replaced)
		s, n.session, n.replaced = next, next, make(chan struct{})
		n.mu.Unlock()
	}
}

// rejoin returns nil if the node is closed first.
func (n *Node) rejoin() *Session {
	for wait := n.margin(); pause(n.life, wait); wait = n.heartbeat() {
		ctx, cancel := context.WithTimeout(n.life, n.config.Lease)
		s, err := n.begin(ctx)
		cancel()
		if err == nil {
			return s
		}
		n.config.Logger.Debug("the database is still out of reach", "error", err)
	}
	return nil
}

// heartbeat is the time between two renewals of the lease.
func (n *Node) heartbeat() time.Duration { return n.config.Lease / 10 }

// margin is how long before the end of its lease a node stops working.
func (n *Node) margin() time.Duration { return n.config.Lease / 5 }

// Session returns the latest session, which may have ended.
func (n *Node) Session() *Session {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.session
}

// Join implements [cluster.Cluster].
func (n *Node) Join(ctx context.Context) (context.Context, error) {
	for {
		n.mu.Lock()
		s, replaced := n.session, n.replaced
		n.mu.Unlock()
		if s.Held() {
			return s, nil
		}
		select {
		case <-replaced:
		case <-n.done:
			return nil, cluster.ErrUnavailable
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
}

// Available implements [cluster.Cluster].
func (n *Node) Available() bool {
	s := n.Session()
	return s.Held() && !s.failing.Load()
}

// HasPeers implements [cluster.Cluster].
func (n *Node) HasPeers() bool { return n.Session().peers.any.Load() }

// Close leaves the cluster, so that the others need not wait for the lease.
func (n *Node) Close() {
	n.Session().sendAndWait(n.life, ping, nil, n.heartbeat()) // The receipts follow all earlier broadcasts.
	n.end()
	<-n.done
}

// pause reports false if ctx has ended.
func pause(ctx context.Context, duration time.Duration) bool {
	select {
	case <-time.After(duration):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// Lock implements [cluster.Cluster]. The lock lasts as long as a connection, so a node that dies frees it.
func (n *Node) Lock(ctx context.Context, name string) (unlock func(), err error) {
	// This node's callers wait here, and so share one connection.
	unlockHere, err := n.locks.Lock(ctx, name)
	if err != nil {
		return nil, err
	}
	s := n.Session()
	var conn *pgxpool.Conn
	err = s.retry(ctx, func(ctx context.Context) (err error) {
		conn, err = s.locks.Acquire(ctx)
		if err != nil {
			return err
		}
		_, err = conn.Exec(ctx, `SELECT pg_advisory_lock($1, hashtext($2))`, namedLock, name)
		if err != nil {
			discard(ctx, conn)
		}
		return err
	})
	if err != nil {
		unlockHere()
		return nil, err
	}
	// The end of the session waits for its connections.
	held := context.AfterFunc(s, func() { discard(s, conn) })
	return func() {
		defer unlockHere()
		if !held() {
			return
		}
		if _, err := conn.Exec(s, `SELECT pg_advisory_unlock($1, hashtext($2))`, namedLock, name); err != nil {
			discard(s, conn)
		} else {
			conn.Release()
		}
	}, nil
}

// discard closes a connection that may hold a lock.
func discard(ctx context.Context, conn *pgxpool.Conn) { _ = conn.Hijack().Close(ctx) }
