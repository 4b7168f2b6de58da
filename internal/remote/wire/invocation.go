package wire

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
)

// Invocation is a call of one of a component's functions.
type Invocation struct {
	// ID names a component of the child. The other three name one of the agent's, in invoke.
	ID     string `json:"id,omitempty"`
	Method string `json:"method,omitempty"`
	Kind   Kind   `json:"kind,omitempty"`
	Name   string `json:"name,omitempty"`

	Turn    *Turn                `json:"turn,omitempty"`
	Args    json.RawMessage      `json:"args,omitempty"`
	Request elizago.ModelRequest `json:"request,omitzero"`
	Stream  bool                 `json:"stream,omitempty"`
	Event   elizago.Event        `json:"event,omitzero"`
	Room    elizago.Room         `json:"room,omitzero"`
	Message elizago.Memory       `json:"message,omitzero"`
	Task    elizago.Task         `json:"task,omitzero"`
	Options map[string]any       `json:"options,omitempty"`
}

// Turn is an [elizago.Turn] without its live parts.
type Turn struct {
	Message elizago.Memory   `json:"message"`
	Room    elizago.Room     `json:"room"`
	State   elizago.State    `json:"state"`
	Offered []string         `json:"offered"`
	Steps   []elizago.Step   `json:"steps"`
	Replies []elizago.Memory `json:"replies"`
	// Base, if not 0, is the shared state that State's values and providers are laid over.
	Base int64 `json:"base,omitempty"`
}

// Shared is the params of share and unshare.
type Shared struct {
	Ref   int64         `json:"ref"`
	State elizago.State `json:"state,omitzero"`
}

// Salvage implements [rpc.Salvager].
func (s Shared) Salvage() any { return Shared{s.Ref, portableState(s.State)} }

// Over completes a trimmed turn from its base.
func (t *Turn) Over(base elizago.State) {
	values, providers := map[string]any{}, map[string]elizago.ProviderResult{}
	maps.Copy(values, jsonx.Clone(base.Values))
	maps.Copy(values, t.State.Values)
	maps.Copy(providers, base.Providers)
	maps.Copy(providers, t.State.Providers)
	t.State.Values, t.State.Providers = values, providers
}

// verdict answers validate.
type verdict struct {
	Reason string `json:"reason"`
}

func turnToWire(turn *elizago.Turn) *Turn {
	sent := &Turn{
		Message: turn.Message, Room: turn.Room, State: turn.State,
		Offered: make([]string, len(turn.Offered)), Steps: orEmpty(turn.Steps), Replies: orEmpty(turn.Replies),
	}
	for i, action := range turn.Offered {
		sent.Offered[i] = action.Name
	}
	if sent.State.Providers == nil {
		sent.State.Providers = map[string]elizago.ProviderResult{}
	}
	return sent
}

func (t *Turn) in(rt elizago.Runtime) *elizago.Turn {
	if t == nil {
		t = &Turn{}
	}
	turn := &elizago.Turn{Runtime: rt, Message: t.Message, Room: t.Room, State: t.State, Steps: t.Steps, Replies: t.Replies}
	if turn.State.Values == nil {
		turn.State.Values = map[string]any{}
	}
	for _, action := range rt.Actions() {
		if slices.Contains(t.Offered, action.Name) {
			turn.Offered = append(turn.Offered, action)
		}
	}
	return turn
}

// orEmpty spares other languages a null where they expect a list.
func orEmpty[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

// Salvage implements [rpc.Salvager].
func (in Invocation) Salvage() any {
	if in.Turn != nil {
		turn := *in.Turn
		turn.State, turn.Steps = portableState(turn.State), portableSteps(turn.Steps)
		in.Turn = &turn
	}
	in.Event.Data, in.Event.Result = jsonx.Encodable(in.Event.Data), portable(in.Event.Result)
	in.Request.Options, in.Options = jsonx.Encodable(in.Request.Options), jsonx.Encodable(in.Options)
	return in
}

// portableState drops the values that have no JSON form.
func portableState(state elizago.State) elizago.State {
	providers := map[string]elizago.ProviderResult{}
	for name, result := range state.Providers {
		providers[name] = portableProvided(result)
	}
	return elizago.State{Text: state.Text, Values: jsonx.Encodable(state.Values), Providers: providers}
}

// PortableUpdate drops the values that have no JSON form.
func PortableUpdate(update elizago.Update) *elizago.Update {
	update.Step.Result = portable(update.Step.Result)
	return &update
}

// OutcomeOf does the same for an outcome.
func OutcomeOf(outcome elizago.Outcome) Outcome {
	sent := Outcome{Status: outcome.Status, Replies: orEmpty(outcome.Replies), Steps: portableSteps(outcome.Steps), Usage: outcome.Usage}
	if outcome.Err != nil {
		sent.Error = outcome.Err.Error()
	}
	return sent
}

func portableSteps(steps []elizago.Step) []elizago.Step {
	steps = slices.Clone(steps)
	for i := range steps {
		steps[i].Result = portable(steps[i].Result)
	}
	return orEmpty(steps)
}

func portable(result elizago.Result) elizago.Result {
	result.Values, result.Data = jsonx.Encodable(result.Values), jsonx.Encodable(result.Data)
	return result
}

func portableProvided(result elizago.ProviderResult) elizago.ProviderResult {
	result.Values, result.Data = jsonx.Encodable(result.Values), jsonx.Encodable(result.Data)
	return result
}
