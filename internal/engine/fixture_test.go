package engine_test

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/plugins/bootstrap"
)

var (
	errBoom = errors.New("boom")

	user      = elizago.Entity{ID: elizago.DeriveID("user"), Names: []string{"Sam"}}
	home      = elizago.Room{ID: elizago.DeriveID("home"), Type: elizago.RoomDM, Source: "test"}
	elsewhere = elizago.Room{ID: elizago.DeriveID("elsewhere"), Type: elizago.RoomDM, Source: "test"}
	group     = elizago.Room{ID: elizago.DeriveID("group"), Type: elizago.RoomGroup, Source: "test"}
)

// fixture is an agent with bootstrap, SQLite, a scripted model and a sender.
type fixture struct {
	*engine.Agent
	t         *testing.T
	dir       string
	data      *engine.Installation
	character elizago.Character
	env       settings.Environment
	// chat says that the model takes tools.
	chat bool

	model script
	// onSend, if set, has the last word on each delivery.
	onSend    func(context.Context) error
	delivered log[elizago.Memory]
	logs      logWriter
	// notes is where a test's components write what they did.
	notes log[string]
}

// scenario runs a test on a fake clock, which moves only when all else waits.
// A goroutine that outlives the test fails it.
func scenario(t *testing.T, test func(t *testing.T, f *fixture)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) { test(t, newFixture(t)) })
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t, dir: t.TempDir(), character: elizago.Character{Name: "Ada"}, env: settings.Environment{}, chat: true}
	var err error
	f.data, err = engine.OpenInstallation(t.Context(), f.dir, f.env)
	must(t, err)
	t.Cleanup(func() { must(t, f.data.Close()) })
	return f
}

func inBothDialects(t *testing.T, test func(t *testing.T, f *fixture)) {
	t.Parallel()
	for name, chat := range map[string]bool{"tools": true, "xml": false} {
		t.Run(name, func(t *testing.T) {
			scenario(t, func(t *testing.T, f *fixture) {
				f.chat = chat
				test(t, f)
			})
		})
	}
}

// start runs an agent with the fixture's model and sender, and the components.
func (f *fixture) start(components ...elizago.Component) {
	f.t.Helper()
	must(f.t, f.load(f.platform(), elizago.Plugin{Name: "subject", Init: func(ctx context.Context, rt elizago.Runtime, _ map[string]string) error {
		_, err := rt.Add(ctx, components...)
		return err
	}}))
}

// load runs an agent with bootstrap and nothing but the plugins.
func (f *fixture) load(plugins ...elizago.Plugin) error {
	agent, err := engine.Start(f.t.Context(), engine.Config{
		Character: f.character, Plugins: append([]elizago.Plugin{bootstrap.Plugin()}, plugins...), Env: f.env, Installation: f.data,
		Logger: slog.New(slog.NewTextHandler(&f.logs, &slog.HandlerOptions{Level: slog.LevelDebug})),
	})
	if err != nil {
		return err
	}
	f.Agent = agent
	f.t.Cleanup(func() { must(f.t, agent.Stop(f.t.Context())) })
	for _, room := range []elizago.Room{home, elsewhere, group} {
		must(f.t, agent.Connect(f.t.Context(), elizago.Connection{Entity: user, Room: room}))
	}
	return nil
}

func (f *fixture) platform() elizago.Plugin {
	return elizago.Plugin{
		Name:   "platform",
		Models: []elizago.Model{f.model.as("scripted", f.chat)},
		Senders: []elizago.Sender{{Source: "test", Send: func(ctx context.Context, _ elizago.Runtime, _ elizago.Room, message elizago.Memory) error {
			if f.onSend != nil {
				if err := f.onSend(ctx); err != nil {
					return err
				}
			}
			f.delivered.add(message)
			return nil
		}}},
	}
}

// crash waits until every turn is stuck, and leaves the journal as a dead process would.
func (f *fixture) crash() {
	f.t.Helper()
	synctest.Wait()
	expired, cancel := context.WithCancel(f.t.Context())
	cancel()
	must(f.t, f.Stop(expired))
	synctest.Wait()
}

func message(room elizago.Room, text string) elizago.Incoming {
	return elizago.Incoming{Message: elizago.Memory{ID: elizago.NewID(), EntityID: user.ID, RoomID: room.ID, Content: elizago.Content{Text: text}}}
}

func (f *fixture) submit(incoming elizago.Incoming) elizago.Run {
	f.t.Helper()
	run, err := f.Submit(f.t.Context(), incoming)
	must(f.t, err)
	return run
}

