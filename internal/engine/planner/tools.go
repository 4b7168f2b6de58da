package planner

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/modeltext"
)

// Tools plans with a model's native tool calls. Its text is the reply.
type Tools struct{}

// Request lists the actions as tools.
func (Tools) Request(in Input) (elizago.ModelRequest, error) {
	var tools []elizago.Tool
	if !in.ReplyOnly {
		tools = toolsFor(in)
	}
	return chatRequest(in, "", tools), nil
}

// Parse reads the text as a reply, and the tool calls as the actions after it.
func (Tools) Parse(in Input, response elizago.ModelResponse) (Plan, error) {
	text, calls := strings.TrimSpace(response.Text), response.ToolCalls
	// Some characters' system prompts ask for another form.
	if _, isJSON := jsonAsXML(text); isJSON || in.isPlan(text) {
		plan, err := in.parsePlan(response)
		if len(calls) == 0 {
			return plan, err
		}
		text = ""
		if len(plan.Calls) > 0 && plan.Calls[0].Is(Reply) {
			text = ReplyText(plan.Calls[0].Call)
		}
	}
	return in.parseWords(text, response)
}

// parseWords reads an answer whose text is for the person, but for any calls in it.
func (in Input) parseWords(text string, response elizago.ModelResponse) (Plan, error) {
	text, written, err := modeltext.Calls(modeltext.WithoutAsides(text), in.toolNames())
	calls := response.ToolCalls
	if len(calls) == 0 {
		if err != nil {
			return Plan{}, err
		}
		for _, call := range written {
			calls = append(calls, elizago.ToolCall{Name: call.Name, Arguments: string(call.Arguments)})
		}
	}
	if response.Truncated && len(calls) > 0 {
		return Plan{}, errCutOff
	}

	plan := Plan{Answer: Answer{Opaque: response.Opaque}}
	text = in.withoutOwnName(text)
	switch text {
	case "", Reply:
		text = ""
	case Ignore, None:
		plan.Calls, text = []Call{callOf(text)}, ""
	default:
		plan.Calls = []Call{ReplyCall(text)}
	}
	for i, tool := range calls {
		args, err := modeltext.JSON(cmp.Or(strings.TrimSpace(tool.Arguments), "{}"))
		if tool.Arguments == "null" {
			args = json.RawMessage("{}")
		} else if err != nil {
			return Plan{}, fmt.Errorf("the arguments of %.64s: %w", tool.Name, err)
		}
		tool.ID, tool.Arguments = cmp.Or(tool.ID, callID(in.Round, i)), string(args)
		plan.Answer.ToolCalls = append(plan.Answer.ToolCalls, tool)
		if tool.Name == contextTool {
			plan.Providers, plan.Interim = append(plan.Providers, askedProviders(args)...), true
			continue
		}
		call := Call{elizago.Call{Action: in.trueName(actionName(tool.Name, in.Known)), Args: args}, tool}
		if in.Crowded && tool.Name == runTool.Name {
			call.Call, err = in.unwrap(args)
			if err != nil {
				return Plan{}, err
			}
		}
		if !call.Is(Reply) || text == "" {
			plan.Calls = append(plan.Calls, call)
		}
	}
	plan.Calls = withoutSilence(plan.Calls)
	return unlessEmpty(plan, response)
}

const (
	// contextTool is how the model asks for dynamic providers.
	contextTool = "GET_CONTEXT"
	// maxToolName is the shortest limit among the vendors.
	maxToolName     = 64
	examplesPerTool = 2
)

var (
	anyObject     = json.RawMessage(`{"type":"object","properties":{}}`)
	contextSchema = json.RawMessage(`{"type":"object","properties":{"providers":{"type":"array","items":{"type":"string"}}},"required":["providers"]}`)
)

