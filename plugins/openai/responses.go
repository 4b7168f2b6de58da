package openai

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/elizago/elizago"
)

// minOutputTokens is the lowest limit that the Responses API takes.
const minOutputTokens = 16

// responsesRequest has OpenAI store nothing, so each one carries the whole
// conversation, with the model's reasoning as it came: encrypted.
type responsesRequest struct {
	Model string          `json:"model"`
	Tools []responsesTool `json:"tools,omitempty"`
	// Input holds an inputItem, or the JSON of an item that the model made.
	Input   []any    `json:"input"`
	Store   bool     `json:"store"`
	Include []string `json:"include"`
	Stream  bool     `json:"stream,omitempty"`

	Reasoning struct {
		Effort string `json:"effort"`
	} `json:"reasoning,omitzero"`
	Text struct {
		Format textFormat `json:"format"`
	} `json:"text,omitzero"`
	MaxTokens   int      `json:"max_output_tokens,omitempty"`
	Temperature *float64 `json:"temperature,omitempty"`
	TopP        *float64 `json:"top_p,omitempty"`
}

type responsesTool struct {
	Type string `json:"type"`
	function
	// Strict must be said, or the API would make every property required.
	Strict bool `json:"strict"`
}

type textFormat struct {
	Type string `json:"type"`
	namedSchema
}

// inputItem is a message, a call or a call's result. Its Type says which fields apply.
type inputItem struct {
	Type string `json:"type"`

	Role    string `json:"role,omitempty"`    // message
	Content any    `json:"content,omitempty"` // a string or a list of parts
	Phase   string `json:"phase,omitempty"`

	CallID    string `json:"call_id,omitempty"` // function_call
	Name      string `json:"name,omitempty"`
	Arguments string `json:"arguments,omitempty"`

	Output *string `json:"output,omitempty"` // function_call_output, with CallID
}

type inputPart struct {
	Type   string `json:"type"`
	Text   string `json:"text,omitempty"`
	Image  string `json:"image_url,omitempty"`
	Detail string `json:"detail,omitempty"`
}

func (m *chatModel) newResponsesRequest(c call) *responsesRequest {
	r := &responsesRequest{Model: m.name, Include: []string{"reasoning.encrypted_content"}, Stream: c.OnText != nil}
	for _, t := range c.Tools {
		r.Tools = append(r.Tools, responsesTool{Type: "function", function: c.declare(t)})
	}
	if c.System != "" { // Not as instructions, where the word JSON would not count for json_object.
		r.say("system", c.System, "")
	}
	for _, chat := range c.Messages {
		r.add(chat, m.recall(chat, c.quirks))
	}
	if c.image != "" {
		r.say("user", []inputPart{{Type: "input_text", Text: c.Prompt}, {Type: "input_image", Image: c.image, Detail: "auto"}}, "")
	} else if c.Prompt != "" {
		r.say("user", c.Prompt, "")
	}

	r.Text.Format.Type, r.Text.Format.namedSchema = c.format(m.negotiator.Dialect)
	if !c.quirks.Has(noEffort) {
		r.Reasoning.Effort = m.effort
	}
	if !c.quirks.Has(noTemperature) {
		r.Temperature, r.TopP = c.Sampling.Temperature, c.Sampling.TopP
	}
	if c.Sampling.MaxTokens > 0 {
		r.MaxTokens = max(c.Sampling.MaxTokens, minOutputTokens)
	}
	return r
}

func (r *responsesRequest) say(role string, content any, phase string) {
	r.Input = append(r.Input, inputItem{Type: "message", Role: role, Content: content, Phase: phase})
}

func (r *responsesRequest) add(chat elizago.ChatMessage, kept state) {
	switch {
	case chat.Role == elizago.ChatTool:
		r.Input = append(r.Input, inputItem{Type: "function_call_output", CallID: chat.ToolCallID, Output: new(chat.Text)})
	case len(kept.Items) > 0 && makesCalls(kept.Items, chat.ToolCalls):
		for _, item := range kept.Items {
			r.Input = append(r.Input, item)
		}
	default:
		if chat.Text != "" {
			r.say(string(cmp.Or(chat.Role, elizago.ChatUser)), chat.Text, kept.Phase)
		}
		for _, call := range chat.ToolCalls {
			r.Input = append(r.Input, inputItem{Type: "function_call", CallID: call.ID, Name: call.Name, Arguments: call.Arguments})
		}
	}
}

// makesCalls reports whether the items' calls are those that the following results answer.
func makesCalls(items []json.RawMessage, calls []elizago.ToolCall) bool {
	var ids []string
	for _, data := range items {
		var item outputItem
		if json.Unmarshal(data, &item) == nil && item.Type == "function_call" {
			ids = append(ids, item.CallID)
		}
	}
	return slices.EqualFunc(ids, calls, func(id string, call elizago.ToolCall) bool { return id == call.ID })
}
