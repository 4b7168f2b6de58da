package elizago

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"
)

// ModelType names a job that a model does. Plugins may define their own.
type ModelType string

// ElizaOS's model types, with the fields of [ModelRequest] and [ModelResponse]
// that each one uses.
const (
	TextSmall        ModelType = "TEXT_SMALL"        // Prompt or Messages → Text, ToolCalls
	TextLarge        ModelType = "TEXT_LARGE"        // likewise
	TextEmbedding    ModelType = "TEXT_EMBEDDING"    // Inputs → Vectors
	ObjectSmall      ModelType = "OBJECT_SMALL"      // Prompt, Schema → Text, which holds JSON that fits Schema
	ObjectLarge      ModelType = "OBJECT_LARGE"      // likewise
	Image            ModelType = "IMAGE"             // Prompt → Media
	ImageDescription ModelType = "IMAGE_DESCRIPTION" // Media, Prompt → Text
	Transcription    ModelType = "TRANSCRIPTION"     // Media → Text
	TextToSpeech     ModelType = "TEXT_TO_SPEECH"    // Prompt → Media
)

// Model handles one type of model call. [Runtime.UseModel] chooses among the
// handlers and does the retrying, so Handler makes one attempt.
type Model struct {
	Type ModelType
	// Name is the vendor's name for the model. Stored vectors are keyed by it.
	Name string
	// Provider is the name by which a request asks for this handler. It
	// defaults to the plugin's name.
	Provider string
	// Priority orders the handlers of a type, highest first. It defaults to
	// the plugin's priority.
	Priority int
	// Chat says that Handler takes Messages and Tools. Without it, Handler is
	// only given a Prompt, and the agent plans in XML.
	Chat bool
	// Profile, if set, says what the agent should fit its prompts to. It is called
	// before every plan, so it should remember what a server has told it.
	Profile func(ctx context.Context) ModelProfile
	// Handler reports a vendor's refusal or outage as a [*ModelError]. Beside an
	// error it returns the Usage of whatever the vendor has served.
	Handler func(ctx context.Context, rt Runtime, request ModelRequest) (ModelResponse, error)
}

// ModelProfile describes a model. What is not known is zero.
type ModelProfile struct {
	// ContextLength is how many tokens it holds, prompt and answer together.
	ContextLength int `json:"contextLength,omitempty"`
	// Parameters is its size. A small model is offered and shown less.
	Parameters int64 `json:"parameters,omitempty"`
}

// PromptFit is what a prompt has to suit.
type PromptFit struct {
	// Bytes is the most that it may have, by PROMPT_TOKEN_BUDGET and the model's context.
	Bytes int `json:"bytes"`
	// Small says that the model uses whatever it is shown or offered.
	Small bool `json:"small,omitempty"`
}

// ModelRequest is the input of a model call. Its [ModelType] says which fields apply.
type ModelRequest struct {
	// Provider restricts the call to the handlers of that name.
	Provider string `json:"provider,omitempty"`

	System string `json:"system,omitempty"`
	// Prompt is one message from the user. It follows Messages, if both are set.
	Prompt   string        `json:"prompt,omitempty"`
	Messages []ChatMessage `json:"messages,omitempty"`
	Tools    []Tool        `json:"tools,omitempty"`
	// Schema is the JSON Schema of the object to generate. A text model's handler
	// holds the answer to it if its server can, and otherwise ignores it.
	Schema json.RawMessage `json:"schema,omitempty"`
	// Grammar is the form of the answer in GBNF, for a server that can hold a text
	// model to one. Others ignore it, so the prompt must describe the form too.
	// A request with both gets Grammar where it is supported, and else Schema.
	Grammar string `json:"grammar,omitempty"`
	// Inputs are the texts to embed.
	Inputs []string `json:"inputs,omitempty"`
	// Media is the image to describe, or the audio to transcribe.
	Media Media `json:"media,omitzero"`

	Sampling Sampling `json:"sampling,omitzero"`
	// Options holds what only some vendors or types take, such as an image's
	// "size" or a speaker's "voice".
	Options map[string]any `json:"options,omitempty"`

	// OnText, if set, asks for a stream. A handler that can stream calls it
	// with each piece of text, in order, and still returns the whole. No
	// call of it outlasts [Runtime.UseModel], even one that is cancelled.
	OnText func(piece string) `json:"-"`
}

// Sampling tunes text generation. What is left unset comes from the agent's
// settings, or else from the vendor.
type Sampling struct {
	MaxTokens         int      `json:"maxTokens,omitempty"`
	Stop              []string `json:"stop,omitempty"`
	Temperature       *float64 `json:"temperature,omitempty"`
	TopP              *float64 `json:"topP,omitempty"`
	TopK              *int     `json:"topK,omitempty"`
	MinP              *float64 `json:"minP,omitempty"`
	Seed              *int     `json:"seed,omitempty"`
	RepetitionPenalty *float64 `json:"repetitionPenalty,omitempty"`
	FrequencyPenalty  *float64 `json:"frequencyPenalty,omitempty"`
	PresencePenalty   *float64 `json:"presencePenalty,omitempty"`
}

