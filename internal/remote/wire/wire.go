// Package wire is the plugin protocol of docs/protocol.md in Go: its messages,
// and the translations between them and the plugin API that host and child share.
package wire

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/remote/rpc"
)

// Version changes only if a child of the earlier one could not be served.
const Version = 1

// How a child finds its host, and how it knows the host's HTTP requests.
const (
	PortVariable  = "ELIZAGO_PLUGIN_PORT"
	TokenVariable = "ELIZAGO_PLUGIN_TOKEN" //nolint:gosec // A name.
	TokenHeader   = "X-Elizago-Token"      //nolint:gosec // A name.
	RouteHeader   = "X-Elizago-Route"
	ParamsHeader  = "X-Elizago-Params"
)

// Caller makes a request of the other side.
type Caller func(ctx context.Context, method string, params, result any, onStream func(json.RawMessage)) error

// Method serves one request.
type Method func(ctx context.Context, request rpc.Request) (any, error)

// With adapts a function of typed params.
func With[P, R any](serve func(context.Context, P) (R, error)) Method {
	return Streaming(func(ctx context.Context, params P, _ func(any)) (R, error) { return serve(ctx, params) })
}

// Does is With for a function that has no result.
func Does[P any](serve func(context.Context, P) error) Method {
	return With(func(ctx context.Context, params P) (any, error) { return nil, serve(ctx, params) })
}

// Streaming is With for a function that sends pieces.
func Streaming[P, R any](serve func(ctx context.Context, params P, stream func(any)) (R, error)) Method {
	return func(ctx context.Context, request rpc.Request) (any, error) {
		var params P
		if len(request.Params) > 0 {
			if err := jsonx.Unmarshal(request.Params, &params); err != nil {
				return nil, fmt.Errorf("the params of %s cannot be read: %w", request.Method, err)
			}
		}
		return serve(ctx, params, request.Stream)
	}
}

// Hello is a child's first message.
type Hello struct {
	Protocol int    `json:"protocol"`
	Token    string `json:"token"`
}

// Load tells a child whose it is, and what to load.
type Load struct {
	AgentID   elizago.ID        `json:"agentId"`
	Character elizago.Character `json:"character"`
	Settings  map[string]any    `json:"settings"`
	// OperatorSettings leaves out what came over the API. Only a program gets it.
	OperatorSettings map[string]any `json:"operatorSettings,omitempty"`
	DataDir          string         `json:"dataDir"`
	Sources          []Source       `json:"sources"`
	Provided         []string       `json:"provided"`
}

// Source is a plugin's file or folder.
type Source struct {
	Path string `json:"path"`
	// Entry is the compiled form of a source that Node cannot import as it is.
	Entry string `json:"entry,omitempty"`
	// Agent chooses one of a project's agents.
	Agent *int `json:"agent,omitempty"`
}

// Loaded answers Load.
type Loaded struct {
	Plugins []Manifest        `json:"plugins"`
	Agents  []json.RawMessage `json:"agents,omitempty"`
}

// Manifest is what the host must know of a plugin before its init.
type Manifest struct {
	Name         string              `json:"name"`
	Package      string              `json:"package,omitempty"`
	Source       string              `json:"source,omitempty"`
	Description  string              `json:"description,omitempty"`
	Dependencies []string            `json:"dependencies,omitempty"`
	Priority     int                 `json:"priority,omitempty"`
	Parameters   []elizago.Parameter `json:"parameters,omitempty"`
	Config       map[string]string   `json:"config,omitempty"`
	Models       []elizago.ModelType `json:"models,omitempty"`
	Tests        []string            `json:"tests,omitempty"`
	Store        bool                `json:"store,omitempty"`
	Singleton    bool                `json:"singleton,omitempty"`
	Background   bool                `json:"background,omitempty"`
}

// PluginCall is the params of init, test and openStore.
type PluginCall struct {
	Plugin string            `json:"plugin"`
	Config map[string]string `json:"config"`
	Name   string            `json:"name,omitempty"`
}

// Components is the params of add.
type Components struct {
	Plugin     string      `json:"plugin,omitempty"`
	Components []Component `json:"components"`
}

// Mirror is the child's copy of what a linked plugin would simply ask the agent for.
type Mirror struct {
	Components []Component `json:"components"`
	// Character is as [Editable] gives it.
	Character    elizago.Character `json:"character"`
	CharacterDir string            `json:"characterDir,omitempty"`
	// Settings holds only what plugins have set.
	Settings map[string]any `json:"settings,omitempty"`
	Store    Abilities      `json:"store"`
}

// Remove names components to take away.
type Remove struct {
	IDs []string `json:"ids"`
}

// Listening answers listen.
type Listening struct {
	Port int `json:"port"`
}

// Submit hands a message in.
type Submit struct {
	Message elizago.Memory `json:"message"`
	Stream  bool           `json:"stream,omitempty"`
	Call    *elizago.Call  `json:"call,omitempty"`
	Deliver int64          `json:"deliver,omitempty"`
}

// SubmitPiece has one of its fields set.
type SubmitPiece struct {
	Accepted *elizago.Memory `json:"accepted,omitempty"`
	Update   *elizago.Update `json:"update,omitempty"`
}

// Outcome answers Submit.
type Outcome struct {
	Status  elizago.Status   `json:"status"`
	Error   string           `json:"error,omitempty"`
	Replies []elizago.Memory `json:"replies"`
	Steps   []elizago.Step   `json:"steps"`
	Usage   elizago.Usage    `json:"usage"`
}

// Delivery is the params of deliver and release.
type Delivery struct {
	Handle  int64          `json:"handle"`
	Message elizago.Memory `json:"message,omitzero"`
}

// CancelRun names a run that the child submitted.
type CancelRun struct {
	MessageID elizago.ID `json:"messageId"`
}

// Emit is an event from the child.
type Emit struct {
	Event   elizago.Event `json:"event"`
	Handled bool          `json:"handled,omitempty"`
}

// Log is a line for the agent's log.
type Log struct {
	Level   string         `json:"level"`
	Message string         `json:"message"`
	Attrs   map[string]any `json:"attrs,omitempty"`
}
