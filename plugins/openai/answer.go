package openai

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/modelapi"
	"github.com/elizago/elizago/plugins/internal/lazy"
)

// answer gathers what a model says. A whole reply is a stream of one chunk.
type answer struct {
	onText func(string)

	text, refusal   strings.Builder
	thoughts        thoughts
	calls           []*partialCall
	signatures      []*json.RawMessage // of the calls in the response
	media           []elizago.Media
	usage           usage
	finishReason    string
	begun, complete bool
}

type partialCall struct {
	index        *int
	id, name     string
	arguments    []byte
	extraContent *json.RawMessage
}

// addEvent takes one event of a stream, and reports whether it was the last.
func (a *answer) addEvent(endpoint *modelapi.Endpoint, data []byte) (done bool, err error) {
	if string(data) == "[DONE]" {
		a.complete = a.begun
		return true, nil
	}
	var reply chatReply
	err = endpoint.Decode(data, &reply)
	a.add(&reply, err)
	return false, err
}

// add takes only the usage of a reply that is a failure.
func (a *answer) add(reply *chatReply, failure error) {
	a.usage = cmp.Or(reply.Usage, reply.Groq.Usage, a.usage)
	if failure != nil || len(reply.Choices) == 0 {
		return
	}
	choice := reply.Choices[0]
	a.begun = true
	a.finishReason = cmp.Or(choice.FinishReason, a.finishReason)
	whole := choice.Delta == nil && choice.Message != nil
	a.complete = a.complete || whole || a.finishReason != ""
	delta := cmp.Or(choice.Delta, choice.Message)
	if delta == nil {
		return
	}

	a.text.WriteString(string(delta.Content))
	if a.onText != nil && delta.Content != "" {
		a.onText(string(delta.Content))
	}
	a.refusal.WriteString(delta.Refusal)
	a.thoughts.add(delta, whole)
	if len(delta.Audio.Data) > 0 {
		a.media = append(a.media, elizago.Media{Data: delta.Audio.Data})
	}
	for _, part := range delta.Images {
		a.media = append(a.media, elizago.Media{URL: part.Image.URL})
	}
	for _, piece := range delta.ToolCalls {
		call := a.continuedBy(piece)
		if call == nil || whole {
			call = &partialCall{index: piece.Index}
			a.calls = append(a.calls, call)
		}
		call.id = cmp.Or(call.id, piece.ID)
		call.name = cmp.Or(call.name, piece.Function.Name)
		call.arguments = append(call.arguments, piece.Function.Arguments...)
		call.extraContent = cmp.Or(piece.ExtraContent, call.extraContent)
	}
}

// continuedBy returns the call that a piece belongs to, or nil if it begins one.
// Servers leave out the index, the id or both, or give every call the same index.
func (a *answer) continuedBy(piece callDelta) *partialCall {
	for _, call := range slices.Backward(a.calls) {
		if piece.Index != nil && call.index != nil && *piece.Index != *call.index {
			continue
		}
		if piece.Function.Name == "" && piece.Index != nil {
			return call
		}
		if piece.ID != "" && call.id != "" && piece.ID != call.id {
			continue
		}
		if piece.ID == "" && call.endsBefore(piece) {
			return nil
		}
		return call
	}
	return nil
}

// endsBefore tells the start of another call from a piece that only repeats the name.
func (c *partialCall) endsBefore(piece callDelta) bool {
	if piece.Function.Name == "" || c.name == "" {
		return false
	}
	return piece.Function.Name != c.name || (piece.Function.Arguments != "" && json.Valid(c.arguments))
}

var (
	// Gemini gives reasons of its own, alone or after the usual one.
	filtered    = lazy.Pattern(`(?i)^(content_filter|safety|prohibited_content|recitation|blocklist|spii)`)
	errFiltered = errors.New("the vendor's content filter withheld the answer")
)

func declinedWith(refusal string) error {
	return modelapi.Declined(fmt.Errorf("the model declined: %s", refusal))
}