// ModelResponse is the output of a model call.
type ModelResponse struct {
	Text      string     `json:"text,omitempty"`
	ToolCalls []ToolCall `json:"toolCalls,omitempty"`
	// Opaque is vendor data that must go back with this answer, such as signed
	// reasoning. The agent returns it in [ChatMessage.Opaque], and shows it to nobody.
	Opaque json.RawMessage `json:"opaque,omitempty"`
	// Vectors has one embedding for each input, in order.
	Vectors [][]float32 `json:"vectors,omitempty"`
	Media   []Media     `json:"media,omitempty"`
	// Truncated says that the model was cut off by its output limit.
	Truncated bool  `json:"truncated,omitempty"`
	Usage     Usage `json:"usage,omitzero"`
	// Model is the name under which Usage is counted, where that is not [Model.Name].
	Model string `json:"model,omitempty"`
}

// Usage counts tokens.
type Usage struct {
	// Input includes CachedInput, which was read from the vendor's cache, and CacheWrite, which was put there.
	Input       int `json:"input"`
	CachedInput int `json:"cachedInput,omitempty"`
	CacheWrite  int `json:"cacheWrite,omitempty"`
	// Output includes a model's reasoning.
	Output int `json:"output"`
	// Cost is what the vendor says that it has charged, in billionths of a US dollar. It counts only with HasCost.
	Cost    int64 `json:"cost,omitempty"`
	HasCost bool  `json:"hasCost,omitempty"`
}

// Plus returns the sum of two, for a handler that makes several requests.
func (u Usage) Plus(v Usage) Usage {
	return Usage{u.Input + v.Input, u.CachedInput + v.CachedInput, u.CacheWrite + v.CacheWrite, u.Output + v.Output, u.Cost + v.Cost, u.HasCost || v.HasCost}
}

// Media is an image or a sound, as bytes or as a link.
type Media struct {
	// Type is a media type, such as image/png.
	Type string `json:"type,omitempty"`
	Data []byte `json:"data,omitempty"`
	URL  string `json:"url,omitempty"`
}

// ChatMessage is one message of a conversation with a model.
type ChatMessage struct {
	Role ChatRole `json:"role"`
	Text string   `json:"text,omitempty"`
	// Note marks a [ChatUser] message of a provider's that nobody said, such as a date.
	Note bool `json:"note,omitempty"`
	// ToolCalls are those of a [ChatAssistant] message.
	ToolCalls []ToolCall `json:"toolCalls,omitempty"`
	// ToolCallID is the call that a [ChatTool] message answers.
	ToolCallID string `json:"toolCallId,omitempty"`
	// Opaque is the [ModelResponse.Opaque] of a [ChatAssistant] message. After a
	// fallback it may be another vendor's, which a handler must ignore.
	Opaque json.RawMessage `json:"opaque,omitempty"`
}

// ChatRole is the author of a [ChatMessage].
type ChatRole string

// The authors of chat messages.
const (
	ChatUser      ChatRole = "user"
	ChatAssistant ChatRole = "assistant"
	ChatTool      ChatRole = "tool"
)

// Tool is a function that a model may call.
type Tool struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Schema is the JSON Schema of its arguments.
	Schema json.RawMessage `json:"schema"`
}

// ToolCall is a model's request to run a [Tool].
type ToolCall struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Arguments is JSON as the model wrote it, so it may be broken.
	Arguments string `json:"arguments"`
	// Opaque is vendor data that must go back with the call, such as a signature.
	Opaque json.RawMessage `json:"opaque,omitempty"`
}

// ErrNoModel is returned, wrapped, by [Runtime.UseModel] when no plugin handles the type.
var ErrNoModel = errors.New("no model")

// ErrTokenLimit is returned, wrapped, by [Runtime.UseModel] once the agent has used its tokens for the day.
var ErrTokenLimit = errors.New("the daily token limit is reached")

// ModelError is a failed model call, with what can be done about it.
type ModelError struct {
	Fault ModelFault
	// Status is the vendor's HTTP status, if it answered.
	Status int
	// RetryAfter is how long the vendor asked us to wait.
	RetryAfter time.Duration
	Err        error
}

// ModelFault classifies a [ModelError].
type ModelFault string

// What went wrong, and so what the runtime does next.
const (
	FaultRefused       ModelFault = "refused"         // try the next provider
	FaultDeclined      ModelFault = "declined"        // likewise, but only this request's content is at fault
	FaultTemporary     ModelFault = "temporary"       // wait and retry, then try the next provider
	FaultPromptTooLong ModelFault = "prompt_too_long" // plan again with a shorter prompt
	FaultNoTools       ModelFault = "no_tools"        // plan again in XML
)

// Error names the HTTP status, if there is one, and the cause.
func (e *ModelError) Error() string {
	if e.Status == 0 {
		return fmt.Sprint(e.Err)
	}
	return fmt.Sprintf("%d %s: %v", e.Status, http.StatusText(e.Status), e.Err)
}

// Unwrap returns the cause.
func (e *ModelError) Unwrap() error { return e.Err }
