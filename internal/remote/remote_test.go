package remote_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/child"
	"github.com/elizago/elizago/internal/fleet/trust"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/remote"
	"github.com/elizago/elizago/internal/remote/node"
	"github.com/elizago/elizago/internal/remote/sandbox"
	"github.com/elizago/elizago/internal/remote/sandbox/access"
	"github.com/elizago/elizago/internal/remote/wire"
	"github.com/elizago/elizago/internal/store/sqlite"
	"github.com/elizago/elizago/plugintest"
	"github.com/elizago/elizago/storetest"
)

// The test binary doubles as the child.
func TestMain(m *testing.M) {
	if os.Getenv(wire.PortVariable) != "" {
		if os.Getenv("NEIGHBOUR") != "" {
			child.Serve(neighbour())
		}
		if marks := os.Getenv("BACKGROUND"); marks != "" {
			child.Serve(withSingletons(marks))
		}
		child.Serve(guest())
	}
	os.Exit(m.Run())
}

func guest() elizago.Plugin {
	plugin := elizago.Plugin{
		Name: "guest",
		Init: func(_ context.Context, rt elizago.Runtime, _ map[string]string) error {
			if _, err := os.Stat(rt.Setting("BLOCKER").String()); err == nil {
				return errors.New("blocked")
			}
			return nil
		},
		Actions: []elizago.Action{
			{Name: "ECHO", Handler: func(_ context.Context, turn *elizago.Turn, _ json.RawMessage) (elizago.Result, error) {
				return elizago.Result{Text: turn.Message.Content.Text}, nil
			}},
			{Name: "GUARDED", Role: elizago.RoleAdmin, Handler: func(context.Context, *elizago.Turn, json.RawMessage) (elizago.Result, error) {
				return elizago.Result{}, nil
			}},
			{Name: "CLAIM", Handler: func(ctx context.Context, turn *elizago.Turn, _ json.RawMessage) (elizago.Result, error) {
				message := elizago.Memory{EntityID: turn.Message.EntityID, RoomID: turn.Room.ID}
				run, err := turn.Runtime.Submit(ctx, elizago.Incoming{Message: message, Call: &elizago.Call{Action: "GUARDED"}, Trust: elizago.TrustOperator})
				if err != nil {
					return elizago.Result{}, err
				}
				outcome, err := run.Wait(ctx)
				return elizago.Result{Text: fmt.Sprint(outcome.Err)}, err
			}},
			{Name: "EXIT", Handler: func(context.Context, *elizago.Turn, json.RawMessage) (elizago.Result, error) {
				os.Exit(7)
				return elizago.Result{}, nil
			}},
		},
		Models: []elizago.Model{{Type: "BUSY", Handler: func(context.Context, elizago.Runtime, elizago.ModelRequest) (elizago.ModelResponse, error) {
			return elizago.ModelResponse{}, &elizago.ModelError{Fault: elizago.FaultRefused, Status: 402, Err: errors.New("no credit")}
		}}},
		Services: []elizago.Service{{Type: "lodging", Start: func(context.Context, elizago.Runtime) (elizago.Stopper, error) { return lodging{}, nil }}},
		Tests:    []elizago.Test{{Name: "uses the host", Run: useTheHost}},
	}
	if os.Getenv("OWN_STORE") != "" {
		plugin.OpenStore = func(ctx context.Context, rt elizago.Runtime) (elizago.Store, error) {
			db, err := sqlite.Open(ctx, os.Getenv("HOME"), 1)
			if err != nil {
				return nil, err
			}
			data, _, err := db.PutAgent(ctx, rt.AgentID(), []byte{0})
			return data, err
		}
	}
	return plugin
}

type lodging struct{}

func (lodging) Stop(context.Context) error { return nil }

func useTheHost(ctx context.Context, rt elizago.Runtime) error {
	var problems []error
	expect := func(what string, ok bool) {
		if !ok {
			problems = append(problems, errors.New(what))
		}
	}
	plain, _ := rt.Decrypt(rt.Encrypt("sesame"))
	expect("a secret comes back", plain == "sesame")
	_, err := rt.UseModel(ctx, "ABSENT", elizago.ModelRequest{})
	expect("an error keeps its kind", errors.Is(err, elizago.ErrNoModel))
	_, err = rt.Submit(ctx, elizago.Incoming{Message: elizago.Memory{RoomID: elizago.NewID(), EntityID: elizago.NewID()}})
	expect("a refusal is the error of Submit", errors.Is(err, elizago.ErrNotFound))

	remove, err := rt.Add(ctx, elizago.Provider{Name: "PASSING", Get: func(context.Context, *elizago.Turn) (elizago.ProviderResult, error) {
		return elizago.ProviderResult{}, nil
	}})
	before := len(rt.Providers())
	expect("the list follows a removal", err == nil && remove(ctx) == nil && len(rt.Providers()) == before-1)
	result, _ := rt.Providers()[0].Get(ctx, &elizago.Turn{})
	expect("the host's providers can be called", result.Values["agentName"] == "Tester")
	return errors.Join(problems...)
}

