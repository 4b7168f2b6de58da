package wire

import (
	"cmp"
	"context"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
)

// This file has both ends of each method of [elizago.Runtime] that is one request
// and one answer. A new one needs a case in RuntimeMethod and a method of Runtime.

// Runtime is the child's end. It keeps no state: each method asks the host.
type Runtime struct{ Call Caller }

// RuntimeMethod is the host's end. It returns nil for a name that it does not know.
func RuntimeMethod(rt elizago.Runtime, name string) Method {
	switch name {
	case "connect":
		return Does(rt.Connect)
	case "identities":
		return With(rt.Identities)
	case "admit":
		return Does(rt.Admit)
	case "send":
		return With(func(ctx context.Context, in send) (elizago.Memory, error) { return rt.Send(ctx, in.Room, in.Content) })
	case "sendOnce":
		return With(func(ctx context.Context, in sendOnce) (elizago.Memory, error) {
			return rt.SendOnce(ctx, in.ID, in.Room, in.Content)
		})
	case "roleOf":
		return With(func(ctx context.Context, in roleOf) (elizago.Role, error) { return rt.RoleOf(ctx, in.Entity, in.Room) })
	case "permit":
		return Does(func(ctx context.Context, in permit) error { return rt.Permit(ctx, in.Action, in.Message) })
	case "useModel":
		return Streaming(func(ctx context.Context, in useModel, stream func(any)) (elizago.ModelResponse, error) {
			return rt.UseModel(ctx, in.Type, streamed(in.Request, in.Stream, stream))
		})
	case "promptFit":
		return With(func(ctx context.Context, modelType elizago.ModelType) (elizago.PromptFit, error) {
			return rt.PromptFit(ctx, modelType), nil
		})
	case "composeState":
		return With(func(ctx context.Context, in composeState) (elizago.State, error) {
			state, err := rt.ComposeState(ctx, in.Message, elizago.Compose{Include: in.Include, Only: in.Only})
			return portableState(state), err
		})
	case "recall":
		return With(func(ctx context.Context, in search) ([]elizago.Match, error) {
			matches, err := rt.Recall(ctx, in.Query, in.Text)
			return orEmpty(matches), err
		})
	case "searchHistory":
		return With(func(ctx context.Context, query elizago.HistoryQuery) ([]elizago.Excerpt, error) {
			excerpts, err := rt.SearchHistory(ctx, query)
			return orEmpty(excerpts), err
		})
	case "readDocument":
		return With(rt.ReadDocument)
	case "nearest":
		return With(func(ctx context.Context, in search) (matches []elizago.Match, err error) {
			if vectors, model, ok := embeddingModel(rt); ok {
				matches, err = vectors.NearestMemories(ctx, in.Query, model, in.Vector)
			}
			return orEmpty(matches), err
		})
	case "putEmbeddings":
		return Does(func(ctx context.Context, embeddings []elizago.Embedding) error {
			if vectors, model, ok := embeddingModel(rt); ok {
				return vectors.PutEmbeddings(ctx, model, embeddings...)
			}
			return nil
		})
	case "decrypt":
		return With(func(_ context.Context, encrypted string) (string, error) { return rt.Decrypt(encrypted) })
	}
	return StoreMethod(rt.Store(), name)
}

// embeddingModel returns the name under which the agent files its vectors, and false if it keeps none.
func embeddingModel(rt elizago.Runtime) (elizago.VectorStore, string, bool) {
	vectors, able := rt.Store().(elizago.VectorStore)
	if models := rt.Models(elizago.TextEmbedding); able && len(models) > 0 {
		return vectors, cmp.Or(models[0].Name, models[0].Provider), true
	}
	return nil, "", false
}

func ask[R any](ctx context.Context, call Caller, method string, params any) (result R, err error) {
	err = call(ctx, method, params, &result, nil)
	return result, err
}

// Connect implements [elizago.Runtime].
func (rt Runtime) Connect(ctx context.Context, connection elizago.Connection) error {
	return rt.Call(ctx, "connect", connection, nil, nil)
}

// Identities implements [elizago.Runtime].
func (rt Runtime) Identities(ctx context.Context, entity elizago.ID) ([]elizago.ID, error) {
	return ask[[]elizago.ID](ctx, rt.Call, "identities", entity)
}

// Admit implements [elizago.Runtime].
func (rt Runtime) Admit(ctx context.Context, message elizago.Memory) error {
	return rt.Call(ctx, "admit", message, nil, nil)
}

type send struct {
	Room    elizago.ID      `json:"room"`
	Content elizago.Content `json:"content"`
}

// Send implements [elizago.Runtime].
func (rt Runtime) Send(ctx context.Context, room elizago.ID, content elizago.Content) (elizago.Memory, error) {
	return ask[elizago.Memory](ctx, rt.Call, "send", send{room, content})
}

type sendOnce struct {
	ID elizago.ID `json:"id"`
	send
}

// SendOnce implements [elizago.Runtime].
func (rt Runtime) SendOnce(ctx context.Context, id, room elizago.ID, content elizago.Content) (elizago.Memory, error) {
	return ask[elizago.Memory](ctx, rt.Call, "sendOnce", sendOnce{id, send{room, content}})
}

