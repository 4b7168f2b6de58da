package sqlite

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store"
)

func acceptIn(t testing.TB, journal store.Journal, room, person elizago.ID) elizago.ID {
	t.Helper()
	message := elizago.Memory{ID: elizago.NewID(), RoomID: room, EntityID: person, CreatedAt: time.Now()}
	must(journal.Accept(t.Context(), store.OpenRun{Message: message}))
	return message.ID
}

// addEndedRuns gives the first agent a past.
func addEndedRuns(t testing.TB, db *DB, count int) {
	check(t, db.writer.exec(t.Context(), `WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
		INSERT INTO runs (agent, id, room_id, entity_id, accepted_at, status, ended_at) SELECT 1, i, i % 100, '', i, 'completed', i FROM n`, count))
}

func TestHistoryReachesTheNewestRunsAndTheOpenOnes(t *testing.T) {
	ctx, db := t.Context(), open(t, t.TempDir())
	_, journal := openAgent(t, db, "Ada")
	_, other := openAgent(t, db, "Bob")
	old := acceptIn(t, journal, "den", "ann")
	addEndedRuns(t, db, store.ListedRuns+5)
	find := func(journal store.Journal, query store.RunQuery) int {
		query.Limit = 1
		_, total, err := journal.Runs(ctx, query)
		check(t, err)
		return total
	}
	if find(journal, store.RunQuery{RoomID: "den"}) != 1 || find(other, store.RunQuery{}) != 0 || find(other, store.RunQuery{Number: 1}) != 0 {
		t.Error("an old open run is not its own agent's alone")
	}
	if len(must(journal.Waiting(ctx, "den"))) != 1 || len(must(journal.Waiting(ctx, "hall"))) != 0 {
		t.Error("it does not wait in its own room alone")
	}
	for _, id := range []elizago.ID{old, acceptIn(t, journal, "hall", "ann")} {
		check(t, journal.End(ctx, id, store.Ending{Status: elizago.StatusFailed, Error: "boom"}, json.RawMessage(`{}`), nil))
	}
	if got := []int{
		find(journal, store.RunQuery{}), find(journal, store.RunQuery{ID: old}),
		find(journal, store.RunQuery{WithError: "boom"}), find(journal, store.RunQuery{WithoutError: "boom"}),
	}; !slices.Equal(got, []int{store.ListedRuns, 0, 1, store.ListedRuns - 1}) {
		t.Errorf("totals: %v", got)
	}
}

func BenchmarkListingAmongAMillionRuns(b *testing.B) {
	db := open(b, b.TempDir())
	_, journal := openAgent(b, db, "Ada")
	addEndedRuns(b, db, 1_000_000)
	for b.Loop() {
		_, _, err := journal.Runs(b.Context(), store.RunQuery{RoomID: "7", Limit: 20})
		check(b, err)
	}
}
