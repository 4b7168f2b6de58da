package remote_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/remote"
	"github.com/elizago/elizago/internal/remote/node"
	"github.com/elizago/elizago/internal/remote/sandbox"
	"github.com/elizago/elizago/internal/remote/sandbox/access"
	"github.com/elizago/elizago/internal/remote/wire"
	"github.com/elizago/elizago/plugintest"
)

// neighbour shares its agent with the test. It has a twin in testdata/neighbour.mjs.
func neighbour() elizago.Plugin {
	action := func(name string, text func(context.Context, elizago.Runtime, elizago.ID) (string, error)) elizago.Action {
		return elizago.Action{Name: name, Handler: func(ctx context.Context, turn *elizago.Turn, _ json.RawMessage) (result elizago.Result, err error) {
			result.Text, err = text(ctx, turn.Runtime, turn.Room.ID)
			return result, err
		}}
	}
	return elizago.Plugin{
		Name: "guest",
		Init: func(_ context.Context, rt elizago.Runtime, _ map[string]string) error {
			character := rt.Character()
			character.Bio = append(slices.Clone(character.Bio), "Has a guest.")
			rt.SetCharacter(character)
			return nil
		},
		Actions: []elizago.Action{
			action("LOOK", func(_ context.Context, rt elizago.Runtime, _ elizago.ID) (string, error) {
				return fmt.Sprint(rt.Setting("COLOUR"), ", ", rt.Character().System), nil
			}),
			action("PAINT", func(_ context.Context, rt elizago.Runtime, _ elizago.ID) (string, error) {
				paint(rt, "green")
				return "painted", nil
			}),
			action("EXIT", func(context.Context, elizago.Runtime, elizago.ID) (string, error) { os.Exit(7); return "", nil }),
			action("RENAME", func(ctx context.Context, rt elizago.Runtime, id elizago.ID) (_ string, err error) {
				for n := 1; n <= 25; n++ {
					err = errors.Join(err, rt.Store().(elizago.AtomicStore).UpdateRoom(ctx, id, func(room *elizago.Room, _ bool) error {
						room.Name = fmt.Sprint("room ", n)
						return nil
					}))
				}
				return "renamed", err
			}),
			action("TALLY", func(ctx context.Context, rt elizago.Runtime, _ elizago.ID) (string, error) {
				return "tallied", tally(ctx, rt)
			}),
			action("AWAIT", func(ctx context.Context, rt elizago.Runtime, room elizago.ID) (string, error) {
				snapshot := rt.Snapshot()
				_, err := rt.Send(ctx, room, elizago.Content{Text: "waiting"})
				for ; err == nil && snapshot.Settings["COLOUR"] == nil; snapshot = rt.Snapshot() {
					<-snapshot.Outdated
				}
				return fmt.Sprint(snapshot.Settings["COLOUR"]), err
			}),
		},
	}
}

func paint(rt elizago.Runtime, colour string) {
	character := rt.Character()
	character.System = "Be " + colour + "."
	rt.SetCharacter(character)
	rt.SetSetting("COLOUR", colour, false)
}

// tally adds 20 to a number in the cache, from four goroutines.
func tally(ctx context.Context, rt elizago.Runtime) error {
	var group sync.WaitGroup
	errs := make([]error, 4)
	for i := range errs {
		group.Go(func() {
			for range 5 {
				errs[i] = errors.Join(errs[i], rt.Store().(elizago.AtomicStore).UpdateCache(ctx, "tally", func(value *json.RawMessage, found bool) (err error) {
					var n int
					if found {
						err = json.Unmarshal(*value, &n)
					}
					*value = fmt.Append(nil, n+1)
					return err
				}))
			}
		})
	}
	group.Wait()
	return errors.Join(errs...)
}

func goNeighbour(t *testing.T) elizago.Plugin {
	return launch(t, remote.Config{Env: []string{"NEIGHBOUR=1"}})
}

func nodeNeighbour(t *testing.T) elizago.Plugin { return nodeGuest(t, "testdata/neighbour.mjs") }

