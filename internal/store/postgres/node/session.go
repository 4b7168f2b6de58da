package node

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/elizago/elizago/internal/cluster"
	"github.com/elizago/elizago/internal/store/keyword"
)

// The first halves of our advisory locks' keys. They spell "elz" and a number, to keep
// clear of other programs in the database.
const (
	MigrationLock int32 = 0x656c7a00 + iota
	_                   // It is that of sqlstore.Store.Lock.
	LeaseLock
	MemoryLock
	IndexLock
	sessionLock
	namedLock
)

const (
	// controlConnections are for the heartbeat and the broadcasts, so that no load delays them.
	controlConnections = 2
	// lockConnections is how many named locks a node holds or waits for at once.
	lockConnections = 8

	firstRetry, longestRetry = 20 * time.Millisecond, 500 * time.Millisecond
	// maxAttempts ends the retries of a statement that breaks its connection each time.
	maxAttempts = 50
)

// Session is one membership. As a context it ends with [cluster.ErrUnavailable].
type Session struct {
	context.Context
	ID int32
	// Pool is for libraries. Use [Session.Do].
	Pool *pgxpool.Pool
	// Keywords is not carried into a later session, in which the database may be another server.
	Keywords *keyword.Cache

	node           *Node
	end            func()
	control, locks *pgxpool.Pool
	work           sync.WaitGroup

	deadline atomic.Pointer[time.Time]
	// failing is set while the heartbeat fails.
	failing atomic.Bool
	peers   peers
	outbox  outbox
}

// keywordLag is large, as learning which memories are committed holds up their writers for a moment.
const keywordLag = 256

func (n *Node) begin(ctx context.Context) (_ *Session, err error) {
	s := &Session{Keywords: keyword.NewCache(keyword.MaxBytes, keywordLag), node: n, outbox: outbox{filled: make(chan struct{}, 1)}}
	began := time.Now()
	s.ID, err = n.register(ctx)
	if err != nil {
		return nil, err
	}
	s.extendDeadline(began)
	life, end := context.WithCancelCause(context.Background())
	s.Context, s.end = life, func() { end(cluster.ErrUnavailable) }
	detach := context.AfterFunc(n.life, s.end)
	context.AfterFunc(s, func() { detach() })
	s.Pool, s.control, s.locks = s.newPool(n.config.Pool.MaxConns), s.newPool(controlConnections), s.newPool(lockConnections)
	defer func() {
		if err != nil {
			s.end()
			s.wait()
			s.leave()
		}
	}()

	listening, err := s.listen(ctx)
	if err != nil {
		return nil, err
	}
	s.work.Go(func() { s.receive(listening) })
	s.work.Go(s.transmit)
	if err := s.renew(ctx); err != nil {
		return nil, err
	}
	s.work.Go(s.keepLease)
	// Others broadcast nothing while they take themselves to be alone.
	s.sendAndWait(ctx, ping, nil, n.heartbeat())
	wait, err := n.config.Begin(s)
	if err != nil {
		return nil, err
	}
	s.work.Go(wait)
	return s, nil
}

func (n *Node) register(ctx context.Context) (id int32, err error) {
	conn, err := pgx.ConnectConfig(ctx, n.config.Pool.ConnConfig)
	if err != nil {
		return 0, err
	}
	defer conn.Close(ctx)
	err = conn.QueryRow(ctx, `INSERT INTO nodes (expires_at) VALUES (now() + $1) RETURNING id`, n.config.Lease).Scan(&id)
	return id, err
}

func (s *Session) newPool(size int32) *pgxpool.Pool {
	config := s.node.config.Pool.Copy()
	config.MaxConns, config.MinConns, config.MinIdleConns, config.AfterConnect = size, 0, 0, s.admit
	pool, _ := pgxpool.NewWithConfig(s, config) // It fails only for a size below 1.
	return pool
}

// admit takes the lock before it looks, so that a fence finds either the lock or a refusal.
func (s *Session) admit(ctx context.Context, conn *pgx.Conn) error {
	if _, err := conn.Exec(ctx, `SELECT pg_advisory_lock_shared($1, $2)`, sessionLock, s.ID); err != nil {
		return err
	}
	var member bool
	if err := conn.QueryRow(ctx, `SELECT EXISTS (SELECT FROM nodes WHERE id = $1 AND NOT fenced)`, s.ID).Scan(&member); err != nil {
		return err
	}
	if !member {
		s.end()
		return cluster.ErrUnavailable
	}
	return nil
}

// wait returns once the session has ended, and has no connection left.
func (s *Session) wait() {
	<-s.Done()
	s.work.Wait()
	for _, pool := range []*pgxpool.Pool{s.Pool, s.control, s.locks} {
		pool.Close()
	}
}

// Do calls work until it has not been cut off from the database, or the session has ended.
// So work must do no harm if it is repeated after it has taken effect.
func (s *Session) Do(ctx context.Context, work func(context.Context, *pgxpool.Pool) error) error {
	return s.retry(ctx, func(ctx context.Context) error { return work(ctx, s.Pool) })
}

func (s *Session) retry(ctx context.Context, work func(context.Context) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(s, func() { cancel(cluster.ErrUnavailable) })()
	for attempt, wait := 1, firstRetry; s.Held(); wait = min(2*wait, longestRetry) {
		err := work(ctx)
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case !isTransient(err):
			return s.node.diagnose(err)
		case attempt == maxAttempts:
			return errors.Join(cluster.ErrUnavailable, err)
		case !s.failing.Load():
			attempt++
		}
		if !pause(ctx, wait) {
			return context.Cause(ctx)
		}
	}
	return cluster.ErrUnavailable
}

// isTransient reports whether an error says nothing about the statement itself.
func isTransient(err error) bool {
	if _, connecting := errors.AsType[*pgconn.ConnectError](err); connecting {
		return true
	}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		const lostConnection, shutdown, deadlock = "08", "57P0", "40P01"
		return strings.HasPrefix(refusal.Code, lostConnection) || strings.HasPrefix(refusal.Code, shutdown) || refusal.Code == deadlock
	}
	_, network := errors.AsType[*net.OpError](err)
	return network || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, pgconn.ErrConnClosed) || errors.Is(err, cluster.ErrUnavailable)
}
