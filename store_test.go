package elizago_test

import (
	"context"
	"errors"
	"io"
	"sync"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store/sqlite"
	"github.com/elizago/elizago/plugintest"
	"github.com/elizago/elizago/storetest"
)

// archive stands in for an outside store adapter.
type archive struct {
	elizago.Store
	io.Closer
}

func openArchive(ctx context.Context, dir string, agent elizago.ID) (*archive, error) {
	db, err := sqlite.Open(ctx, dir, 1)
	if err != nil {
		return nil, err
	}
	store, _, err := db.PutAgent(ctx, agent, []byte{0})
	if err != nil {
		return nil, errors.Join(err, db.Close())
	}
	return &archive{store, db}, nil
}

var archivePlugin = elizago.Plugin{
	Name:       "archive",
	Parameters: []elizago.Parameter{{Name: "ARCHIVE_DIR", Required: true}},
	OpenStore: func(ctx context.Context, rt elizago.Runtime) (elizago.Store, error) {
		return openArchive(ctx, rt.Setting("ARCHIVE_DIR").String(), rt.AgentID())
	},
}

func TestArchive(t *testing.T) {
	storetest.Run(t, func(t *testing.T) elizago.Store {
		store, err := openArchive(t.Context(), t.TempDir(), elizago.NewID())
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { store.Close() })
		return store
	})
}

func TestOpenStoreReplacesTheBuiltInStore(t *testing.T) {
	dir := t.TempDir()
	h := plugintest.New(t, archivePlugin, plugintest.WithSettings(map[string]string{"ARCHIVE_DIR": dir}))
	h.Send("Hello")
	h.Stop()

	store, err := openArchive(t.Context(), dir, h.Runtime.AgentID())
	if err != nil {
		t.Fatalf("the agent should have closed its store: %v", err)
	}
	defer store.Close()
	if n, err := store.CountMemories(t.Context(), elizago.MemoryQuery{RoomID: h.Room.ID}); err != nil || n != 2 {
		t.Errorf("got %d messages, %v; want the question and the reply", n, err)
	}
}

func addPoint(ctx context.Context, rt elizago.Runtime, world elizago.ID) error {
	return rt.Store().(elizago.AtomicStore).UpdateWorld(ctx, world, func(w *elizago.World, found bool) error {
		if !found {
			return elizago.ErrNotFound
		}
		if w.Metadata == nil {
			w.Metadata = map[string]any{}
		}
		points, _ := w.Metadata["points"].(float64)
		w.Metadata["points"] = points + 1
		return nil
	})
}

func TestUpdatesLoseNothingInAStoreThatHasNoneOfItsOwn(t *testing.T) {
	rt := plugintest.New(t, archivePlugin, plugintest.WithSettings(map[string]string{"ARCHIVE_DIR": t.TempDir()})).Runtime
	if err := addPoint(t.Context(), rt, "arena"); !errors.Is(err, elizago.ErrNotFound) {
		t.Fatalf("a missing world gave %v", err)
	}
	errs := make([]error, 21)
	errs[20] = rt.Store().PutWorld(t.Context(), elizago.World{ID: "arena"})
	var players sync.WaitGroup
	for i := range 20 {
		players.Go(func() { errs[i] = addPoint(t.Context(), rt, "arena") })
	}
	players.Wait()
	world, err := rt.Store().World(t.Context(), "arena")
	if err := errors.Join(append(errs, err)...); err != nil || world.Metadata["points"] != 20.0 {
		t.Errorf("got %v, %v; want 20 points", world.Metadata, err)
	}
}

func TestDeleteMatchingEndsWhileOthersWrite(t *testing.T) {
	ctx, store := t.Context(), plugintest.New(t, elizago.Plugin{Name: "none"}).Runtime.Store()
	memories := []elizago.Memory{{ID: "fact", Table: elizago.TableFacts, RoomID: "den"}, {ID: "elsewhere", RoomID: "hall"}}
	for range 300 {
		memories = append(memories, elizago.Memory{ID: elizago.NewID(), RoomID: "den"})
	}
	err, seen := store.PutMemories(ctx, memories...), 0
	deleted, deleteErr := elizago.DeleteMatching(ctx, store, elizago.MemoryQuery{RoomID: "den", Limit: 1, Offset: 5}, func(elizago.Memory) {
		seen++
		err = errors.Join(err, store.PutMemories(ctx, elizago.Memory{ID: elizago.NewID(), RoomID: "den"}))
	})
	if err := errors.Join(err, deleteErr); err != nil || deleted < 300 || seen != deleted {
		t.Fatalf("deleted %d and saw %d: %v", deleted, seen, err)
	}
	for i, memory := range memories {
		if _, err := store.Memory(ctx, memory.ID); (err == nil) != (i < 2) {
			t.Errorf("memory %d gives %v", i, err)
		}
	}
}
