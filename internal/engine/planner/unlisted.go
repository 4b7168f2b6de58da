package planner

import (
	"encoding/json"
	"errors"

	"github.com/elizago/elizago"
)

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
