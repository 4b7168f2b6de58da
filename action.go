package elizago

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/elizago/elizago/internal/format/schema"
)

// Action is something that the model can choose to do. [NewAction] makes one
// from a typed function.
type Action struct {
	// Name is in capitals by convention. Case and underscores are ignored when
	// the model names it.
	Name        string
	Description string
	// Similes are other names that the model may use.
	Similes  []string
	Examples [][]Example
	// Schema is the JSON Schema of the arguments. Without one the action takes
	// any object.
	Schema json.RawMessage

	// Validate returns nil if the action can run now, and otherwise the reason,
	// which goes into the trace. It is asked before the action is offered to the
	// model, and again just before Handler. Nil means always.
	Validate func(ctx context.Context, turn *Turn) error
	// Relevant, if set, keeps the action out of the prompt unless the message bears on
	// it, since a small model calls whatever it is offered. It may miss a request: a
	// larger model can still search for the action. It must not change the turn.
	Relevant func(ctx context.Context, turn *Turn) bool
	// Verbatim names the arguments that a model must not invent, such as an address.
	// A call is refused unless their values stand in what people have said in the
	// conversation, or in a result of this turn. Case and punctuation are ignored.
	// Only these get a known secret that the speaker has typed, which the model sees masked.
	Verbatim []string
	// Handler is given a JSON object that has passed Schema. An error or a panic
	// ends the planned list of actions and is shown to the model, with the result's
	// Text if it has one, and the action is not run again in that turn.
	Handler func(ctx context.Context, turn *Turn, args json.RawMessage) (Result, error)

	// Role is the least that the speaker needs. Without it the action is neither offered
	// nor run. The settings ADMIN_ACTIONS and OWNER_ACTIONS mark further actions.
	Role Role
	// ApprovalBelow holds the calls of a speaker who lacks this role until someone else has approved them.
	ApprovalBelow Role
	// NeedsApproval holds each call, [Incoming.Call] too, until a person has approved
	// it. The setting APPROVAL_REQUIRED marks further actions. See [Approval].
	NeedsApproval bool
	// Terminal lets the turn end after this action although nothing was said.
	// Otherwise the model is asked to answer from the result.
	Terminal bool
	// SuppressInitialMessage drops the text that the model wrote beside the
	// call, for an action that gives the whole answer itself.
	SuppressInitialMessage bool
	// Transient keeps the call and its result out of later turns' history. Set it
	// for a search, whose finds may be deleted, and for a call that carries a secret.
	Transient bool
	// Relayed says that the action only passes calls on to an MCP server. Another
	// agent, which may be that server, is not given it in turn.
	Relayed bool
}

// Result is what an action or an evaluator found. The zero value is a success.
type Result struct {
	// Text is for the model. To speak to the person, use [Turn.Say].
	Text string `json:"text,omitempty"`
	// Values join the state that later actions and evaluators see.
	Values map[string]any `json:"values,omitempty"`
	// Data is kept in [Turn.Steps] for later actions, and not shown to the model
	// unless Text is empty.
	Data  map[string]any `json:"data,omitempty"`
	Chain Chain          `json:"chain,omitempty"`
	// Quotes lists the passages that Text shows, as [ProviderResult.Quotes] does.
	Quotes []Quote `json:"quotes,omitempty"`
}

// Chain is an action's say in what follows it: ElizaOS's continueChain. The zero
// value leaves the plan alone.
type Chain string

const (
	// ChainContinue has the model plan again, with the actions that have become valid.
	ChainContinue Chain = "continue"
	// ChainStop drops the rest of the planned list.
	ChainStop Chain = "stop"
)

// Call names an action and its arguments.
type Call struct {
	Action string `json:"action"`
	// Args is a JSON object. Empty means no arguments.
	Args json.RawMessage `json:"args,omitempty"`
}

// Step is a call that a turn has made, and how it went.
type Step struct {
	Call
	Result Result `json:"result,omitzero"`
	// Error is empty if the action succeeded.
	Error string `json:"error,omitempty"`
	// Uncertain says that Error is no failure: the action was cut off, and may or may not have taken effect.
	Uncertain bool `json:"uncertain,omitempty"`
}

// ErrUncertain is for an action to wrap when it cannot tell whether its work was done, as when a
// connection breaks after a payment has been sent. Its step is then [Step.Uncertain]. So is that of
// an action which runs out of time, or whose turn is stopped.
var ErrUncertain = errors.New("it may or may not have taken effect")

// NewAction returns an action whose schema comes from the struct type Args.
//
// A field's json tag gives its name, and omitempty or omitzero makes it
// optional. Its jsonschema tag is the description that the model reads. Use
// struct{} for an action without arguments.
//
// NewAction panics if Args has no JSON Schema, as a channel has none.
func NewAction[Args any](name, description string, handler func(context.Context, *Turn, Args) (Result, error)) Action {
	argsSchema, err := schema.For[Args]()
	if err != nil {
		panic(fmt.Sprintf("elizago.NewAction(%q): %v", name, err))
	}
	return Action{
		Name:        name,
		Description: description,
		Schema:      argsSchema,
		Handler: func(ctx context.Context, turn *Turn, raw json.RawMessage) (Result, error) {
			var args Args
			if len(raw) > 0 {
				if err := json.Unmarshal(raw, &args); err != nil {
					return Result{}, fmt.Errorf("reading the arguments: %w", err)
				}
			}
			return handler(ctx, turn, args)
		},
	}
}
