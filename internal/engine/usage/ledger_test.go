package usage

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store"
	"github.com/elizago/elizago/internal/store/postgres"
	"github.com/elizago/elizago/internal/store/postgres/pgtest"
	"github.com/elizago/elizago/internal/store/sqlite"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Suite{M: m}.Run()) }

const ada, ann, bob elizago.ID = "ada", "ann", "bob"

var errBoom = errors.New("boom")

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal[T comparable](t *testing.T, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

// unsure is a database whose writes take effect, and then end as after says.
type unsure struct {
	store.Usage
	after func() error
}

func (u unsure) AddUsage(ctx context.Context, batch store.UsageBatch, rows []store.UsageRow) error {
	return errors.Join(u.Usage.AddUsage(ctx, batch, rows), u.after())
}

func open(t *testing.T, afterWrite func() error) (*Ledger, store.Database) {
	db := must(sqlite.Open(t.Context(), t.TempDir(), 1))
	l := NewLedger(unsure{db, afterWrite}, db.Cluster())
	t.Cleanup(func() { equal(t, errors.Join(l.Close(), db.Close()), nil) })
	return l, db
}

func succeed() error { return nil }

func spend(l *Ledger, person elizago.ID, tokens int64, began time.Time) {
	l.add(store.UsageRow{UsageKey: store.UsageKey{Agent: ada, Person: person}, UsageCounts: store.UsageCounts{Calls: 1, Input: tokens}}, began)
}

func byPerson(t *testing.T, l *Ledger) string {
	var sums []string
	for _, row := range must(l.Report(t.Context(), Query{GroupBy: []store.UsageColumn{store.ByPerson}})).Rows {
		sums = append(sums, fmt.Sprint(row.PersonID, "=", row.Total))
	}
	return strings.Join(sums, " ")
}

func TestTodayIsExactWhileWritesFailAndAreRepeated(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var writes atomic.Int64
		l, db := open(t, func() error {
			if writes.Add(1)%3 == 1 {
				return errBoom
			}
			return nil
		})
		for n := int64(1); n <= 60; n++ {
			spend(l, ann, 10, time.Now())
			spend(l, bob, 1, time.Now())
			equal(t, must(l.Today(t.Context(), ada, ann)), 10*n)
			equal(t, must(l.Today(t.Context(), ada, everyone)), 11*n)
			if n%20 == 0 {
				equal(t, must(l.Today(t.Context(), ada, ann, bob)), 11*n)
			}
			<-time.After(700 * time.Millisecond)
		}
		<-time.After(time.Minute)
		tokens, _, err := db.UsageTokens(t.Context(), store.UsageFilter{}, "")
		equal(t, must(tokens, err), 660)

		<-time.After(UntilMidnight())
		equal(t, must(l.Today(t.Context(), ada, ann)), 0)
	})
}

func TestACallIsOnDiskWithinASecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		release := make(chan struct{})
		l, db := open(t, func() error { <-release; return nil })
		spend(l, ann, 10, time.Now())
		<-time.After(gatherTime)
		synctest.Wait()
		tokens, _, err := db.UsageTokens(t.Context(), store.UsageFilter{}, "")
		equal(t, must(tokens, err), 10)

		spend(l, ann, 5, time.Now()) // The write has not returned, and holds nothing up.
		equal(t, must(l.Today(t.Context(), ada, ann)), 15)
		close(release)
	})
}

func TestNodesShareTheirCountsAndAnErasure(t *testing.T) {
	url := pgtest.Database(t)
	var nodes [2]*Ledger
	for i := range nodes {
		db := must(postgres.Open(t.Context(), postgres.Config{
			URL: url, Salt: "salt", DataDir: t.TempDir(), KeepTraces: 1, Lease: time.Minute, Logger: slog.New(slog.DiscardHandler),
		}))
		must(db.Cluster().Join(t.Context()))
		nodes[i] = NewLedger(db, db.Cluster())
		t.Cleanup(func() { equal(t, errors.Join(nodes[i].Close(), db.Close()), nil) })
	}
	here, there, before := nodes[1], nodes[0], time.Now()
	spend(there, ann, 100, before)
	spend(here, bob, 7, before)
	equal(t, byPerson(t, here), "ann=100 bob=7")
	equal(t, must(here.Today(t.Context(), ada, ann, bob)), 107)

	spend(there, ann, 20, before)
	equal(t, here.Anonymize(t.Context(), ann), nil)
	spend(there, ann, 3, before) // It was under way.
	equal(t, byPerson(t, here), "=123 bob=7")
	spend(there, ann, 1, time.Now())
	equal(t, byPerson(t, here), "=123 bob=7 ann=1")
}
