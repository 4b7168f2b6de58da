package openai

import (
	"encoding/json"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/internal/modelapi"
)

type chatRequest struct {
	Model          string           `json:"model"`
	Tools          []tool           `json:"tools,omitempty"`
	Messages       []message        `json:"messages"`
	ResponseFormat *responseFormat  `json:"response_format,omitempty"`
	Grammar        string           `json:"grammar,omitempty"` // llama.cpp
	Template       *templateOptions `json:"chat_template_kwargs,omitempty"`
	Modalities     []string         `json:"modalities,omitempty"`
	Stream         bool             `json:"stream,omitempty"`
	StreamOptions  *streamOptions   `json:"stream_options,omitempty"`

	MaxTokens           int      `json:"max_tokens,omitempty"`
	MaxCompletionTokens int      `json:"max_completion_tokens,omitempty"`
	Stop                []string `json:"stop,omitempty"`
	Temperature         *float64 `json:"temperature,omitempty"`
	TopP                *float64 `json:"top_p,omitempty"`
	Seed                *int     `json:"seed,omitempty"`
	FrequencyPenalty    *float64 `json:"frequency_penalty,omitempty"`
	PresencePenalty     *float64 `json:"presence_penalty,omitempty"`
	TopK                *int     `json:"top_k,omitempty"`
	MinP                *float64 `json:"min_p,omitempty"`
	RepetitionPenalty   *float64 `json:"repetition_penalty,omitempty"` // vLLM's name
	RepeatPenalty       *float64 `json:"repeat_penalty,omitempty"`     // llama.cpp's name
}

type templateOptions struct {
	Thinking bool `json:"enable_thinking"`
}

type streamOptions struct {
	IncludeUsage bool `json:"include_usage"`
}

type responseFormat struct {
	Type       string      `json:"type"`
	JSONSchema namedSchema `json:"json_schema,omitzero"`
}

type namedSchema struct {
	Name   string          `json:"name"`
	Schema json.RawMessage `json:"schema"`
}

type tool struct {
	Type     string   `json:"type"`
	Function function `json:"function"`
}

type function struct {
	Name        string          `json:"name"`
	Description string          `json:"description,omitempty"`
	Parameters  json.RawMessage `json:"parameters"`
}

type message struct {
	Role string `json:"role"`
	// Content is a string or a list of parts. A type with a MarshalJSON method
	// would have encoding/json scan every prompt a second time.
	Content    any        `json:"content"`
	ToolCalls  []toolCall `json:"tool_calls,omitempty"`
	ToolCallID string     `json:"tool_call_id,omitempty"`
	reasoning
}

type part struct {
	Type  string    `json:"type"`
	Text  string    `json:"text,omitempty"`
	Image imageLink `json:"image_url,omitzero"`
}

type imageLink struct {
	URL string `json:"url"`
}

type toolCall struct {
	ID           string          `json:"id"`
	Type         string          `json:"type"`
	Function     functionCall    `json:"function"`
	ExtraContent json.RawMessage `json:"extra_content,omitempty"`
}

type functionCall struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

// reasoning is the thought behind a message's tool calls, which DeepSeek and
// OpenRouter want back with the results.
type reasoning struct {
	ReasoningContent string            `json:"reasoning_content,omitempty"`
	ReasoningDetails []json.RawMessage `json:"reasoning_details,omitempty"`
}

// opaque is what this package keeps in [elizago.ToolCall.Opaque].
type opaque struct {
	// Vendor stops the data from reaching another one after a fallback.
	Vendor string `json:"vendor"`
	// ExtraContent holds Gemini's thought signature.
	ExtraContent json.RawMessage `json:"extra_content,omitempty"`
	reasoning
}

func (m *chatModel) newRequest(request elizago.ModelRequest) *chatRequest {
	messages := make([]message, 0, len(request.Messages)+2)
	if request.System != "" {
		messages = append(messages, message{Role: "system", Content: request.System})
	}
	for _, chat := range request.Messages {
		messages = append(messages, m.newMessage(chat))
	}
	if request.Prompt != "" {
		messages = append(messages, message{Role: "user", Content: request.Prompt})
	}
	tools := make([]tool, len(request.Tools))
	for i, t := range request.Tools {
		tools[i] = tool{Type: "function", Function: function{t.Name, t.Description, modelapi.ToolSchema(t)}}
	}
	sampling := request.Sampling
	return &chatRequest{
		Model:             m.name,
		Tools:             tools,
		Messages:          messages,
		MaxTokens:         sampling.MaxTokens,
		Stop:              sampling.Stop,
		Temperature:       sampling.Temperature,
		TopP:              sampling.TopP,
		Seed:              sampling.Seed,
		FrequencyPenalty:  sampling.FrequencyPenalty,
		PresencePenalty:   sampling.PresencePenalty,
		TopK:              sampling.TopK,
		MinP:              sampling.MinP,
		RepetitionPenalty: sampling.RepetitionPenalty,
		RepeatPenalty:     sampling.RepetitionPenalty,
	}
}

// formatFor returns nil for the schema of anything but an object, which is all
// that OpenAI's formats allow at the top.
func formatFor(schema json.RawMessage) *responseFormat {
	if len(schema) == 0 {
		return &responseFormat{Type: "json_object"}
	}
	var root struct{ Type string }
	if json.Unmarshal(schema, &root) != nil || root.Type != "object" {
		return nil
	}
	return &responseFormat{Type: "json_schema", JSONSchema: namedSchema{Name: "answer", Schema: schema}}
}

func (m *chatModel) newMessage(chat elizago.ChatMessage) message {
	result := message{Role: string(chat.Role), Content: chat.Text, ToolCallID: chat.ToolCallID}
	if chat.Text == "" && len(chat.ToolCalls) > 0 {
		result.Content = nil
	}
	for i, call := range chat.ToolCalls {
		var kept opaque
		if len(call.Opaque) > 0 && (json.Unmarshal(call.Opaque, &kept) != nil || kept.Vendor != m.vendor) {
			kept = opaque{}
		}
		if i == 0 {
			result.reasoning = kept.reasoning
		}
		result.ToolCalls = append(result.ToolCalls, toolCall{
			ID:           call.ID,
			Type:         "function",
			Function:     functionCall{Name: call.Name, Arguments: modelapi.Arguments(call)},
			ExtraContent: kept.ExtraContent,
		})
	}
	return result
}
