package sqlstore_test

import (
	"sync"
	"time"

	"github.com/elizago/elizago/internal/store"
)

func sessions(s suite) {
	ctx, now := s.Context(), time.Now().In(time.FixedZone("east", 5*3600))
	s.ok(s.db.PutSession(ctx, store.Session{ID: "old", ExpiresAt: now.Add(-time.Hour)}), s.db.PutSession(ctx, store.Session{ID: "new"}))
	const renewals = 20
	var group sync.WaitGroup
	for range renewals {
		group.Go(func() {
			if _, err := s.db.UpdateSession(ctx, "new", func(session *store.Session) {
				session.Renewals, session.ExpiresAt = session.Renewals+1, now.Add(time.Hour)
			}); err != nil {
				s.Error(err)
			}
		})
	}
	group.Wait()
	s.ok(s.db.DeleteExpiredSessions(ctx, now))
	s.want([]store.Session{{ID: "new", Renewals: renewals, ExpiresAt: now.Add(time.Hour)}})(s.db.Sessions(ctx))
}