func nodeGuest(t *testing.T, path string) elizago.Plugin {
	if _, err := exec.LookPath("node"); err != nil && os.Getenv("CI") == "" {
		t.Skip("install node to run this test")
	}
	dir := t.TempDir()
	host, err := node.Prepare(t.Context(), "node", dir, 512)
	script, pathErr := filepath.Abs(path)
	if err := errors.Join(err, pathErr); err != nil {
		t.Fatal(err)
	}
	return launch(t, remote.Config{Command: host.Command, Program: sandbox.Program{Wants: access.Wants{Code: []string{dir, script}}}, Load: wire.Load{Sources: []wire.Source{{Path: script}}}})
}

func eachKind(t *testing.T, test func(*testing.T, *plugintest.Harness), kinds ...string) {
	load := map[string]func(*testing.T) elizago.Plugin{
		"linked": func(*testing.T) elizago.Plugin { return neighbour() }, "Go": goNeighbour, "Node": nodeNeighbour,
	}
	for _, kind := range kinds {
		t.Run(kind, func(t *testing.T) { test(t, plugintest.New(t, load[kind](t))) })
	}
}

func says(t *testing.T, h *plugintest.Harness, action, want string) {
	t.Helper()
	if outcome := h.Run(action, nil); outcome.Text() != want {
		t.Errorf("%s said %q (%v), want %q", action, outcome.Text(), outcome.Err, want)
	}
}

func TestPluginsSeeWhatOthersSet(t *testing.T) {
	eachKind(t, func(t *testing.T, h *plugintest.Harness) {
		paint(h.Runtime, "red")
		says(t, h, "LOOK", "red, Be red.")
		says(t, h, "PAINT", "painted")
		if got := fmt.Sprint(h.Runtime.Setting("COLOUR"), ", ", h.Runtime.Character().System); got != "green, Be green." {
			t.Errorf("the agent has %q", got)
		}
		paint(h.Runtime, "blue")
		says(t, h, "LOOK", "blue, Be blue.")
	}, "linked", "Go", "Node")
}

func TestARestartedChildKeepsSettingsAndAddsNothingTwice(t *testing.T) {
	eachKind(t, func(t *testing.T, h *plugintest.Harness) {
		before := h.Runtime.Character()
		h.Runtime.SetSetting("COLOUR", "red", false)
		h.Run("EXIT", nil)
		if got := h.Run("LOOK", nil).Text(); got[:4] != "red," {
			t.Errorf("LOOK said %q", got)
		}
		if bio := h.Runtime.Character().Bio; !slices.Equal(bio, before.Bio) || !slices.Contains(bio, "Has a guest.") {
			t.Errorf("the bio was %q, and is %q", before.Bio, bio)
		}
	}, "Go", "Node")
}

func TestBackgroundWorkLearnsOfAChange(t *testing.T) {
	eachKind(t, func(t *testing.T, h *plugintest.Harness) {
		run, err := h.Runtime.Submit(t.Context(), elizago.Incoming{Message: h.Message("Wait"), Call: &elizago.Call{Action: "AWAIT"}})
		if err != nil {
			t.Fatal(err)
		}
		for update := range run.Updates(t.Context()) {
			if update.Kind == elizago.UpdateReply {
				h.Runtime.SetSetting("COLOUR", "red", false)
			}
		}
		if outcome, err := run.Wait(t.Context()); err != nil || outcome.Steps[0].Result.Text != "red" {
			t.Errorf("AWAIT ended with %+v, %v", outcome, err)
		}
	}, "linked", "Go")
}

func TestNoUpdateIsLostBetweenProcesses(t *testing.T) {
	eachKind(t, func(t *testing.T, h *plugintest.Harness) {
		var group sync.WaitGroup
		group.Go(func() { says(t, h, "TALLY", "tallied") })
		err := tally(t.Context(), h.Runtime)
		group.Wait()
		if sum, _ := h.Runtime.Store().Cache(t.Context(), "tally"); string(sum) != "40" || err != nil {
			t.Errorf("the tally is %s (%v)", sum, err)
		}
	}, "linked", "Go")
}

