package child

import (
	"context"
	"encoding/json"
	"log/slog"
	"net"
	"os"
	"sync"
	"sync/atomic"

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

	// These two, and the first mirror, are set by load, before the plugin runs.
	settings *settings.Settings
	logger   *slog.Logger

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

func (rt *runtime) AgentID() elizago.ID                 { return rt.Character().ID }
func (rt *runtime) Character() elizago.Character        { return rt.mirror.Load().Character }
func (rt *runtime) Setting(name string) elizago.Setting { return rt.settings.Get(name) }
func (rt *runtime) Logger() *slog.Logger                { return rt.logger }
func (rt *runtime) Sealed(seal.Token)                   {}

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
