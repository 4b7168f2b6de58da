// Package planner turns the state of a turn into a prompt, and the model's
// answer into a plan. It makes no calls itself.
package planner

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
)

// The names from bootstrap that have a meaning in every dialect.
const (
	Reply           = "REPLY"
	Ignore          = "IGNORE"
	None            = "NONE"
	ActionsProvider = "ACTIONS"
	recallProvider  = "RECALL"
)

// FindActions is the engine's search for an action that the prompt does not list.
const FindActions = "FIND_ACTIONS"

// Dialect is one way to ask a model what to do.
type Dialect interface {
	Request(in Input) (elizago.ModelRequest, error)
	// Parse's error says what was wrong, in words that the model can act on.
	Parse(in Input, response elizago.ModelResponse) (Plan, error)
	// Preview returns the part of a reply that can be shown while the answer is
	// still being written. It only grows as the answer does.
	Preview(in Input, answerSoFar string) string
}

// Input is what the model plans from.
type Input struct {
	Character elizago.Character
	Message   elizago.Memory
	Sections  []Section
	State     elizago.State
	// Actions are on offer. Known also has those that are withheld.
	Actions, Known []elizago.Action
	// Crowded says that the model may also run actions that are described elsewhere.
	Crowded bool
	// MoreContext lists the dynamic providers that the model may still ask for.
	MoreContext []elizago.Provider
	// Round is the number of the plan to make, from 1.
	Round int
	Steps []Step
	// Answers holds the model's own messages that led to the steps, by round.
	Answers map[int]Answer
	// Note is a word from the engine, such as what was wrong with the last answer.
	Note string
	// ReplyOnly asks for words rather than further actions.
	ReplyOnly bool
	// Chat says that the model takes messages, and Small that it is easily distracted.
	Chat, Small bool
	// Budget is the most bytes that the prompt should have.
	Budget int
}

// Section is one provider's part of the prompt.
type Section struct {
	Name     string
	Stable   bool
	Text     string
	Messages []elizago.ChatMessage
}

// Plan is what the model decided.
type Plan struct {
	Thought string
	Calls   []Call
	// Providers names the context that the model asked for.
	Providers []string
	// Interim says that the model expects to be asked again with that context.
	// Otherwise its reply is a guess, made without it.
	Interim bool
	Answer  Answer
}

// Answer is what a vendor wants back of a model's message. The engine stores it as JSON.
type Answer struct {
	// ToolCalls are all that the model made, whether they ran or not.
	ToolCalls []elizago.ToolCall `json:"toolCalls,omitempty"`
	Opaque    json.RawMessage    `json:"opaque,omitempty"`
}

// IsSilent reports whether the model chose to say and do nothing.
func (p Plan) IsSilent() bool {
	return len(p.Providers) == 0 && !slices.ContainsFunc(p.Calls, func(call Call) bool { return !call.isSilent() })
}

// Call is a planned action. The engine stores it as JSON, to resume after a crash.
type Call struct {
	elizago.Call
	// Tool is the native call behind it, which goes back to the model with the result.
	Tool elizago.ToolCall `json:"tool,omitzero"`
}

// Step is a call that has been made. The engine stores it as JSON too.
type Step struct {
	elizago.Step
	Tool  elizago.ToolCall `json:"tool,omitzero"`
	Round int              `json:"round"`
}

// Key is the form in which names of actions and providers are compared.
func Key(name string) string {
	return strings.ToUpper(strings.ReplaceAll(strings.TrimSpace(name), "_", ""))
}

// Find returns the index of the action with that name, or else with that simile,
// or -1. It never matches a part.
func Find(actions []elizago.Action, name string) int {
	key := Key(name)
	matches := func(name string) bool { return Key(name) == key }
	if at := slices.IndexFunc(actions, func(action elizago.Action) bool { return matches(action.Name) }); at >= 0 {
		return at
	}
	return slices.IndexFunc(actions, func(action elizago.Action) bool { return slices.ContainsFunc(action.Similes, matches) })
}

// trueName leaves a name that it does not know for the engine to report.
func (in Input) trueName(name string) string {
	if at := Find(in.Known, name); at >= 0 {
		return in.Known[at].Name
	}
	return name
}

// Is reports whether the call names the given action.
func (c Call) Is(action string) bool { return Key(c.Action) == action }

func callOf(action string) Call { return Call{Call: elizago.Call{Action: action}} }

// ReplyCall returns the call that says text.
func ReplyCall(text string) Call {
	args, _ := jsonx.Marshal(replyArgs{text}) // A string always encodes.
	return Call{Call: elizago.Call{Action: Reply, Args: args}}
}

// ReplyText returns what a call of REPLY says.
func ReplyText(call elizago.Call) string {
	var args replyArgs
	_ = json.Unmarshal(call.Args, &args) // Without a text it says nothing.
	return args.Text
}

type replyArgs struct {
	Text string `json:"text"`
}

func (c Call) isSilent() bool { return c.Is(Ignore) || c.Is(None) }

// withoutSilence drops IGNORE and NONE from a list that does something after all.
func withoutSilence(calls []Call) []Call {
	if busy := slices.DeleteFunc(slices.Clone(calls), Call.isSilent); len(busy) > 0 {
		return busy
	}
	return calls[:min(len(calls), 1)]
}

// Storable drops the values of a result that have no JSON form, such as a live
// client. They still reach the next action, but cannot be journalled or traced.
func Storable(result elizago.Result) elizago.Result {
	result.Values, result.Data = jsonx.Encodable(result.Values), jsonx.Encodable(result.Data)
	return result
}

// SameCall reports whether two calls have the same action and the same bytes as arguments.
func SameCall(a, b elizago.Call) bool { return a.Action == b.Action && bytes.Equal(a.Args, b.Args) }
