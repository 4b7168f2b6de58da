package sqlite

import (
	"slices"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store/sqlstore"
	"github.com/elizago/elizago/storetest"
)

// With room for three of the suite's vectors, indexes are evicted and sets are read from disk.
func TestStoreWithLittleMemory(t *testing.T) {
	db := open(t, t.TempDir())
	db.indexes = newIndexCache(3 * entryBytes(2))
	storetest.Run(t, func(t *testing.T) elizago.Store {
		data, _ := openAgent(t, db, t.Name())
		return data
	})
	if db.indexes.bytes > db.indexes.budget {
		t.Errorf("indexes take %d bytes of %d", db.indexes.bytes, db.indexes.budget)
	}
}

func TestRecall(t *testing.T) {
	c := newCorpus(t, open(t, t.TempDir()), 2000)
	if recall := c.recall(t, 50); recall < 0.98 {
		t.Errorf("recall@10 is %.3f", recall)
	}
}

func TestOnlyAWideSearchLoadsAnIndex(t *testing.T) {
	c := newCorpus(t, open(t, t.TempDir()), fewMemories+people)
	for _, test := range []struct {
		query   elizago.MemoryQuery
		indexes int
	}{
		{elizago.MemoryQuery{Table: elizago.TableFacts, EntityID: "7"}, 0},
		{elizago.MemoryQuery{Table: elizago.TableFacts, EntityID: "7", WorldID: "elsewhere"}, 0},
		{elizago.MemoryQuery{Table: elizago.TableFacts, RoomID: "lobby"}, 1},
	} {
		matches := must(c.store.NearestMemories(t.Context(), test.query, "m", c.draw()))
		if want := must(c.store.CountMemories(t.Context(), test.query)); len(matches) != want || c.store.db.indexes.indexes.Len() != test.indexes {
			t.Errorf("%+v: %d matches of %d, and %d indexes", test.query, len(matches), want, c.store.db.indexes.indexes.Len())
		}
	}
}

func TestCursorAndDropping(t *testing.T) {
	ctx, db := t.Context(), open(t, t.TempDir())
	c := newCorpus(t, db, dropBatch+1)
	if set := must(c.store.currentSet(db.reader, "m", elizago.TableFacts)); set.cursor != dropBatch+1 {
		t.Errorf("the cursor is at %d", set.cursor)
	}
	var refusals []elizago.Embedding
	for _, memory := range must(c.store.Unembedded(ctx, "next", 2*dropBatch)) {
		refusals = append(refusals, elizago.Embedding{MemoryID: memory.ID})
	}
	check(t, c.store.PutEmbeddings(ctx, "next", refusals...))
	must(c.store.Unembedded(ctx, "next", 1))
	if left := must(one(db.reader, sqlstore.ScanValue[int], `SELECT count(codes) FROM vectors`)); left > 0 {
		t.Errorf("%d vectors of the old model are left", left)
	}
}

func TestUnfitVectorsAreRefused(t *testing.T) {
	c := newCorpus(t, open(t, t.TempDir()), 1)
	for _, widths := range [][]int{{2, 3}, {1 << 15}} {
		var embeddings []elizago.Embedding
		for _, width := range widths {
			embeddings = append(embeddings, elizago.Embedding{MemoryID: "0", Vector: slices.Repeat([]float32{1}, width)})
		}
		if err := c.store.PutEmbeddings(t.Context(), "m", embeddings...); err == nil {
			t.Errorf("widths %v were stored", widths)
		}
	}
}
