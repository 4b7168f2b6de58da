package postgres

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/store"
)

// PutSession implements [store.Sessions].
func (db *DB) PutSession(ctx context.Context, session store.Session) error {
	return put(ctx, db.session(), session, `INSERT INTO sessions (id, agent_id, expires_at, doc) VALUES ($1, $2, $3, $4)
		ON CONFLICT (id) DO UPDATE SET agent_id = $2, expires_at = $3, doc = $4`, session.ID, session.AgentID, session.ExpiresAt.UnixMilli())
}

// UpdateSession implements [store.Sessions]. It writes only over the doc that it read, and so holds no lock meanwhile.
func (db *DB) UpdateSession(ctx context.Context, id elizago.ID, change func(*store.Session)) (store.Session, error) {
	for {
		var session store.Session
		before, err := one(ctx, db.session(), pgx.RowTo[[]byte], `SELECT doc FROM sessions WHERE id = $1`, id)
		if err == nil {
			err = jsonx.Unmarshal(before, &session)
		}
		if err != nil {
			return session, fmt.Errorf("session %s: %w", id, err)
		}
		change(&session)
		after, err := jsonx.Marshal(session)
		if err != nil {
			return session, err
		}
		changed, err := exec(ctx, db.session(), `UPDATE sessions SET expires_at = $2, doc = $3 WHERE id = $1 AND doc = $4`,
			id, session.ExpiresAt.UnixMilli(), after, before)
		if err != nil || changed > 0 {
			return session, err
		}
	}
}

// Session implements [store.Sessions].
func (db *DB) Session(ctx context.Context, id elizago.ID) (store.Session, error) {
	return get[store.Session](ctx, db.session(), "session", `SELECT doc FROM sessions WHERE id = $1`, id)
}

// Sessions implements [store.Sessions].
func (db *DB) Sessions(ctx context.Context) ([]store.Session, error) {
	return all(ctx, db.session(), scanDoc[store.Session], `SELECT doc FROM sessions ORDER BY seq DESC`)
}

// DeleteSession implements [store.Sessions].
func (db *DB) DeleteSession(ctx context.Context, id elizago.ID) error {
	return apply(ctx, db.session(), []any{id}, `DELETE FROM sessions WHERE id = $1`)
}

// DeleteExpiredSessions implements [store.Sessions].
func (db *DB) DeleteExpiredSessions(ctx context.Context, before time.Time) error {
	return apply(ctx, db.session(), []any{before.UnixMilli()}, `DELETE FROM sessions WHERE expires_at < $1`)
}
