package engine_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/platform/settings"
)

func (f *fixture) plugin(name string, dependencies ...string) elizago.Plugin {
	return elizago.Plugin{
		Name: name, Dependencies: dependencies, Services: []elizago.Service{f.service(name, succeed)},
		Init: func(context.Context, elizago.Runtime, map[string]string) error {
			f.notes.add("init " + name)
			return nil
		},
	}
}

func TestPluginsLoadAfterTheirDependenciesAndStopInReverse(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		must(t, f.load(f.plugin("a", "@elizaos/plugin-b", "@elizaos/plugin-sql"), f.plugin("c"), f.plugin("b"), f.plugin("c")))
		equal(t, f.Plugins()[0].Name, "bootstrap")
		must(t, f.Stop(t.Context()))
		must(t, f.Stop(t.Context()))
		lists(t, f.notes.all(), "init b", "start b", "init a", "start a", "init c", "start c", "stop c", "stop a", "stop b")
	})
}

func TestStartNamesWhatIsWrongBeforeAnyInit(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		mentions(t, f.load(f.plugin("a", "b"), f.plugin("b", "c")), "c is missing", "a -> b -> c")
		mentions(t, f.load(f.plugin("a", "b"), f.plugin("b", "a")), "circle", "a -> b -> a")
		mentions(t, f.load(f.plugin("a"), f.plugin("")), "no Name")

		a, b := f.plugin("a"), f.plugin("b")
		a.Parameters = []elizago.Parameter{{Name: "FIRST", Required: true}, {Name: "DEFAULTED", Required: true, Default: "x"}}
		b.Parameters = []elizago.Parameter{{Name: "SECOND", Required: true}}
		err := f.load(a, b)
		mentions(t, err, "FIRST (plugin a)", "SECOND (plugin b)")
		omits(t, err, "DEFAULTED")

		f.env = settings.Environment{"ACTION_TIMEOUT_MS": "soon", "PLANNER": "json", "DEFAULT_TOP_K": "many"}
		mentions(t, f.load(a), "ACTION_TIMEOUT_MS", "PLANNER", "DEFAULT_TOP_K")
		lists(t, f.notes.all())
	})
}

func TestBrokenInitUndoesTheStart(t *testing.T) {
	withEachFault(t, func(t *testing.T, f *fixture, fault func() error, cause string) {
		broken := elizago.Plugin{Name: "broken", Init: func(context.Context, elizago.Runtime, map[string]string) error { return fault() }}
		mentions(t, f.load(f.plugin("a"), broken, f.plugin("b")), "Ada", "plugin broken", cause)
		lists(t, f.notes.all(), "init a", "start a", "stop a")
	})
}

func TestInitSeesSettingsOverItsConfig(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.character.Secrets, f.character.Settings = map[string]string{"A": "secret"}, map[string]any{"A": "plain", "B": "plain"}
		f.env = settings.Environment{"B": "env", "C": "env"}
		var got map[string]string
		must(t, f.load(elizago.Plugin{
			Name: "p", Config: map[string]string{"A": "own", "B": "own", "C": "own", "D": "own"},
			Init: func(_ context.Context, _ elizago.Runtime, config map[string]string) error { got = config; return nil },
		}))
		equal(t, got, map[string]string{"A": "secret", "B": "plain", "C": "env", "D": "own"})
	})
}

func TestOneAgentFailsBesideAnother(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.start()
		f.character.Name = "Bob"
		wraps(t, f.load(elizago.Plugin{Name: "p", Services: []elizago.Service{f.service("s", fail)}}), errBoom)
		replied(t, f.ask("hi", say("hello")), "hello")

		f.character.Name = "Cy"
		f.start()
		lists(t, f.conversation(home))
	})
}

type closingStore struct {
	elizago.Store
	close func() error
}

func (s closingStore) Close() error { return s.close() }

func TestPluginBringsItsOwnStore(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		own, _, err := f.data.PutAgent(t.Context(), elizago.NewID(), []byte("other"))
		must(t, err)
		adapter, second := f.plugin("adapter"), elizago.Plugin{Name: "second"}
		adapter.OpenStore = func(context.Context, elizago.Runtime) (elizago.Store, error) {
			f.notes.add("open")
			return closingStore{own, func() error { f.notes.add("close"); return nil }}, nil
		}
		second.OpenStore = func(context.Context, elizago.Runtime) (elizago.Store, error) { return nil, errBoom }
		must(t, f.load(f.platform(), adapter, second))
		replied(t, f.ask("hi", say("hello")), "hello")
		must(t, f.Stop(t.Context()))

		stored, err := own.Memories(t.Context(), elizago.MemoryQuery{RoomID: home.ID})
		must(t, err)
		lists(t, texts(stored), "hello", "hi")
		lists(t, f.notes.all(), "open", "init adapter", "start adapter", "stop adapter", "close")
		mentions(t, &f.logs, "kept=adapter dropped=second")
		wraps(t, f.load(second), errBoom)
	})
}

func TestTurnsWaitForTheLastPlugin(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		var run elizago.Run
		f.model.will(say("hello"))
		must(t, f.load(elizago.Plugin{Name: "early", Init: func(ctx context.Context, rt elizago.Runtime, _ map[string]string) (err error) {
			if err = rt.Connect(ctx, elizago.Connection{Entity: user, Room: home}); err == nil {
				run, err = rt.Submit(ctx, message(home, "hi"))
			}
			synctest.Wait()
			return err
		}}, f.platform()))
		replied(t, f.wait(run), "hello")
	})
}

func TestStopFinishesAcceptedWorkBeforeTheServices(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.start(f.service("s", succeed), f.evaluator("evaluate", silent))
		release, stopped := make(chan struct{}), make(chan error)
		f.model.will(after(release, say("one")), say("two"))
		first, second := f.submit(message(home, "1")), f.submit(message(home, "2"))
		go func() { stopped <- f.Stop(t.Context()) }()
		synctest.Wait()

		_, err := f.Submit(t.Context(), message(home, "3"))
		wraps(t, err, elizago.ErrStopped)
		close(release)
		must(t, <-stopped)
		replied(t, f.wait(first), "one")
		replied(t, f.wait(second), "two")
		lists(t, f.notes.all(), "start s", "evaluate", "evaluate", "stop s")
	})
}

func TestIdleAgentCallsNoModel(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.start()
		f.ask("hi", say("hello"))
		<-time.After(5 * time.Minute)
		equal(t, len(f.model.requests.all()), 1)
	})
}
