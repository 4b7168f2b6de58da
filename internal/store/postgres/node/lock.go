package node

import (
	"context"

	"github.com/jackc/pgx/v5/pgxpool"
)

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
