package people_test

import (
	"fmt"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store"
	"github.com/elizago/elizago/internal/store/postgres/pgtest"
)

// BenchmarkPeople has 100,000 of them, half with a user id and half on a platform.
func BenchmarkPeople(b *testing.B) {
	b.Run("SQLite", func(b *testing.B) { benchmark(b, openSQLite(b)) })
	b.Run("Postgres", func(b *testing.B) { benchmark(b, openPostgres(b, pgtest.Database(b))) })
}

func benchmark(b *testing.B, db store.Database) {
	ctx, s := b.Context(), newSuite(b, db)
	var group errgroup.Group
	group.SetLimit(128)
	for i := range 50_000 {
		group.Go(func() error {
			s.onTelegram(fmt.Sprint(i), fmt.Sprint("Person ", i))
			return s.data.PutEntity(ctx, elizago.Entity{ID: s.note(fmt.Sprintf("user%d@example.com", i))})
		})
	}
	s.ok(group.Wait())
	page := func(text string) error {
		ids, err := s.Search(ctx, "", text)
		for i := 0; i < min(len(ids), 50) && err == nil; i++ {
			_, err = s.Describe(ctx, ids[i])
		}
		return err
	}
	for name, step := range map[string]func() error{
		"List":   func() error { return page("") },
		"Search": func() error { return page("son 4711") },
		"Find":   func() error { return s.finding("telegram:4711") },
		"Known":  func() error { _, err := s.Identities(ctx, s.agent, s.note("user1@example.com")); return err },
		"New":    func() error { _, err := s.Identities(ctx, s.agent, elizago.NewID()); return err },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				s.ok(step())
			}
		})
	}
}