type roleOf struct {
	Entity elizago.ID `json:"entity"`
	Room   elizago.ID `json:"room,omitempty"`
}

// RoleOf implements [elizago.Runtime].
func (rt Runtime) RoleOf(ctx context.Context, entity, room elizago.ID) (elizago.Role, error) {
	return ask[elizago.Role](ctx, rt.Call, "roleOf", roleOf{entity, room})
}

type permit struct {
	Action  string         `json:"action"`
	Message elizago.Memory `json:"message"`
}

// Permit implements [elizago.Runtime].
func (rt Runtime) Permit(ctx context.Context, action string, message elizago.Memory) error {
	return rt.Call(ctx, "permit", permit{action, message}, nil, nil)
}

// Vouch implements [elizago.Runtime]. A child has no trust to pass on.
func (Runtime) Vouch(context.Context, string) elizago.Trust { return elizago.TrustPerson }

type useModel struct {
	Type    elizago.ModelType    `json:"type"`
	Request elizago.ModelRequest `json:"request"`
	Stream  bool                 `json:"stream,omitempty"`
}

// UseModel implements [elizago.Runtime].
func (rt Runtime) UseModel(ctx context.Context, modelType elizago.ModelType, request elizago.ModelRequest) (response elizago.ModelResponse, err error) {
	err = rt.Call(ctx, "useModel", useModel{modelType, request, request.OnText != nil}, &response, textPieces(request))
	return response, err
}

// PromptFit implements [elizago.Runtime].
func (rt Runtime) PromptFit(ctx context.Context, modelType elizago.ModelType) elizago.PromptFit {
	fit, _ := ask[elizago.PromptFit](ctx, rt.Call, "promptFit", modelType) // It fails only once the caller has given up.
	return fit
}

type composeState struct {
	Message elizago.Memory `json:"message"`
	Include []string       `json:"include,omitempty"`
	Only    bool           `json:"only,omitempty"`
}

// ComposeState implements [elizago.Runtime].
func (rt Runtime) ComposeState(ctx context.Context, message elizago.Memory, compose elizago.Compose) (elizago.State, error) {
	return ask[elizago.State](ctx, rt.Call, "composeState", composeState{message, compose.Include, compose.Only})
}

type search struct {
	Query  elizago.MemoryQuery `json:"query"`
	Text   string              `json:"text,omitempty"`
	Vector []float32           `json:"vector,omitempty"`
}

// Recall implements [elizago.Runtime].
func (rt Runtime) Recall(ctx context.Context, query elizago.MemoryQuery, text string) ([]elizago.Match, error) {
	return ask[[]elizago.Match](ctx, rt.Call, "recall", search{Query: query, Text: text})
}

// ReadDocument implements [elizago.Runtime].
func (rt Runtime) ReadDocument(ctx context.Context, file elizago.File) (elizago.Document, error) {
	return ask[elizago.Document](ctx, rt.Call, "readDocument", file)
}

// SearchHistory implements [elizago.Runtime].
func (rt Runtime) SearchHistory(ctx context.Context, query elizago.HistoryQuery) ([]elizago.Excerpt, error) {
	return ask[[]elizago.Excerpt](ctx, rt.Call, "searchHistory", query)
}

// Emit implements [elizago.Runtime]. The host's end is in package remote, as it depends on who asks.
func (rt Runtime) Emit(ctx context.Context, event elizago.Event) error {
	event.Data = jsonx.Encodable(event.Data)
	return rt.Call(ctx, "emit", Emit{Event: event}, nil, nil)
}

// Encrypt implements [elizago.Runtime].
func (rt Runtime) Encrypt(secret string) (encrypted string) {
	rt.must("encrypt", secret, &encrypted)
	return encrypted
}

// Decrypt implements [elizago.Runtime].
func (rt Runtime) Decrypt(encrypted string) (string, error) {
	return ask[string](context.Background(), rt.Call, "decrypt", encrypted)
}

// SetSetting is the params of setSetting. The host's end of it, and of setCharacter, is in package remote.
type SetSetting struct {
	Name   string `json:"name"`
	Value  any    `json:"value"`
	Secret bool   `json:"secret,omitempty"`
}

// SetSetting implements [elizago.Runtime].
func (rt Runtime) SetSetting(name string, value any, secret bool) {
	rt.must("setSetting", SetSetting{name, value, secret}, nil)
}

// SetCharacter implements [elizago.Runtime].
func (rt Runtime) SetCharacter(character elizago.Character) {
	rt.must("setCharacter", Editable(character), nil)
}

// Editable returns the part of a character that can change while its agent runs.
func Editable(character elizago.Character) elizago.Character {
	character.Settings, character.Secrets, character.Extra = nil, nil, jsonx.Encodable(character.Extra)
	return character
}

// must is for a method that returns no error. The call fails only for a value that has
// no JSON form, or if the host has gone and this process is about to follow.
func (rt Runtime) must(method string, params, result any) {
	if err := rt.Call(context.Background(), method, params, result, nil); err != nil {
		panic(err)
	}
}