func (a *answer) response() (elizago.ModelResponse, error) {
	switch {
	case !a.complete, a.finishReason == "error", a.finishReason == "insufficient_system_resource":
		return elizago.ModelResponse{}, modelapi.Temporary(modelapi.ErrCutShort)
	case a.text.Len() == 0 && len(a.calls) == 0 && a.refusal.Len() > 0:
		return elizago.ModelResponse{}, declinedWith(a.refusal.String())
	case filtered().MatchString(a.finishReason):
		return elizago.ModelResponse{}, modelapi.Declined(errFiltered)
	}
	return elizago.ModelResponse{
		Text:      a.text.String(),
		ToolCalls: a.toolCalls(),
		Media:     a.media,
		Truncated: a.finishReason == "length",
	}, nil
}

// toolCalls gives each call an id of its own, which its result will need.
func (a *answer) toolCalls() []elizago.ToolCall {
	var calls []elizago.ToolCall
	for i, partial := range a.calls {
		// Repaired or taken as empty, arguments that were cut off could pass for whole.
		cutOff := a.finishReason == "length" && i == len(a.calls)-1 && !json.Valid(partial.arguments)
		if cutOff || partial.name == "" {
			continue
		}
		call := elizago.ToolCall{ID: partial.id, Name: partial.name, Arguments: cmp.Or(string(partial.arguments), "{}")}
		if call.ID == "" || slices.ContainsFunc(calls, func(c elizago.ToolCall) bool { return c.ID == call.ID }) {
			call.ID = rand.Text()[:9] // Mistral's chat templates take no other length.
		}
		calls = append(calls, call)
		a.signatures = append(a.signatures, partial.extraContent)
	}
	return calls
}

// state returns what goes back with the response.
func (a *answer) state() state {
	s := state{reasoning: a.thoughts.reasoning()}
	if slices.ContainsFunc(a.signatures, func(signature *json.RawMessage) bool { return signature != nil }) {
		s.Signatures = a.signatures
	}
	return s
}

// chatReply is a whole completion, or one chunk of a streamed one.
type chatReply struct {
	Choices []struct {
		Message      *delta `json:"message"`
		Delta        *delta `json:"delta"`
		FinishReason string `json:"finish_reason"`
	} `json:"choices"`
	Usage usage `json:"usage"`
	Groq  struct {
		Usage usage `json:"usage"`
	} `json:"x_groq"`
}

type delta struct {
	Content   content     `json:"content"`
	Refusal   string      `json:"refusal"`
	ToolCalls []callDelta `json:"tool_calls"`
	Images    []part      `json:"images"`
	Audio     struct {
		Data []byte `json:"data"`
	} `json:"audio"`

	ReasoningContent content                      `json:"reasoning_content"`
	Reasoning        content                      `json:"reasoning"`
	ReasoningDetails []map[string]json.RawMessage `json:"reasoning_details"`
}

type callDelta struct {
	Index    *int   `json:"index"`
	ID       string `json:"id"`
	Function struct {
		Name      string    `json:"name"`
		Arguments arguments `json:"arguments"`
	} `json:"function"`
	ExtraContent *json.RawMessage `json:"extra_content"`
}

// content is text that arrives as a string, as null or as a list of parts, of
// which only the text counts. A lone object holds none.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte("{")) {
		return nil
	}
	if !bytes.HasPrefix(data, []byte("[")) {
		return json.Unmarshal(data, (*string)(c))
	}
	var parts []struct{ Type, Text string }
	if err := json.Unmarshal(data, &parts); err != nil {
		return err
	}
	var text strings.Builder
	for _, part := range parts {
		if part.Type == "text" || part.Type == "output_text" {
			text.WriteString(part.Text)
		}
	}
	*c = content(text.String())
	return nil
}

// arguments is JSON that should arrive inside a string, but may arrive bare.
type arguments string

func (a *arguments) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(a)) != nil {
		*a = arguments(data)
	}
	return nil
}