func TestAChildsUpdateKeepsTheHosts(t *testing.T) {
	eachKind(t, func(t *testing.T, h *plugintest.Harness) {
		var done atomic.Bool
		go func() {
			defer done.Store(true)
			says(t, h, "RENAME", "renamed")
		}()
		store, visits := h.Runtime.Store(), 0.0
		for ; !done.Load() && visits < 300; visits++ {
			err := store.(elizago.AtomicStore).UpdateRoom(t.Context(), h.Room.ID, func(room *elizago.Room, _ bool) error {
				n, _ := room.Metadata["visits"].(float64)
				room.Metadata = map[string]any{"visits": n + 1}
				return nil
			})
			if err != nil {
				t.Error(err)
			}
		}
		says(t, h, "PAINT", "painted") // It waits for the room's earlier turn.
		if room, _ := store.Room(t.Context(), h.Room.ID); room.Name != "room 25" || room.Metadata["visits"] != visits {
			t.Errorf("after %v visits the room is %+v", visits, room)
		}
	}, "Go", "Node")
}

// meteredStore notes how many memories are read from it, apart from the conversation.
type meteredStore struct {
	elizago.Store
	read atomic.Int64
}

func (s *meteredStore) Memories(ctx context.Context, query elizago.MemoryQuery) ([]elizago.Memory, error) {
	memories, err := s.Store.Memories(ctx, query)
	if slices.Contains([]elizago.Table{"notes", "logs", "knowledge"}, query.Table) {
		s.read.Add(int64(len(memories)))
	}
	return memories, err
}

func TestTypeScriptReadsOnlyWhatItAsksFor(t *testing.T) {
	store := &meteredStore{Store: plugintest.New(t, elizago.Plugin{Name: "lender"}).Runtime.Store()}
	h := plugintest.New(t, nodeNeighbour(t), plugintest.WithPlugins(elizago.Plugin{
		Name: "meter", OpenStore: func(context.Context, elizago.Runtime) (elizago.Store, error) { return store, nil },
	}))
	const document = "00000000-0000-0000-0000-00000000000d"
	memories := []elizago.Memory{{ID: document, Table: elizago.TableDocuments}}
	for n := range 600 {
		note := elizago.Memory{Table: "notes", Content: elizago.Content{Text: fmt.Sprint(n)}}
		entry := elizago.Memory{Table: "logs", Content: elizago.Content{Extra: map[string]any{"type": "usual"}}}
		fragment := elizago.Memory{Table: "knowledge", Metadata: map[string]any{"documentId": "another"}}
		switch {
		case n < 3:
			note.Metadata, entry.Content.Extra["type"], fragment.Metadata["documentId"] = map[string]any{"colour": "red"}, "rare", document
		case n < 5:
			note.Metadata = map[string]any{"_elizaos": map[string]any{"unique": false}}
		case n == 5: // The store offers it, but it is neither red nor a duplicate.
			note.Metadata = map[string]any{"hat": map[string]any{"colour": "red", "unique": false}}
		}
		for _, memory := range []elizago.Memory{note, entry, fragment} {
			memory.ID, memory.RoomID = elizago.NewID(), h.Room.ID
			memories = append(memories, memory)
		}
	}
	if err := store.PutMemories(t.Context(), memories...); err != nil {
		t.Fatal(err)
	}
	for _, test := range [][2]string{{"COUNT", "598"}, {"COUNT_RED", "3"}, {"TAKE_RED", "2,1"}, {"TAKE_LOG", "3"}, {"DROP_DOCUMENT", "597"}} {
		says(t, h, test[0], test[1])
		if read := store.read.Swap(0); read > 4 {
			t.Errorf("%s read %d memories", test[0], read)
		}
	}
	says(t, h, "DROP_NOTES", "0")
}