func toolsFor(in Input) []elizago.Tool {
	var tools []elizago.Tool
	for _, action := range in.Actions {
		if action.Name == Reply {
			continue
		}
		tool := elizago.Tool{Name: toolName(action.Name), Description: describeAction(action), Schema: action.Schema}
		if len(tool.Schema) == 0 {
			tool.Schema = anyObject
		}
		tools = append(tools, tool)
	}
	if in.Crowded {
		tools = append(tools, runTool)
	}
	if len(in.MoreContext) > 0 {
		tools = append(tools, elizago.Tool{
			Name:        contextTool,
			Description: "Look something up before you answer. Name any of these providers:\n" + describeProviders(in.MoreContext),
			Schema:      contextSchema,
		})
	}
	return tools
}

// toolNames lists the names that a model may call, whether they are on offer or not.
func (in Input) toolNames() []string {
	names := []string{contextTool, runTool.Name, FindActions}
	for _, action := range in.Known {
		names = append(names, toolName(action.Name))
	}
	return names
}

// ListedSize is about how many bytes an action adds to a prompt.
func ListedSize(action elizago.Action) int {
	return len(action.Name) + len(describeAction(action)) + len(action.Schema)
}

// describeAction adds the requests that open an action's examples.
func describeAction(action elizago.Action) string {
	lines := []string{action.Description}
	for _, example := range action.Examples[:min(len(action.Examples), examplesPerTool)] {
		if len(example) > 0 && example[0].Content.Text != "" {
			lines = append(lines, "Example request: "+example[0].Content.Text)
		}
	}
	return strings.Join(lines, "\n")
}

// toolName maps an action's name to one that every vendor allows. The checksum
// keeps names apart that differ only in what was replaced or cut.
func toolName(action string) string {
	name := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '-' {
			return r
		}
		return '_'
	}, action)
	if name == "" || name[0] < 'A' {
		name = "_" + name
	}
	if name == action && len(name) <= maxToolName && name != contextTool && name != runTool.Name {
		return name
	}
	return fmt.Sprintf("%.*s_%08x", maxToolName-len("_00000000"), name, crc32.ChecksumIEEE([]byte(action)))
}

// actionName reverses toolName. Any other name stays as it is.
func actionName(tool string, actions []elizago.Action) string {
	for _, action := range actions {
		if toolName(action.Name) == tool {
			return action.Name
		}
	}
	return tool
}

// askedProviders takes a list or, as models also write, a text with commas.
func askedProviders(args json.RawMessage) []string {
	var asked struct{ Providers json.RawMessage }
	_ = json.Unmarshal(args, &asked) // Then it asked for nothing.
	return splitNames(string(asked.Providers))
}

func splitNames(list string) []string {
	var names []string
	for name := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == '\n' }) {
		if name := strings.Trim(name, " \t\r[]\"'`"); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// runTool calls an action that has no tool of its own. Tools open the prompt, so
// adding one for a message would cost the whole of a vendor's cache.
var runTool = elizago.Tool{
	Name:        "RUN_ACTION",
	Description: "Run an action that is not among your tools: one that the background or a search has described.",
	Schema: json.RawMessage(`{"type":"object","properties":{"name":{"type":"string"},` +
		`"arguments":{"type":"string","description":"a JSON object that fits the action's schema"}},"required":["name","arguments"]}`),
}

// unwrap reads the arguments of runTool. Its schema asks for JSON in a string, since
// some vendors hold a model to an object's declared properties. An object does too.
func (in Input) unwrap(args json.RawMessage) (elizago.Call, error) {
	var run struct {
		Name      string
		Arguments json.RawMessage
	}
	if json.Unmarshal(args, &run) != nil || run.Name == "" {
		return elizago.Call{}, errors.New(runTool.Name + " needs the name of an action")
	}
	if text := ""; json.Unmarshal(run.Arguments, &text) == nil {
		run.Arguments = json.RawMessage(text)
		if text != "" && !json.Valid(run.Arguments) {
			return elizago.Call{}, errors.New("the arguments for " + runTool.Name + " are not valid JSON")
		}
	}
	return elizago.Call{Action: in.trueName(run.Name), Args: run.Arguments}, nil
}
