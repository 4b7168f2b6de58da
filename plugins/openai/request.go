package openai

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/modelapi"
)

type chatRequest struct {
	Model          string         `json:"model"`
	Tools          []tool         `json:"tools,omitempty"`
	Messages       []message      `json:"messages"`
	ResponseFormat responseFormat `json:"response_format,omitzero"`
	Modalities     []string       `json:"modalities,omitempty"`
	Audio          audioOptions   `json:"audio,omitzero"`
	Effort         string         `json:"reasoning_effort,omitempty"`
	Stream         bool           `json:"stream,omitempty"`
	StreamOptions  *streamOptions `json:"stream_options,omitempty"`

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

	Grammar         string           `json:"grammar,omitempty"`              // llama.cpp
	Template        *templateOptions `json:"chat_template_kwargs,omitempty"` // llama.cpp
	Structure       structure        `json:"structured_outputs,omitzero"`    // vLLM
	ReasoningFormat string           `json:"reasoning_format,omitempty"`     // Groq
}

type structure struct {
	Grammar string `json:"grammar"`
}

type audioOptions struct {
	Voice  string `json:"voice"`
	Format string `json:"format"`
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

type tool struct {
	Type     string   `json:"type"`
	Function function `json:"function"`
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
	ID           string           `json:"id"`
	Type         string           `json:"type"`
	Function     functionCall     `json:"function"`
	ExtraContent *json.RawMessage `json:"extra_content,omitempty"`
}

type functionCall struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

// maxCallID is the length of the longest id that OpenAI takes for a call.
const maxCallID = 40

// unsigned is Google's stand-in for the signature of a call that Gemini did not make.
const unsigned = `{"google":{"thought_signature":"skip_thought_signature_validator"}}`

func (m *chatModel) newRequest(c call) *chatRequest {
	r := &chatRequest{
		Model:      m.name,
		Tools:      make([]tool, len(c.Tools)),
		Messages:   make([]message, 0, len(c.Messages)+2),
		Modalities: c.modalities,
		Audio:      c.audio,
		Stream:     c.OnText != nil,
	}
	for i, t := range c.Tools {
		r.Tools[i] = tool{Type: "function", Function: c.declare(t)}
	}
	if c.System != "" {
		r.Messages = append(r.Messages, message{Role: "system", Content: c.System})
	}
	for _, chat := range c.Messages {
		r.Messages = append(r.Messages, m.newMessage(chat, c.quirks))
	}
	if c.image != "" {
		r.Messages = append(r.Messages, message{Role: "user", Content: []part{{Type: "text", Text: c.Prompt}, {Type: "image_url", Image: imageLink{c.image}}}})
	} else if c.Prompt != "" {
		r.Messages = append(r.Messages, message{Role: "user", Content: c.Prompt})
	}

	r.ResponseFormat.Type, r.ResponseFormat.JSONSchema = c.format(m.negotiator.Dialect)
	if grammar := c.grammar(); grammar != "" && c.software == llamaCpp {
		// Here a grammar holds from the first token, which leaves no room for a thought.
		r.Grammar, r.Template = grammar, &templateOptions{Thinking: false}
	} else {
		r.Structure.Grammar = grammar
	}
	if r.Stream && !c.quirks.Has(noStreamOptions) {
		r.StreamOptions = &streamOptions{IncludeUsage: true}
	}
	r.reason(m.effort, c.quirks)
	r.sample(c.Sampling, c.quirks)
	return r
}

// callID makes the id of another vendor's call acceptable, after a fallback.
func (m *chatModel) callID(id string) string {
	if m.negotiator.Dialect == modelapi.DialectOpenAI && len(id) > maxCallID {
		return fmt.Sprintf("%x", sha256.Sum256([]byte(id)))[:maxCallID]
	}
	return id
}

func (r *chatRequest) reason(effort string, quirks quirk) {
	switch {
	case quirks.Has(noEffort):
	case quirks.Has(noReasoningWithTools) && len(r.Tools) > 0:
		r.Effort = "none"
	default:
		r.Effort = effort
	}
	if quirks.Has(wantsParsedReasoning) && !quirks.Has(noReasoningFormat) {
		r.ReasoningFormat = "parsed"
	}
}

func (r *chatRequest) sample(s elizago.Sampling, quirks quirk) {
	if quirks.Has(wantsCompletionTokens) && !quirks.Has(noCompletionTokens) {
		r.MaxCompletionTokens = s.MaxTokens
	} else {
		r.MaxTokens = s.MaxTokens
	}
	if !quirks.Has(noTemperature) {
		r.Temperature, r.TopP = s.Temperature, s.TopP
	}
	if !quirks.Has(noPenalties) {
		r.FrequencyPenalty, r.PresencePenalty = s.FrequencyPenalty, s.PresencePenalty
	}
	if !quirks.Has(noSeed) {
		r.Seed = s.Seed
	}
	if !quirks.Has(noStop) {
		r.Stop = s.Stop
	}
	if !quirks.Has(noExtendedSampling) {
		r.TopK, r.MinP, r.RepetitionPenalty, r.RepeatPenalty = s.TopK, s.MinP, s.RepetitionPenalty, s.RepetitionPenalty
	}
}

func (m *chatModel) newMessage(chat elizago.ChatMessage, quirks quirk) message {
	kept := m.recall(chat, quirks)
	out := message{Role: string(chat.Role), Content: chat.Text, ToolCallID: m.callID(chat.ToolCallID), reasoning: kept.reasoning}
	if chat.Text == "" && len(chat.ToolCalls) > 0 {
		out.Content = nil
	}
	if quirks.Has(noReasoning) {
		out.ReasoningContent, out.Plain = "", ""
	} else if quirks.Has(wantsReasoning) && chat.Role == elizago.ChatAssistant {
		out.ReasoningContent = cmp.Or(out.ReasoningContent, " ") // The least that DeepSeek takes.
	}
	for i, call := range chat.ToolCalls {
		sent := toolCall{ID: m.callID(call.ID), Type: "function", Function: functionCall{Name: call.Name, Arguments: call.Arguments}}
		if len(kept.Signatures) == len(chat.ToolCalls) {
			sent.ExtraContent = kept.Signatures[i]
		}
		if i == 0 && sent.ExtraContent == nil && quirks.Has(wantsSignatures) {
			sent.ExtraContent = new(json.RawMessage(unsigned))
		}
		out.ToolCalls = append(out.ToolCalls, sent)
	}
	return out
}
