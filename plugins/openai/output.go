package openai

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/modelapi"
)

// responsesReply is an answer of the Responses API.
type responsesReply struct {
	Failure    *json.RawMessage  `json:"error"`
	Status     string            `json:"status"`
	Output     []json.RawMessage `json:"output"`
	Incomplete struct {
		Reason string `json:"reason"`
	} `json:"incomplete_details"`
	Usage usage `json:"usage"`
}

// responsesEvent is one event of a stream, or a whole answer.
type responsesEvent struct {
	responsesReply
	Type     string          `json:"type"`
	Index    int             `json:"output_index"`
	Delta    content         `json:"delta"`
	Item     json.RawMessage `json:"item"`
	Response responsesReply  `json:"response"`
}

type outputItem struct {
	Type    string `json:"type"`
	Status  string `json:"status"`
	Phase   string `json:"phase"`
	Content []struct {
		Type, Text, Refusal string
	} `json:"content"`
	CallID    string    `json:"call_id"`
	Name      string    `json:"name"`
	Arguments arguments `json:"arguments"`
	Encrypted string    `json:"encrypted_content"`
}

// output gathers an answer of the Responses API.
type output struct {
	onText func(string)

	streamed strings.Builder
	// speaking is the index of the message that text last came from.
	speaking int
	items    []json.RawMessage
	reply    responsesReply
}

// respond makes one attempt through the Responses API.
func (m *chatModel) respond(ctx context.Context, c call) (elizago.ModelResponse, error) {
	request, out := m.newResponsesRequest(c), &output{onText: c.OnText}
	var err error
	if request.Stream {
		err = m.responses.Stream(ctx, request, func(data []byte) (bool, error) { return out.addEvent(m.responses, data) })
	} else {
		err = m.responses.Call(ctx, request, &out.reply)
	}
	if err != nil {
		return elizago.ModelResponse{Usage: out.reply.Usage.counts()}, err
	}
	response, kept, err := out.response()
	response.Opaque, response.Usage = m.keep(kept), out.reply.Usage.counts()
	return response, err
}

// addEvent takes one event of a stream, and reports whether it was the last.
func (o *output) addEvent(endpoint *modelapi.Endpoint, data []byte) (done bool, err error) {
	if string(data) == "[DONE]" {
		return true, nil
	}
	var e responsesEvent
	if err := endpoint.Decode(data, &e); err != nil {
		return false, err
	}
	switch e.Type {
	case "response.output_text.delta":
		o.say(e.Index, string(e.Delta))
	case "response.output_item.done":
		o.items = append(o.items, e.Item)
	case "response.completed", "response.incomplete", "response.failed":
		o.reply = e.Response
		if e.Response.Failure != nil {
			return false, endpoint.Fail(*e.Response.Failure)
		}
		o.reply.Status = cmp.Or(o.reply.Status, strings.TrimPrefix(e.Type, "response."))
		return true, nil
	case "error":
		return false, endpoint.Fail(data)
	case "":
		o.reply = e.responsesReply
	}
	return false, nil
}

// say adds text from the message at an index.
func (o *output) say(index int, text string) {
	if text == "" {
		return
	}
	if o.streamed.Len() > 0 && index != o.speaking {
		text = "\n\n" + text
	}
	o.speaking = index
	o.streamed.WriteString(text)
	if o.onText != nil {
		o.onText(text)
	}
}

func (o *output) response() (elizago.ModelResponse, state, error) {
	switch {
	case o.reply.Incomplete.Reason == "content_filter":
		return elizago.ModelResponse{}, state{}, modelapi.Declined(errFiltered)
	case o.reply.Status != "completed" && o.reply.Status != "incomplete":
		return elizago.ModelResponse{}, state{}, modelapi.Temporary(modelapi.ErrCutShort)
	}
	response := elizago.ModelResponse{Truncated: o.reply.Status == "incomplete"}
	if len(o.items) == 0 {
		o.items = o.reply.Output
	}

	var (
		kept       state
		refusal    string
		reasoning  []json.RawMessage // It goes back only with the item that it led to.
		replayable = true
		said       = o.streamed.Len() > 0
	)
	for i, data := range o.items {
		var item outputItem
		if err := json.Unmarshal(data, &item); err != nil {
			return elizago.ModelResponse{}, state{}, modelapi.Temporary(fmt.Errorf("read the model's output: %w", err))
		}
		switch item.Type {
		case "reasoning":
			reasoning, replayable = append(reasoning, data), replayable && item.Encrypted != ""
			continue
		case "function_call":
			if response.Truncated && (item.Status == "incomplete" || !json.Valid([]byte(item.Arguments))) {
				reasoning = nil
				continue
			}
			response.ToolCalls = append(response.ToolCalls, elizago.ToolCall{ID: item.CallID, Name: item.Name, Arguments: cmp.Or(string(item.Arguments), "{}")})
		case "message":
			kept.Phase = item.Phase
			for _, part := range item.Content {
				refusal += part.Refusal
				if !said && part.Type == "output_text" {
					o.say(i, part.Text)
				}
			}
		}
		kept.Items, reasoning = append(append(kept.Items, reasoning...), data), nil
	}

	response.Text = o.streamed.String()
	if response.Text == "" && len(response.ToolCalls) == 0 && refusal != "" {
		return elizago.ModelResponse{}, state{}, declinedWith(refusal)
	}
	if !replayable || len(response.ToolCalls) == 0 {
		kept.Items = nil
	}
	return response, kept, nil
}
