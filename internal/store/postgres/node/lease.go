package node

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/elizago/elizago/internal/cluster"
)

// extendDeadline counts from before the request, and so ends before the database's.
func (s *Session) extendDeadline(asked time.Time) {
	s.deadline.Store(new(asked.Add(s.node.config.Lease - s.node.margin())))
}

// Held reports whether the session may still act.
func (s *Session) Held() bool {
	if time.Now().After(*s.deadline.Load()) {
		s.end()
	}
	return s.Err() == nil
}

func (s *Session) keepLease() {
	for pause(s, s.node.heartbeat()) && s.Held() {
		ctx, cancel := context.WithDeadline(s, *s.deadline.Load())
		err := s.renew(ctx)
		if err != nil && ctx.Err() == nil {
			s.control.Reset() // A connection may have gone stale where a new one works.
			err = s.node.diagnose(s.renew(ctx))
		}
		cancel()
		was := s.failing.Swap(err != nil)
		if err != nil && !was && s.Held() {
			s.node.config.Logger.Warn("the database is out of reach", "error", err)
		} else if err == nil && was {
			s.node.config.Logger.Info("the database is back")
		}
	}
}

// renew extends the lease, learns of the other nodes, and evicts those whose leases have lapsed.
func (s *Session) renew(ctx context.Context) error {
	asked := time.Now()
	renewal, err := s.control.Exec(ctx, `UPDATE nodes SET expires_at = now() + $2 WHERE id = $1 AND NOT fenced`, s.ID, s.node.config.Lease)
	if err != nil {
		return err
	}
	if renewal.RowsAffected() == 0 || !s.Held() {
		s.end()
		return cluster.ErrUnavailable
	}
	s.extendDeadline(asked)

	var (
		others, lapsed []int32
		id             int32
		isLapsed       bool
	)
	// After a restart of the database, each node gets one lease in which to come back.
	rows, _ := s.control.Query(ctx, `SELECT id, fenced OR greatest(expires_at, pg_postmaster_start_time() + $2) < now() FROM nodes WHERE id <> $1`,
		s.ID, s.node.config.Lease)
	_, err = pgx.ForEachRow(rows, []any{&id, &isLapsed}, func() error {
		others = append(others, id)
		if isLapsed {
			lapsed = append(lapsed, id)
		}
		return nil
	})
	if err != nil {
		return err
	}
	if gone := s.peers.replace(others, asked); gone {
		s.node.subscribers.resync()
	}
	for _, id := range lapsed {
		s.node.config.Logger.Warn("a node has gone silent, and its work is taken over", "node", id)
		if err := s.evict(ctx, id); err != nil {
			s.node.config.Logger.Warn("a silent node could not be fenced yet", "node", id, "error", err)
		}
	}
	return nil
}

// evict fences a session and deletes its row. Any number of nodes may try at once.
func (s *Session) evict(ctx context.Context, id int32) error {
	if _, err := s.control.Exec(ctx, `UPDATE nodes SET fenced = true WHERE id = $1`, id); err != nil {
		return err
	}
	_, err := s.control.Exec(ctx, `SELECT pg_terminate_backend(pid) FROM pg_locks
		WHERE locktype = 'advisory' AND mode = 'ShareLock' AND classid = $1::int::oid AND objid = $2::int::oid AND objsubid = 2
		AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`, sessionLock, id)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, s.node.heartbeat())
	defer cancel()
	if _, err := s.control.Exec(ctx, deleteOnceIdle, sessionLock, id); err != nil {
		return err
	}
	s.peers.remove(id)
	s.send(envelope{Topic: string(cluster.Resync), Message: nothing})
	s.node.subscribers.resync()
	return nil
}

// deleteOnceIdle waits until the last of a session's connections has ended.
const deleteOnceIdle = `DELETE FROM nodes WHERE id = (SELECT $2::int FROM pg_advisory_xact_lock($1, $2))`

// leave deletes the row of a session that has no connections. Failing that, its lease lapses.
func (s *Session) leave() {
	ctx, cancel := context.WithTimeout(context.Background(), s.node.margin())
	defer cancel()
	conn, err := pgx.ConnectConfig(ctx, s.node.config.Pool.ConnConfig)
	if err == nil {
		_, err = conn.Exec(ctx, deleteOnceIdle, sessionLock, s.ID)
		err = errors.Join(err, conn.Close(ctx))
	}
	if err != nil {
		s.node.config.Logger.Debug("the node's lease is left to lapse", "error", err)
	}
}

// peers are the other nodes, as known from the heartbeat and from their broadcasts.
type peers struct {
	any atomic.Bool

	mu    sync.Mutex
	known map[int32]*peer
}

type peer struct {
	seen time.Time
	// batch is the number of its latest batch of broadcasts.
	batch int64
}

// replace takes the nodes that there were at a time, and reports whether any has gone.
func (p *peers) replace(ids []int32, at time.Time) (gone bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, id := range ids {
		p.see(id)
	}
	before := len(p.known)
	maps.DeleteFunc(p.known, func(_ int32, known *peer) bool { return known.seen.Before(at) })
	p.any.Store(len(p.known) > 0)
	return len(p.known) < before
}

func (p *peers) remove(id int32) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.known, id)
}

// received notes a batch of broadcasts, and reports whether it is new.
func (p *peers) received(id int32, batch int64) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	sender := p.see(id)
	fresh := batch > sender.batch
	sender.batch = max(sender.batch, batch)
	return fresh
}

func (p *peers) see(id int32) *peer {
	if p.known == nil {
		p.known = map[int32]*peer{}
	}
	if p.known[id] == nil {
		p.known[id] = &peer{}
	}
	p.known[id].seen = time.Now()
	p.any.Store(true)
	return p.known[id]
}

func (p *peers) list() []int32 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Collect(maps.Keys(p.known))
}
