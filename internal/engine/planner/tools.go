package planner

import (
	"cmp"
	"encoding/json"
	"fmt"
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