func launch(t testing.TB, config remote.Config) elizago.Plugin {
	t.Helper()
	if config.Command == nil {
		config.Command, config.Env = os.Args[:1], append(config.Env, "GORACE=atexit_sleep_ms=0")
	}
	config.Name, config.Logger, config.StartTimeout, config.HangTimeout = "guest", slog.New(slog.DiscardHandler), time.Minute, time.Minute
	config.Load.AgentID, config.Load.Character.Name = elizago.DeriveID("Tester"), "Tester"
	box, err := sandbox.New(sandbox.Server{DataDir: t.TempDir()}, config.Load.AgentID, settings.Environment{}.Get)
	if err != nil {
		t.Fatal(err)
	}
	config.Sandbox, config.Judge = box, trust.Child{}
	launched, err := remote.Launch(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(launched.Close)
	return launched.Plugins()[0]
}

func TestAChildCanBeTheStore(t *testing.T) {
	storetest.Run(t, func(t *testing.T) elizago.Store {
		t.Parallel()
		h := plugintest.New(t, launch(t, remote.Config{Env: []string{"OWN_STORE=1"}}))
		// The suite wants none of what an agent stores about itself and its test user.
		store, ctx := h.Runtime.Store(), t.Context()
		if err := errors.Join(store.DeleteWorld(ctx, h.Runtime.AgentID()), store.DeleteRoom(ctx, h.Room.ID)); err != nil {
			t.Fatal(err)
		}
		return store
	})
}

// withSingletons has a service for each letter of marks, which is in the background for a y.
func withSingletons(marks string) elizago.Plugin {
	plugin := guest()
	service := plugin.Services[0]
	plugin.Services = nil
	for i, mark := range marks {
		service.Type, service.Singleton, service.Background = fmt.Sprint("service ", i), true, mark == 'y'
		plugin.Services = append(plugin.Services, service)
	}
	return plugin
}

func TestAChildIsInTheBackgroundIfAllItsServicesAre(t *testing.T) {
	for marks, want := range map[string]bool{"yy": true, "yn": false} {
		service := launch(t, remote.Config{Env: []string{"BACKGROUND=" + marks}}).Services[0]
		if !service.Singleton || service.Background != want {
			t.Errorf("%s: Singleton is %v and Background %v", marks, service.Singleton, service.Background)
		}
	}
}

func TestAChildsOwnTestsRunAgainstTheHost(t *testing.T) {
	plugintest.RunTests(t, launch(t, remote.Config{}))
}

func TestWhatCannotCrossIsExplained(t *testing.T) {
	h := plugintest.New(t, launch(t, remote.Config{}))
	if _, err := elizago.ServiceOf[lodging](h.Runtime); err == nil || !strings.Contains(err.Error(), "service lodging of plugin guest lives in another process") {
		t.Errorf("ServiceOf: %v", err)
	}
	_, err := h.Runtime.UseModel(t.Context(), "BUSY", elizago.ModelRequest{})
	if failure, ok := errors.AsType[*elizago.ModelError](err); !ok || failure.Status != 402 {
		t.Errorf("UseModel: %v", err)
	}
}

func TestCallsFailFastWhileAChildCannotRestart(t *testing.T) {
	blocker := filepath.Join(t.TempDir(), "blocker")
	h := plugintest.New(t, launch(t, remote.Config{Load: wire.Load{Settings: map[string]any{"BLOCKER": blocker}}}))
	offered := len(h.Runtime.Actions())
	if err := os.WriteFile(blocker, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, test := range [][2]string{{"EXIT", "exit status 7"}, {"ECHO", "is down and being restarted: init guest: blocked"}} {
		if err := h.Run(test[0], nil).Err; !strings.Contains(fmt.Sprint(err), test[1]) {
			t.Errorf("%s: %v", test[0], err)
		}
	}
	if err := os.Remove(blocker); err != nil {
		t.Fatal(err)
	}
	for h.Run("ECHO", nil).Text() != "/ECHO" { //nolint:revive // The answer is the signal.
	}
	if now := len(h.Runtime.Actions()); now != offered {
		t.Errorf("%d actions before the crash, and %d after", offered, now)
	}
}

// BenchmarkCall is one call of an action, there and back.
func BenchmarkCall(b *testing.B) {
	b.Run("Go", func(b *testing.B) { callEcho(b, launch(b, remote.Config{})) })
	for _, runtime := range []string{"node", "bun"} {
		b.Run(runtime, func(b *testing.B) {
			if _, err := exec.LookPath(runtime); err != nil {
				b.Skipf("install %s to run this benchmark", runtime)
			}
			script := filepath.Join(b.TempDir(), "echo.mjs")
			source := `export default {name: "guest", actions: [{name: "ECHO", validate: async () => true, handler: async (_, message) => ({success: true, text: message.content.text})}]}`
			host, err := node.Prepare(b.Context(), runtime, filepath.Dir(script), 512)
			if err := errors.Join(err, os.WriteFile(script, []byte(source), 0o600)); err != nil {
				b.Fatal(err)
			}
			callEcho(b, launch(b, remote.Config{
				Command: host.Command, Program: sandbox.Program{Wants: access.Wants{Code: []string{filepath.Dir(script)}}},
				Load: wire.Load{Settings: map[string]any{}, Provided: []string{}, Sources: []wire.Source{{Path: script}}},
			}))
		})
	}
}

func callEcho(b *testing.B, plugin elizago.Plugin) {
	h := plugintest.New(b, plugin)
	turn := &elizago.Turn{Runtime: h.Runtime, Message: h.Message("What is the weather like in Oslo?"), Room: h.Room}
	for _, action := range h.Runtime.Actions() {
		for action.Name == "ECHO" && b.Loop() {
			if result, err := action.Handler(b.Context(), turn, json.RawMessage("{}")); result.Text != turn.Message.Content.Text {
				b.Fatal(result, err)
			}
		}
	}
}
