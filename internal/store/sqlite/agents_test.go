package sqlite

import (
	"encoding/json"
	"errors"
	"maps"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store"
	"github.com/elizago/elizago/internal/store/sqlstore"
)

func TestDeletingAnAgentLeavesOnlyTheOthersRows(t *testing.T) {
	ctx := t.Context()
	db, err := Open(ctx, t.TempDir(), 1000)
	check(t, err)
	defer db.Close()
	fill := func(name string) {
		data, journal := openAgent(t, db, name)
		id := elizago.DeriveID(name)
		memories := make([]elizago.Memory, purgeBatch+2)
		for i := range memories {
			memories[i] = elizago.Memory{ID: elizago.NewID(), RoomID: id, EntityID: id, Table: elizago.TableMessages, Content: elizago.Content{Text: "tea"}}
		}
		memories[0].Table = elizago.TableFacts
		check(t, errors.Join(
			data.PutMemories(ctx, memories...),
			data.(elizago.VectorStore).PutEmbeddings(ctx, "model", elizago.Embedding{MemoryID: memories[0].ID, Text: "tea", Vector: []float32{1, 0}}),
			data.PutEntity(ctx, elizago.Entity{ID: id}), data.PutWorld(ctx, elizago.World{ID: id}), data.PutRoom(ctx, elizago.Room{ID: id}),
			data.PutParticipant(ctx, elizago.Participant{RoomID: id, EntityID: id}), data.PutCache(ctx, "key", json.RawMessage("1")),
			data.PutTask(ctx, elizago.Task{ID: id, Name: "task"}), db.PutSession(ctx, store.Session{ID: id, AgentID: id}),
		))
		must(data.SearchMemories(ctx, elizago.MemoryQuery{}, "tea")) // Fills the word index.
		must(journal.Accept(ctx, store.OpenRun{Message: memories[1]}))
		check(t, journal.End(ctx, memories[1].ID, store.Ending{Status: elizago.StatusCompleted}, json.RawMessage("{}"), nil))
	}
	count := func() map[string]int {
		rows := map[string]int{}
		for _, table := range must(all(db.reader, sqlstore.ScanValue[string], `SELECT name FROM pragma_table_list WHERE type IN ('table', 'virtual') AND schema = 'main'`)) {
			rows[table] = must(one(db.reader, sqlstore.ScanValue[int], `SELECT count(*) FROM `+table))
		}
		return rows
	}

	fill("Bob")
	before, ada := count(), elizago.DeriveID("Ada")
	fill("Ada")
	check(t, db.DeleteAgent(ctx, ada))
	if after := count(); !maps.Equal(after, before) {
		t.Errorf("rows: got %v, want %v", after, before)
	}
	if _, err := db.Session(ctx, ada); !errors.Is(err, elizago.ErrNotFound) {
		t.Errorf("its session: got %v, want none", err)
	}
}
