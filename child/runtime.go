package child

import (
	"context"
	"encoding/json"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/remote/rpc"
	"github.com/elizago/elizago/internal/remote/wire"
	"github.com/elizago/elizago/internal/seal"
)

// runtime is the host's agent, seen from here.
type runtime struct {
	plugin elizago.Plugin
	peer   *rpc.Peer
	token  string

	// These three are set by load, before the plugin runs.
	character elizago.Character
	settings  *settings.Settings
	logger    *slog.Logger

	own    components
	mirror atomic.Pointer[[]wire.Component]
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

func ask[R any](ctx context.Context, rt *runtime, method string, params any) (result R, err error) {
	err = rt.call(ctx, method, params, &result, nil)
	return result, err
}

func (rt *runtime) AgentID() elizago.ID                 { return rt.character.ID }
func (rt *runtime) Character() elizago.Character        { return rt.character }
func (rt *runtime) Setting(name string) elizago.Setting { return rt.settings.Get(name) }
func (rt *runtime) Logger() *slog.Logger                { return rt.logger }
func (rt *runtime) Store() elizago.Store                { return wire.Store(rt.call) }
func (rt *runtime) Sealed(seal.Token)                   {}

func (rt *runtime) Encrypt(secret string) string {
	encrypted, err := ask[string](context.Background(), rt, "encrypt", secret)
	if err != nil {
		panic(err) // The host has gone, and this process is about to follow.
	}
	return encrypted
}

func (rt *runtime) Decrypt(encrypted string) (string, error) {
	return ask[string](context.Background(), rt, "decrypt", encrypted)
}

func (rt *runtime) Connect(ctx context.Context, connection elizago.Connection) error {
	return rt.call(ctx, "connect", connection, nil, nil)
}

func (rt *runtime) Send(ctx context.Context, room elizago.ID, content elizago.Content) (elizago.Memory, error) {
	return ask[elizago.Memory](ctx, rt, "send", wire.Send{Room: room, Content: content})
}

func (rt *runtime) UseModel(ctx context.Context, modelType elizago.ModelType, request elizago.ModelRequest) (response elizago.ModelResponse, err error) {
	err = rt.call(ctx, "useModel", wire.UseModel{Type: modelType, Request: request, Stream: request.OnText != nil}, &response, wire.TextPieces(request))
	return response, err
}

func (rt *runtime) ComposeState(ctx context.Context, message elizago.Memory, compose elizago.Compose) (elizago.State, error) {
	return ask[elizago.State](ctx, rt, "composeState", wire.ComposeState{Message: message, Include: compose.Include, Only: compose.Only})
}

func (rt *runtime) Recall(ctx context.Context, query elizago.MemoryQuery, text string) ([]elizago.Match, error) {
	return ask[[]elizago.Match](ctx, rt, "recall", wire.Search{Query: query, Text: text})
}

func (rt *runtime) Emit(ctx context.Context, event elizago.Event) error {
	event.Data = jsonx.Encodable(event.Data)
	return rt.call(ctx, "emit", wire.Emit{Event: event}, nil, nil)
}
