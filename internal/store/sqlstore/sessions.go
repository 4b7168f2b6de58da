package sqlstore

import (
	"context"
	"fmt"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/store"
)

var sessions = NewTable(Table[elizago.ID, store.Session]{
	Name: "sessions", Kind: "session", Key: []string{"id"}, Global: true,
	Columns: []string{"agent_id", "expires_at"}, Values: func(s *store.Session) []any { return []any{s.AgentID, s.ExpiresAt.UnixMilli()} },
	Group: "sessions", Detach: func(s *store.Session) { s.Metadata = jsonx.Clone(s.Metadata) },
})

// PutSession implements [store.Sessions].
func (in *Installation) PutSession(ctx context.Context, session store.Session) error {
	return sessions.Put(ctx, in.common, session, session.ID)
}

// UpdateSession implements [store.Sessions].
func (in *Installation) UpdateSession(ctx context.Context, id elizago.ID, change func(*store.Session)) (updated store.Session, err error) {
	err = sessions.Update(ctx, in.common, id, func(session *store.Session, found bool) error {
		if !found {
			return fmt.Errorf("session %s: %w", id, elizago.ErrNotFound)
		}
		change(session)
		updated = *session
		return nil
	})
	return updated, err
}

// Session implements [store.Sessions].
func (in *Installation) Session(ctx context.Context, id elizago.ID) (store.Session, error) {
	return sessions.Get(ctx, in.common, id)
}

// Sessions implements [store.Sessions].
func (in *Installation) Sessions(ctx context.Context) ([]store.Session, error) {
	return sessions.List(ctx, in.common, "", `true ORDER BY {seq|rowid} DESC`)
}

// DeleteSession implements [store.Sessions].
func (in *Installation) DeleteSession(ctx context.Context, id elizago.ID) error {
	return sessions.Delete(ctx, in.common, id)
}

// DeleteExpiredSessions implements [store.Sessions].
func (in *Installation) DeleteExpiredSessions(ctx context.Context, before time.Time) error {
	result, err := in.common.DB.Exec(ctx, SQL(`DELETE FROM sessions WHERE expires_at < $1`, before.UnixMilli()))
	if result.Changed {
		in.common.invalidateAll()
	}
	return err
}