func (f *fixture) wait(run elizago.Run) elizago.Outcome {
	f.t.Helper()
	outcome, err := run.Wait(f.t.Context())
	must(f.t, err)
	return outcome
}

// ask has the user write, and the model give the answers, all of which must be asked for.
func (f *fixture) ask(text string, answers ...answer) elizago.Outcome {
	f.t.Helper()
	return f.answer(message(home, text), answers...)
}

func (f *fixture) answer(incoming elizago.Incoming, answers ...answer) elizago.Outcome {
	f.t.Helper()
	before := len(f.model.requests.all())
	f.model.will(answers...)
	outcome := f.wait(f.submit(incoming))
	if calls := len(f.model.requests.all()) - before; calls != len(answers) {
		f.t.Errorf("the model was called %d times, want %d; outcome: %+v", calls, len(answers), outcome)
	}
	return outcome
}

func (f *fixture) conversation(room elizago.Room) []string {
	f.t.Helper()
	stored, err := f.Store().Memories(f.t.Context(), elizago.MemoryQuery{RoomID: room.ID, OldestFirst: true})
	must(f.t, err)
	return texts(stored)
}

func (f *fixture) span(id elizago.ID, kind engine.SpanKind, name string) engine.Span {
	f.t.Helper()
	trace, err := f.Admin().Trace(f.t.Context(), id)
	must(f.t, err)
	at := slices.IndexFunc(trace.Spans, func(span engine.Span) bool { return span.Kind == kind && span.Name == name })
	if at < 0 {
		f.t.Fatalf("the trace has no %s span %q", kind, name)
	}
	return trace.Spans[at]
}

// hang ignores its caller's context, as a broken plugin does.
func (f *fixture) hang() error {
	<-f.t.Context().Done()
	return errBoom
}

type handler func(context.Context, *elizago.Turn) (elizago.Result, error)

// action notes its name and any arguments each time that it runs.
func (f *fixture) action(name string, do handler) elizago.Action {
	return elizago.Action{Name: name, Description: "Does " + name, Handler: func(ctx context.Context, turn *elizago.Turn, args json.RawMessage) (elizago.Result, error) {
		f.notes.add(name + strings.TrimPrefix(string(args), "{}"))
		return do(ctx, turn)
	}}
}

func returns(result elizago.Result) handler {
	return func(context.Context, *elizago.Turn) (elizago.Result, error) { return result, nil }
}

func speaks(text string) handler {
	return func(ctx context.Context, turn *elizago.Turn) (elizago.Result, error) {
		return elizago.Result{}, turn.Say(ctx, text)
	}
}

func does(do func() error) handler {
	return func(context.Context, *elizago.Turn) (elizago.Result, error) { return elizago.Result{}, do() }
}

var silent = returns(elizago.Result{})

func provider(name string, position int, text string) elizago.Provider {
	return elizago.Provider{Name: name, Position: position, Get: func(context.Context, *elizago.Turn) (elizago.ProviderResult, error) {
		return elizago.ProviderResult{Text: text}, nil
	}}
}

func dynamic(name, text string) elizago.Provider {
	p := provider(name, 0, text)
	p.Dynamic = true
	return p
}

type stopper func() error

func (s stopper) Stop(context.Context) error { return s() }

// service notes its start and its stop.
func (f *fixture) service(name string, start func() error) elizago.Service {
	return elizago.Service{Type: name, Start: func(context.Context, elizago.Runtime) (elizago.Stopper, error) {
		if err := start(); err != nil {
			return nil, err
		}
		f.notes.add("start " + name)
		return stopper(func() error { f.notes.add("stop " + name); return nil }), nil
	}}
}

func succeed() error { return nil }
func fail() error    { return errBoom }
func explode() error { panic("boom") }

// faults are the ways in which plugin code goes wrong, by what the error then says.
var faults = map[string]func(*fixture) error{
	"boom":        func(*fixture) error { return fail() },
	"panic: boom": func(*fixture) error { return explode() },
	"timed out":   (*fixture).hang,
}

func withEachFault(t *testing.T, test func(t *testing.T, f *fixture, fault func() error, cause string)) {
	t.Parallel()
	for cause, fault := range faults {
		t.Run(cause, func(t *testing.T) {
			scenario(t, func(t *testing.T, f *fixture) { test(t, f, func() error { return fault(f) }, cause) })
		})
	}
}
