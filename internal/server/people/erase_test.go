package people_test

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/fleet"
	"github.com/elizago/elizago/internal/fleet/catalog"
	"github.com/elizago/elizago/internal/platform/logbook"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/server/people"
	"github.com/elizago/elizago/internal/server/tokens"
	"github.com/elizago/elizago/internal/store/sqlite"
	"github.com/elizago/elizago/plugins/bootstrap"
)

// erasing is the agent Eve with one plugin, and the person Ines in a room with her.
type erasing struct {
	*testing.T
	host   *api.Host
	routes *http.ServeMux
}

var eve, ines, inesRoom = elizago.DeriveID("Eve"), elizago.DeriveID("Ines"), elizago.DeriveID("Ines's room")

func startErasing(t *testing.T, plugin elizago.Plugin, env settings.Environment) erasing {
	plugin.Name, plugin.Models = "subject", []elizago.Model{{Type: elizago.TextLarge, Provider: "subject", Handler: func(context.Context, elizago.Runtime, elizago.ModelRequest) (elizago.ModelResponse, error) {
		return elizago.ModelResponse{Text: "Noted."}, nil
	}}}
	logger := slog.New(slog.DiscardHandler)
	agents, err := fleet.Open(t.Context(), fleet.Config{
		Env: env, DataDir: t.TempDir(), Logger: logger, Catalog: catalog.Catalog{First: bootstrap.Plugin(), Linked: []elizago.Plugin{plugin}},
		Blueprints: []fleet.Blueprint{{Character: elizago.Character{Name: "Eve", Plugins: []string{plugin.Name}}}},
	})
	e := erasing{T: t, routes: http.NewServeMux()}
	e.ok(err)
	t.Cleanup(func() { e.ok(agents.Stop(), agents.Close()) })
	e.host = &api.Host{Fleet: agents, Data: agents.Installation(), Logger: logger, Logbook: &logbook.Book{}}
	gate, _ := tokens.NewGate(context.Background(), e.host, tokens.Limits{}) // There are no settings to be wrong.
	group := people.Routes(e.host, nil, gate)                                // There are no channels.
	for _, route := range group.Routes {
		e.routes.Handle(route.Pattern, e.host.Handler(group, route))
	}
	e.ok(agents.Launch(t.Context(), fleet.FrontEnd{Plugin: elizago.Plugin{Name: "front", Senders: []elizago.Sender{{
		Source: "test", Send: func(context.Context, elizago.Runtime, elizago.Room, elizago.Memory) error { return nil },
	}}}}))
	e.ok(e.agent().Connect(t.Context(), elizago.Connection{Entity: elizago.Entity{ID: ines, Names: []string{"Ines"}}, Room: elizago.Room{ID: inesRoom, Source: "test"}}))
	return e
}

func (e erasing) ok(errs ...error) {
	e.Helper()
	if err := errors.Join(errs...); err != nil {
		e.Fatal(err)
	}
}

func (e erasing) agent() elizago.Runtime { return e.host.Fleet.Running()[0] }

func (e erasing) say(text string) {
	run, err := e.agent().Submit(e.Context(), elizago.Incoming{Message: elizago.Memory{EntityID: ines, RoomID: inesRoom, Content: elizago.Content{Text: text}}})
	e.ok(err)
	_, err = run.Wait(e.Context())
	e.ok(err)
}

func (e erasing) call(method, path string, status int) string {
	e.Helper()
	w := httptest.NewRecorder()
	if e.routes.ServeHTTP(w, httptest.NewRequest(method, "/api/people/"+string(ines)+path, nil)); w.Code != status {
		e.Fatalf("%s %s: %d %s", method, path, w.Code, w.Body)
	}
	return w.Body.String()
}

func (e erasing) erase(pending ...elizago.ID) {
	e.Helper()
	var reply struct{ Data people.Erasure }
	if e.ok(json.Unmarshal([]byte(e.call("DELETE", "", 200)), &reply)); !slices.Equal(reply.Data.Pending, pending) {
		e.Errorf("pending: %v, want %v", reply.Data.Pending, pending)
	}
}

func (e erasing) restart() {
	e.ok(e.host.Fleet.StopAgent(e.Context(), eve))
	_, err := e.host.Fleet.StartAgent(e.Context(), eve)
	e.ok(err)
}

func TestWorkUnderWayWritesNothingBack(t *testing.T) {
	t.Parallel()
	begun, ended := make(chan struct{}, 3), make(chan error, 3)
	e := startErasing(t, elizago.Plugin{
		Evaluators: []elizago.Evaluator{{Name: "SLOW", Handler: func(ctx context.Context, _ *elizago.Turn) (elizago.Result, error) {
			begun <- struct{}{}
			<-ctx.Done()
			ended <- nil
			return elizago.Result{}, ctx.Err()
		}}},
		TaskWorkers: []elizago.TaskWorker{{Name: "STUBBORN", Run: func(ctx context.Context, rt elizago.Runtime, _ elizago.Task, _ map[string]any) error {
			begun <- struct{}{}
			<-ctx.Done()
			ended <- rt.Store().PutMemories(context.WithoutCancel(ctx), elizago.Memory{ID: elizago.NewID(), Table: "notes", EntityID: ines})
			return ctx.Err()
		}}},
	}, nil)
	e.say("One")
	e.say("Two")
	e.ok(e.agent().Store().PutTask(t.Context(), elizago.Task{ID: elizago.NewID(), Name: "STUBBORN", EntityID: ines, DueAt: time.Now()}))
	<-begun
	<-begun

	e.erase()
	e.ok(<-ended, <-ended)
	e.restart()
	e.call("GET", "/export", 404)
	e.call("DELETE", "", 404)
	if len(begun) > 0 {
		t.Error("the evaluator that was queued has run")
	}
}

func TestAStoppedAgentsPluginsFollowAtItsStart(t *testing.T) {
	t.Parallel()
	db, err := sqlite.Open(t.Context(), t.TempDir(), 1)
	erasing{T: t}.ok(err)
	t.Cleanup(func() { _ = db.Close() })
	var told atomic.Int32
	e := startErasing(t, elizago.Plugin{
		OpenStore: func(context.Context, elizago.Runtime) (elizago.Store, error) {
			return struct{ elizago.Store }{db.Common()}, nil
		},
		Events: []elizago.EventHandler{{On: elizago.EventEntityErased, Handle: func(_ context.Context, _ elizago.Runtime, event elizago.Event) error {
			if event.Entity.ID != ines || told.Add(1) == 1 {
				return errors.New("not now")
			}
			return nil
		}}},
	}, nil)
	e.say("I keep a zebrafish.")
	if doc := e.call("GET", "/export", 200); !strings.Contains(doc, "zebrafish") {
		t.Errorf("the export of a plugin's store is %s", doc)
	}
	e.ok(e.host.Fleet.StopAgent(t.Context(), eve))
	if doc := e.call("GET", "/export", 200); !strings.Contains(doc, `"missing"`) {
		t.Errorf("the export does not say what it lacks: %s", doc)
	}

	e.erase(eve)
	for range 3 {
		e.restart()
	}
	e.call("GET", "/export", 404)
	if left, err := db.Common().CountMemories(t.Context(), elizago.MemoryQuery{}); left != 0 || err != nil || told.Load() != 2 {
		t.Errorf("%d messages are left (%v), and the plugin was told %d times; want it told until it succeeds", left, err, told.Load())
	}
}
