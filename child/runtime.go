package child

import (
	"cmp"
	"context"
	"encoding/json"
	"log/slog"
	"net"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/platform/fetch"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/remote/rpc"
	"github.com/elizago/elizago/internal/remote/wire"
	"github.com/elizago/elizago/internal/seal"
)

// runtime is the host's agent, as the plugin sees it. It reads from a mirror that the
// host keeps current, and asks the host for the rest.
type runtime struct {
	wire.Runtime
	plugin elizago.Plugin
	peer   *rpc.Peer
	token  string

	// These, and the first mirror, are set by load, before the plugin runs.
	settings, granted *settings.Settings
	logger            *slog.Logger

	own    components
	mirror atomic.Pointer[mirror]
	// store is set if the plugin brings one.
	store atomic.Pointer[elizago.Store]

	bases      sync.Map // ref → the state that the host has shared
	lastHandle atomic.Int64
	callbacks  sync.Map // handle → Incoming.Deliver
}

var _ elizago.Runtime = (*runtime)(nil)

func (rt *runtime) call(ctx context.Context, method string, params, result any, onStream func(json.RawMessage)) error {
	return wire.Received(rt.peer.Call(ctx, method, params, result, onStream))
}

func (rt *runtime) AgentID() elizago.ID                         { return rt.Character().ID }
func (rt *runtime) Character() elizago.Character                { return rt.mirror.Load().Character }
func (rt *runtime) Setting(name string) elizago.Setting         { return rt.settings.Get(name) }
func (rt *runtime) OperatorSetting(name string) elizago.Setting { return rt.granted.Get(name) }
func (rt *runtime) Logger() *slog.Logger                        { return rt.logger }
func (rt *runtime) Sealed(seal.Token)                           {}

func (rt *runtime) Store() elizago.Store {
	// An agent's store is always atomic, also before the first mirror that knows of it.
	return wire.Store(rt.call, wire.Abilities{Atomic: true, Vectors: rt.mirror.Load().Store.Vectors})
}

func (rt *runtime) DialPublic(ctx context.Context, network, address string) (net.Conn, error) {
	policy, err := fetch.ParsePolicy(os.Getenv(fetch.Setting))
	if err != nil {
		return nil, err
	}
	return policy.Dial(ctx, network, address)
}

// RunProgram starts no sandbox: the program is in this process's, and has its home.
func (rt *runtime) RunProgram(ctx context.Context, program elizago.Program) error {
	cmd := program.Cmd
	cmd.Env = append([]string{"HOME=" + os.Getenv("HOME"), "TMPDIR=" + os.TempDir()}, cmd.Env...)
	cmd.WaitDelay = time.Second // What it leaves behind may hold its output open.
	if err := cmd.Start(); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = cmd.Process.Kill() })()
	err := cmd.Wait()
	return cmp.Or(context.Cause(ctx), err)
}

// mirror is one copy of the agent's state. It never changes: the next one replaces it.
type mirror struct {
	wire.Mirror
	outdated chan struct{}
}

// adopt takes a mirror from the host. Only the goroutine that reads the connection calls it.
func (rt *runtime) adopt(next wire.Mirror) {
	earlier := rt.mirror.Load()
	if next.Character.Name == "" { // A host of the first release sends only components.
		next.Character = earlier.Character
	}
	next.Character.Settings, next.Character.Dir = earlier.Character.Settings, next.CharacterDir
	for name, value := range next.Settings {
		rt.settings.Set(name, value)
	}
	rt.mirror.Store(&mirror{next, make(chan struct{})})
	close(earlier.outdated)
}

func (rt *runtime) Snapshot() elizago.Snapshot {
	m := rt.mirror.Load()
	snapshot := elizago.Snapshot{Settings: m.Settings, Outdated: m.outdated}
	for _, described := range m.Components {
		if component := rt.proxy(described); component != nil {
			snapshot.Components = append(snapshot.Components, elizago.Registration{Component: component, Plugin: described.Plugin})
		}
	}
	return snapshot
}

// proxy returns one of the agent's components, whose functions go through the host. Services,
// routes and event handlers have none, as only the agent calls those. An unknown kind gives nil.
func (rt *runtime) proxy(c wire.Component) elizago.Component {
	switch c.Kind {
	case wire.Service:
		return elizago.Service{Type: c.Type, Description: c.Description}
	case wire.Route:
		return elizago.Route{Method: c.Method, Path: c.Path, Name: c.Name, Public: c.Public}
	case wire.Event:
		return elizago.EventHandler{On: elizago.EventType(c.Type)}
	}
	proxy := wire.Proxy(c, func(ctx context.Context, in wire.Invocation, result any, onStream func(json.RawMessage)) error {
		in.Kind, in.Name = c.Kind, c.Name
		return rt.call(ctx, "invoke", in, result, onStream)
	})
	if model, ok := proxy.(elizago.Model); ok {
		model.Handler = func(ctx context.Context, _ elizago.Runtime, request elizago.ModelRequest) (elizago.ModelResponse, error) {
			request.Provider = c.Provider
			return rt.UseModel(ctx, model.Type, request)
		}
		return model
	}
	return proxy
}

// listed returns the agent's components of one kind.
func listed[T elizago.Component](rt *runtime, kind wire.Kind) []T {
	var items []T
	for _, component := range rt.mirror.Load().Components {
		if component.Kind == kind {
			items = append(items, rt.proxy(component).(T))
		}
	}
	return items
}

func (rt *runtime) Actions() []elizago.Action { return listed[elizago.Action](rt, wire.Action) }
func (rt *runtime) Evaluators() []elizago.Evaluator {
	return listed[elizago.Evaluator](rt, wire.Evaluator)
}
func (rt *runtime) Senders() []elizago.Sender { return listed[elizago.Sender](rt, wire.Sender) }
func (rt *runtime) TaskWorkers() []elizago.TaskWorker {
	return listed[elizago.TaskWorker](rt, wire.Worker)
}

func (rt *runtime) Providers() []elizago.Provider {
	providers := listed[elizago.Provider](rt, wire.Provider)
	slices.SortStableFunc(providers, func(a, b elizago.Provider) int { return cmp.Compare(a.Position, b.Position) })
	return providers
}

func (rt *runtime) Models(modelType elizago.ModelType) []elizago.Model {
	models := slices.DeleteFunc(listed[elizago.Model](rt, wire.Model), func(m elizago.Model) bool { return m.Type != modelType })
	slices.SortStableFunc(models, func(a, b elizago.Model) int { return cmp.Compare(b.Priority, a.Priority) })
	return models
}

func (rt *runtime) Services() []elizago.ServiceStatus {
	var services []elizago.ServiceStatus
	for _, own := range rt.own.all() {
		if status := own.service.Load(); status != nil {
			services = append(services, *status)
		}
	}
	for _, component := range rt.mirror.Load().Components {
		if component.Kind == wire.Service && component.Plugin != rt.plugin.Name {
			services = append(services, elizago.ServiceStatus{Type: component.Type, Plugin: component.Plugin, Value: seal.Elsewhere{}})
		}
	}
	return services
}
