package engine_test

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store"
)

// scribble writes to every map that can be reached from a value.
func scribble(values map[string]any) {
	for _, value := range values {
		switch inner := value.(type) {
		case map[string]any:
			scribble(inner)
		case map[string]int:
			inner["scribbled"] = 1
		case elizago.Entity:
			scribble(inner.Metadata)
		case []map[string]string:
			inner[0]["scribbled"] = "yes"
		}
	}
	if values != nil {
		values["scribbled"] = true
	}
}

func nested() map[string]any {
	return map[string]any{"object": map[string]any{"a": 1}, "counts": map[string]int{"a": 1}, "rows": []map[string]string{{"a": "b"}}}
}

func TestNoMapIsSharedWithAPlugin(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		returned, provided := elizago.Result{Values: nested(), Data: nested()}, elizago.ProviderResult{Values: nested(), Data: nested()}
		returned.Data["author"] = elizago.Entity{Metadata: nested()}
		vandalise := func(turn *elizago.Turn) {
			scribble(turn.State.Values)
			for _, result := range turn.State.Providers {
				scribble(result.Values)
				scribble(result.Data)
			}
			for _, step := range turn.Steps {
				scribble(step.Result.Values)
				scribble(step.Result.Data)
			}
		}
		var last *elizago.Turn
		f.start(
			elizago.Provider{Name: "FACTS_AT_HAND", Get: func(context.Context, *elizago.Turn) (elizago.ProviderResult, error) { return provided, nil }},
			f.action("FETCH", returns(returned)),
			f.action("VANDALISE", func(ctx context.Context, turn *elizago.Turn) (elizago.Result, error) {
				state, err := turn.Runtime.ComposeState(ctx, turn.Message, elizago.Compose{})
				vandalise(&elizago.Turn{State: state})
				vandalise(turn)
				// Their authors go on using what they have returned.
				scribble(returned.Data)
				scribble(provided.Data)
				return elizago.Result{}, err
			}),
			f.action("LOOK", func(ctx context.Context, turn *elizago.Turn) (elizago.Result, error) {
				last = turn
				return elizago.Result{}, turn.Say(ctx, "Seen.")
			}),
			elizago.EventHandler{On: elizago.EventActionCompleted, Handle: func(_ context.Context, _ elizago.Runtime, event elizago.Event) error {
				scribble(event.Result.Values)
				return nil
			}},
		)
		outcome := f.ask("go", call("FETCH", "VANDALISE", "LOOK"))
		replied(t, outcome, "Seen.")
		mentions(t, fmt.Sprint(last.Steps, last.State.Providers["FACTS_AT_HAND"]), "counts:map[a:1]")
		omits(t, fmt.Sprint(last.Steps, last.State, outcome.Steps), "scribbled")
	})
}

func TestAResultMayHaveACycle(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		node, list := map[string]any{}, make([]any, 2)
		node["left"], node["right"], list[0], list[1] = node, list, node, list
		f.start(f.action("WALK", returns(elizago.Result{Data: map[string]any{"tree": node}})))
		replied(t, f.ask("go", call("WALK"), say("Walked.")), "Walked.")
	})
}

// The race detector, or the runtime's own check of maps, fails this one.
func TestAnActionMayWriteAfterItsTimeout(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	f.env["ACTION_TIMEOUT_MS"] = "200"
	var writing sync.WaitGroup
	answered := make(chan struct{})
	writing.Add(1)
	f.start(f.action("FETCH", returns(elizago.Result{Values: nested(), Data: nested()})),
		f.action("OVERRUN", func(ctx context.Context, turn *elizago.Turn) (elizago.Result, error) {
			defer writing.Done()
			for <-ctx.Done(); ; runtime.Gosched() {
				scribble(turn.Steps[0].Result.Data)
				select {
				case <-answered:
					return elizago.Result{}, nil
				default:
				}
			}
		}))
	outcome := f.ask("go", call("FETCH", "OVERRUN"), say("It took too long."))
	close(answered)
	writing.Wait()
	mentions(t, outcome.Steps[1].Error, "timed out")
	omits(t, fmt.Sprint(outcome.Steps[0]), "scribbled")
}

func (f *fixture) ownStore(wrap func(elizago.Store) elizago.Store) elizago.Plugin {
	return elizago.Plugin{Name: "adapter", OpenStore: func(context.Context, elizago.Runtime) (elizago.Store, error) { return wrap(f.data.Common()), nil }}
}

func TestTheRuntimesStoreHasTheAbilitiesOfTheOneBeneathIt(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		abilities := func() (vectors, atomic bool) {
			_, vectors = f.Store().(elizago.VectorStore)
			_, atomic = f.Store().(elizago.AtomicStore)
			return vectors, atomic
		}
		f.start()
		equal(t, fmt.Sprint(abilities()), "true true")
		must(t, f.Stop(t.Context()))
		must(t, f.load(f.ownStore(func(data elizago.Store) elizago.Store { return struct{ elizago.Store }{data} })))
		equal(t, fmt.Sprint(abilities()), "false true")
	})
}

// racingWorlds has a change made to a world just after it is first read.
type racingWorlds struct {
	elizago.Store
	elizago.AtomicStore
	meanwhile *atomic.Pointer[func()]
}

func (s racingWorlds) World(ctx context.Context, id elizago.ID) (elizago.World, error) {
	world, err := s.Store.World(ctx, id)
	if change := s.meanwhile.Swap(nil); change != nil {
		(*change)()
	}
	return world, err
}

func TestConnectLosesNoOtherChangeToAWorld(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		var meanwhile atomic.Pointer[func()]
		must(t, f.load(f.ownStore(func(data elizago.Store) elizago.Store {
			return racingWorlds{data, store.Atomic(data, f.data.Cluster(), ""), &meanwhile}
		})))
		world := elizago.World{ID: elizago.NewID(), Metadata: map[string]any{"role": "admin"}}
		must(t, f.Connect(t.Context(), elizago.Connection{Entity: user, Room: group, World: world}))

		meanwhile.Store(new(func() {
			must(t, f.Store().(elizago.AtomicStore).UpdateWorld(t.Context(), world.ID, func(w *elizago.World, _ bool) error {
				w.Metadata["role"] = "none"
				return nil
			}))
		}))
		must(t, f.Connect(t.Context(), elizago.Connection{Entity: user, Room: group, World: elizago.World{ID: world.ID, Name: "Renamed"}}))
		stored, err := f.Store().World(t.Context(), world.ID)
		must(t, err)
		equal(t, fmt.Sprint(stored.Name, " ", stored.Metadata["role"]), "Renamed none")
	})
}
