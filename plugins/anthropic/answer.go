package anthropic

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/modelapi"
)

// event is a whole message, or one event of a streamed one.
type event struct {
	Type string `json:"type"`

	Content    []content `json:"content"` // message
	StopReason string    `json:"stop_reason"`
	Usage      usage     `json:"usage"` // also message_delta

	Message struct { // message_start
		Usage usage `json:"usage"`
	} `json:"message"`

	Index int     `json:"index"`         // content_block_start, content_block_delta
	Block content `json:"content_block"` // content_block_start
	Delta content `json:"delta"`         // content_block_delta, message_delta
}

// content is a block of an answer, or an addition to one.
type content struct {
	Type        string          `json:"type"`
	Text        string          `json:"text"`
	ID          string          `json:"id"`
	Name        string          `json:"name"`
	Input       json.RawMessage `json:"input"`
	PartialJSON string          `json:"partial_json"`
	Thinking    string          `json:"thinking"`
	Signature   string          `json:"signature"`
	Data        string          `json:"data"`
	StopReason  string          `json:"stop_reason"`
}

type usage struct {
	Uncached   int `json:"input_tokens"`
	CacheRead  int `json:"cache_read_input_tokens"`
	CacheWrite int `json:"cache_creation_input_tokens"`
	Output     int `json:"output_tokens"`
}

// update takes running totals, any of which may be absent.
func (u *usage) update(later usage) {
	u.Uncached = cmp.Or(later.Uncached, u.Uncached)
	u.CacheRead = cmp.Or(later.CacheRead, u.CacheRead)
	u.CacheWrite = cmp.Or(later.CacheWrite, u.CacheWrite)
	u.Output = cmp.Or(later.Output, u.Output)
}

// answer gathers what a model says.
type answer struct {
	onText func(string)

	text       strings.Builder
	blocks     []*partialBlock
	usage      usage
	stopReason string
	complete   bool
}

type partialBlock struct {
	content
	index int
	// added is the streamed part of a text, a thought or a call's input.
	added []byte
}

// addEvent takes one event of a stream, and reports whether it was the last.
func (a *answer) addEvent(endpoint *modelapi.Endpoint, data []byte) (done bool, err error) {
	var e event
	if err := endpoint.Decode(data, &e); err != nil {
		return false, err
	}
	a.add(&e)
	return a.complete, nil
}

// add ignores the events that it does not know, as Anthropic asks of a client.
func (a *answer) add(e *event) {
	switch e.Type {
	case "message":
		for i, block := range e.Content {
			a.start(i, block)
		}
		a.usage, a.stopReason, a.complete = e.Usage, e.StopReason, true
	case "message_start":
		a.usage = e.Message.Usage
	case "content_block_start":
		a.start(e.Index, e.Block)
	case "content_block_delta":
		a.extend(e.Index, e.Delta)
	case "message_delta":
		a.usage.update(e.Usage)
		a.stopReason = cmp.Or(e.Delta.StopReason, a.stopReason)
	case "message_stop":
		a.complete = true
	}
}

func (a *answer) start(index int, block content) {
	if block.Type == "text" && a.text.Len() > 0 && len(a.blocks) > 0 && a.blocks[len(a.blocks)-1].Type != "text" {
		a.say("\n\n") // A thought or a call came between.
	}
	a.blocks = append(a.blocks, &partialBlock{content: block, index: index})
	a.say(block.Text)
}

func (a *answer) extend(index int, delta content) {
	a.say(delta.Text)
	for _, block := range slices.Backward(a.blocks) {
		if block.index == index {
			block.added = append(block.added, cmp.Or(delta.Text, delta.PartialJSON, delta.Thinking)...)
			block.Signature = cmp.Or(delta.Signature, block.Signature)
			return
		}
	}
}

func (a *answer) say(text string) {
	a.text.WriteString(text)
	if a.onText != nil && text != "" {
		a.onText(text)
	}
}

// used leaves out the output of a stream that broke off, as its count is still that of the start.
func (a *answer) used() elizago.Usage {
	used := elizago.Usage{Input: a.usage.Uncached + a.usage.CacheRead + a.usage.CacheWrite, CachedInput: a.usage.CacheRead, CacheWrite: a.usage.CacheWrite}
	if a.complete || a.stopReason != "" {
		used.Output = a.usage.Output
	}
	return used
}

func (a *answer) response() (elizago.ModelResponse, error) {
	if !a.complete {
		return elizago.ModelResponse{}, modelapi.Temporary(modelapi.ErrCutShort)
	}
	if a.stopReason == "refusal" {
		return elizago.ModelResponse{}, modelapi.Declined(errors.New("the model declined to answer"))
	}
	response := elizago.ModelResponse{
		Text:      a.text.String(),
		Truncated: a.stopReason == "max_tokens" || a.stopReason == "model_context_window_exceeded",
	}
	for i, block := range a.blocks {
		// A call that was cut off can look whole, with some of its arguments missing.
		cutOff := response.Truncated && i == len(a.blocks)-1
		if block.Type == "tool_use" && !cutOff {
			arguments := cmp.Or(string(block.added), string(block.Input), "{}")
			response.ToolCalls = append(response.ToolCalls, elizago.ToolCall{ID: block.ID, Name: block.Name, Arguments: arguments})
		}
	}
	return response, nil
}

// said returns the answer's blocks in their order, without a call that was cut off.
func (a *answer) said(calls []elizago.ToolCall) []block {
	var said []block
	for _, b := range a.blocks {
		switch text := b.Text + string(b.added); {
		case b.Type == "thinking":
			said = append(said, block{Type: b.Type, Thinking: new(b.Thinking + string(b.added)), Signature: b.Signature})
		case b.Type == "redacted_thinking":
			said = append(said, block{Type: b.Type, Data: b.Data})
		case b.Type == "text" && !isBlank(text):
			said = append(said, block{Type: b.Type, Text: text})
		case b.Type == "tool_use" && len(calls) > 0:
			input := json.RawMessage(calls[0].Arguments)
			if !json.Valid(input) || !bytes.HasPrefix(bytes.TrimSpace(input), []byte("{")) {
				input = json.RawMessage("{}")
			}
			said = append(said, block{Type: b.Type, ID: b.ID, Name: b.Name, Input: input})
			calls = calls[1:]
		}
	}
	for len(said) > 0 && said[len(said)-1].isThought() { // A message may not end with one.
		said = said[:len(said)-1]
	}
	return said
}
