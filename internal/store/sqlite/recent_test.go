package sqlite

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store/sqlstore"
)

func TestWhatIsKeptInMemoryAgreesWithTheDatabase(t *testing.T) {
	data, _ := openAgent(t, open(t, t.TempDir()), "Ada")
	ctx, store, random := t.Context(), data.(agentStore), rand.New(rand.NewPCG(1, 2))
	id := func(choices int) elizago.ID { return elizago.ID(fmt.Sprint(random.IntN(choices))) }
	orNone := func(id elizago.ID) elizago.ID { return []elizago.ID{"", id}[random.IntN(2)] }
	for step := range 400 {
		near := func() time.Time { return time.UnixMilli(int64(1000 + step/2 - random.IntN(2)*random.IntN(12))) }
		table := []elizago.Table{elizago.TableMessages, elizago.TableMessages, elizago.TableFacts}[random.IntN(3)]
		check(t, store.PutMemories(ctx, elizago.Memory{ID: id(900), Table: table, RoomID: id(2), EntityID: id(2), CreatedAt: near()}))
		check(t, store.PutTask(ctx, elizago.Task{ID: id(6), RoomID: orNone(id(2))}))
		if step%7 == 0 {
			check(t, store.DeleteMemories(ctx, id(900)))
			check(t, store.DeleteTask(ctx, id(6)))
		}

		for _, query := range []elizago.MemoryQuery{
			{Table: table, RoomID: id(2), Limit: 6},
			{Table: table, RoomID: id(2), EntityID: orNone(id(2)), After: near(), Limit: random.IntN(4), OldestFirst: step%2 == 0},
			{Table: table, RoomID: id(2), EntityID: orNone(id(2)), Before: near(), Limit: random.IntN(4), OldestFirst: step%2 == 0},
		} {
			want := must(store.Store.Memories(ctx, query))
			if diff := cmp.Diff(want, must(store.Memories(ctx, query)), cmpopts.EquateEmpty()); diff != "" {
				t.Fatalf("step %d, %+v:\n%s", step, query, diff)
			}
		}
		room := orNone(id(2))
		want := must(all(store.db.reader, sqlstore.ScanDoc[elizago.Task], `SELECT doc FROM tasks WHERE ?1 IN ('', room_id) ORDER BY rowid`, room))
		if diff := cmp.Diff(want, must(store.Tasks(ctx, elizago.TaskQuery{RoomID: room})), cmpopts.EquateEmpty()); diff != "" {
			t.Fatalf("step %d, tasks of %q:\n%s", step, room, diff)
		}
	}
}
