package anthropic

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/modelapi"
)

const (
	roleUser      = "user"
	roleAssistant = "assistant"
)

type messagesRequest struct {
	Model     string    `json:"model"`
	MaxTokens int       `json:"max_tokens"`
	Tools     []tool    `json:"tools,omitempty"`
	System    []block   `json:"system,omitempty"`
	Messages  []message `json:"messages"`
	Stop      []string  `json:"stop_sequences,omitempty"`
	Stream    bool      `json:"stream,omitempty"`
	Thinking  thinking  `json:"thinking,omitzero"`
	Output    output    `json:"output_config,omitzero"`
	sampling
}

type thinking struct {
	Type string `json:"type"`
}

type output struct {
	Effort string `json:"effort,omitempty"`
	Format format `json:"format,omitzero"`
}

type format struct {
	Type   string          `json:"type"`
	Schema json.RawMessage `json:"schema"`
}

type sampling struct {
	Temperature *float64 `json:"temperature,omitempty"`
	TopP        *float64 `json:"top_p,omitempty"`
	TopK        *int     `json:"top_k,omitempty"`
}

type tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Schema      json.RawMessage `json:"input_schema"`
	Cache       cacheControl    `json:"cache_control,omitzero"`
}

type message struct {
	Role    string  `json:"role"`
	Content []block `json:"content"`
}

// block is a piece of a message. Its Type says which fields apply.
type block struct {
	Type string `json:"type"`

	Text string `json:"text,omitempty"` // text

	Source *source `json:"source,omitempty"` // image

	ID    string          `json:"id,omitempty"` // tool_use
	Name  string          `json:"name,omitempty"`
	Input json.RawMessage `json:"input,omitempty"`

	ToolUseID string `json:"tool_use_id,omitempty"` // tool_result
	Result    string `json:"content,omitempty"`

	Thinking  *string `json:"thinking,omitempty"` // thinking, where it is required but often empty
	Signature string  `json:"signature,omitempty"`

	Data string `json:"data,omitempty"` // redacted_thinking

	Cache cacheControl `json:"cache_control,omitzero"`
}

type source struct {
	Type      string `json:"type"`
	MediaType string `json:"media_type,omitempty"`
	Data      []byte `json:"data,omitempty"`
	URL       string `json:"url,omitempty"`
}

func (m *model) newRequest(request elizago.ModelRequest, quirks quirk) *messagesRequest {
	body := &messagesRequest{
		Model:     m.name,
		MaxTokens: cmp.Or(request.Sampling.MaxTokens, m.maxTokens),
		Tools:     make([]tool, len(request.Tools)),
		Messages:  make([]message, 0, len(request.Messages)+1),
		// Blank text is refused everywhere: here, in System and in messages.
		Stop: slices.DeleteFunc(slices.Clone(request.Sampling.Stop), isBlank),
	}
	body.reason(m.effort, quirks)
	if !quirks.Has(noSampling) && body.Thinking.Type != "adaptive" {
		body.sampling = newSampling(request.Sampling)
	}
	if len(request.Schema) > 0 && len(request.Tools) == 0 && !quirks.Has(noFormat|notThisFormat) {
		if schema, strict := modelapi.DialectClaude.Answer(request.Schema); strict {
			body.Output.Format = format{Type: "json_schema", Schema: schema}
		}
	}
	if !isBlank(request.System) {
		body.System = []block{{Type: "text", Text: request.System}}
	}
	for i, t := range request.Tools {
		body.Tools[i] = tool{Name: t.Name, Description: t.Description, Schema: t.Schema}
	}
	for i, chat := range request.Messages {
		switch chat.Role {
		case elizago.ChatAssistant:
			if said := m.recall(request, i, quirks); said != nil {
				body.add(roleAssistant, said...)
				continue
			}
			body.addText(roleAssistant, chat.Text)
			for _, call := range chat.ToolCalls {
				input := json.RawMessage(call.Arguments)
				body.add(roleAssistant, block{Type: "tool_use", ID: callID(call.ID), Name: call.Name, Input: input})
			}
		case elizago.ChatTool:
			body.add(roleUser, block{Type: "tool_result", ToolUseID: callID(chat.ToolCallID), Result: chat.Text})
		default:
			body.addText(roleUser, chat.Text)
		}
	}
	body.addText(roleUser, request.Prompt)
	return body
}

func (r *messagesRequest) reason(effort string, quirks quirk) {
	if effort == "" {
		return
	}
	r.Thinking.Type = "disabled"
	if effort != "none" {
		r.Thinking.Type, r.Output.Effort = "adaptive", effort
	}
	if quirks.Has(noThinkingMode) {
		r.Thinking.Type = ""
	}
	if quirks.Has(noEffort) {
		r.Output.Effort = ""
	}
}

// newSampling fits settings that are shared between vendors to Claude, which takes
// a temperature of at most 1, and no top_p beside it.
func newSampling(s elizago.Sampling) sampling {
	if s.Temperature == nil {
		return sampling{TopP: s.TopP, TopK: s.TopK}
	}
	return sampling{Temperature: new(min(*s.Temperature, 1)), TopK: s.TopK}
}

// add joins blocks to the last message if it has the same role, since the results
// of parallel calls must share one.
func (r *messagesRequest) add(role string, blocks ...block) {
	if len(blocks) == 0 {
		return
	}
	if len(r.Messages) == 0 || r.Messages[len(r.Messages)-1].Role != role {
		r.Messages = append(r.Messages, message{Role: role})
	}
	last := &r.Messages[len(r.Messages)-1]
	last.Content = append(last.Content, blocks...)
}

func (r *messagesRequest) addText(role, text string) {
	if !isBlank(text) {
		r.add(role, block{Type: "text", Text: text})
	}
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

var forbiddenInID = regexp.MustCompile(`[^a-zA-Z0-9_-]`)

// callID makes the id of another vendor's call acceptable, after a fallback.
func callID(id string) string { return forbiddenInID.ReplaceAllLiteralString(id, "_") }

type cacheControl struct {
	Type string `json:"type"`
}

var breakpoint = cacheControl{Type: "ephemeral"}

// markCache ends a cached prefix wherever a later request will begin the same way.
// Writing to the cache costs extra, so nothing else is marked:
//
//   - after the tools and the system prompt, which every turn shares;
//   - before the last thing that the user said, because that ends with context
//     which the next turn's history will not have;
//   - after the last tool result, which the next round of this turn builds on.
func (r *messagesRequest) markCache() {
	if len(r.System) > 0 {
		r.System[0].Cache = breakpoint
	} else if len(r.Tools) > 0 {
		r.Tools[len(r.Tools)-1].Cache = breakpoint
	}

	last, passedUser := true, false
	for _, message := range slices.Backward(r.Messages) {
		for i := range slices.Backward(message.Content) {
			block := &message.Content[i]
			switch {
			case passedUser && !block.isThought():
				block.Cache = breakpoint
				return
			case last && block.Type == "tool_result":
				block.Cache = breakpoint
			case message.Role == roleUser && block.Type == "text":
				passedUser = true
			}
			last = false
		}
	}
}
