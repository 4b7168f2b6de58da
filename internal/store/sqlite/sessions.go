package sqlite

import (
	"context"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/store"
)

// activeSessions is how many sessions are kept in memory. Only commits put them
// there, so what is kept is never stale.
const activeSessions = 4096

// PutSession implements [store.Sessions].
func (db *DB) PutSession(ctx context.Context, session store.Session) error {
	return db.writer.do(ctx, func(tx *transaction) error { return db.writeSession(tx, session) })
}

// UpdateSession implements [store.Sessions].
func (db *DB) UpdateSession(ctx context.Context, id elizago.ID, change func(*store.Session)) (session store.Session, err error) {
	err = db.writer.do(ctx, func(tx *transaction) (err error) {
		if session, err = readSession(tx.pool, id); err != nil {
			return err
		}
		change(&session)
		return db.writeSession(tx, session)
	})
	return session, err
}

func (db *DB) writeSession(tx *transaction, session store.Session) error {
	doc, err := jsonx.Marshal(session)
	if err != nil {
		return err
	}
	session.Metadata = jsonx.Clone(session.Metadata)
	tx.afterCommit(func() { db.sessions.Add(session.ID, session) })
	return tx.exec(`INSERT INTO sessions VALUES (?, ?) ON CONFLICT DO UPDATE SET doc = excluded.doc`, string(session.ID), string(doc))
}

// Session implements [store.Sessions].
func (db *DB) Session(_ context.Context, id elizago.ID) (store.Session, error) {
	if session, ok := db.sessions.Get(id); ok {
		session.Metadata = jsonx.Clone(session.Metadata)
		return session, nil
	}
	return readSession(db.reader, id)
}

func readSession(p *pool, id elizago.ID) (store.Session, error) {
	return get[store.Session](p, "session", id, `SELECT doc FROM sessions WHERE id = ?`, string(id))
}

// Sessions implements [store.Sessions].
func (db *DB) Sessions(context.Context) ([]store.Session, error) {
	return all(db.reader, scanDoc[store.Session], `SELECT doc FROM sessions ORDER BY rowid DESC`)
}

// DeleteSession implements [store.Sessions].
func (db *DB) DeleteSession(ctx context.Context, id elizago.ID) error {
	defer db.sessions.Remove(id)
	return db.writer.exec(ctx, []any{id}, `DELETE FROM sessions WHERE id = ?`)
}

// DeleteExpiredSessions implements [store.Sessions].
func (db *DB) DeleteExpiredSessions(ctx context.Context, before time.Time) error {
	defer db.sessions.Purge()
	return db.writer.exec(ctx, []any{before.Unix()}, `DELETE FROM sessions WHERE unixepoch(doc ->> 'expiresAt') < ?`)
}
