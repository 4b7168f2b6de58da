package vendortest

import (
	"cmp"
	"encoding/json"
	"net/http"
)

func (r *Request) readMessages() {
	r.readTools("", "input_schema")
	if system := r.Body.Get("system"); system.Exists() {
		r.add("system", Part{Text: textOf(system)})
	}
	for _, message := range r.Body.Get("messages").Array() {
		role := message.Get("role").Str
		for _, block := range message.Get("content").Array() {
			switch block.Get("type").Str {
			case "thinking", "redacted_thinking":
				r.add(role, Part{Thought: block.Get("thinking").Str, signature: cmp.Or(block.Get("signature").Str, block.Get("data").Str)})
			case "tool_use":
				r.add(role, Part{Tool: block.Get("name").Str, Args: block.Get("input").Raw, id: block.Get("id").Str})
			case "tool_result":
				r.addResult(block.Get("tool_use_id").Str, block.Get("content"))
			default:
				r.add(role, Part{Text: cmp.Or(block.Str, block.Get("text").Str)})
			}
		}
	}
}

// contentBlock returns a part whole, and as the start and deltas of a stream.
func contentBlock(p Part) (whole, start object, deltas []object) {
	stream := func(kind, field, text string) {
		for _, piece := range pieces(text) {
			deltas = append(deltas, object{"type": kind, field: piece})
		}
	}
	switch {
	case p.Redacted:
		whole = object{"type": "redacted_thinking", "data": p.signature}
		start = whole
	case p.isThought():
		whole = object{"type": "thinking", "thinking": p.Thought, "signature": p.signature}
		start = object{"type": "thinking", "thinking": "", "signature": ""}
		stream("thinking_delta", "thinking", p.Thought)
		deltas = append(deltas, object{"type": "signature_delta", "signature": p.signature})
	case p.Tool != "":
		whole = object{"type": "tool_use", "id": p.id, "name": p.Tool, "input": json.RawMessage(p.Args)}
		start = object{"type": "tool_use", "id": p.id, "name": p.Tool, "input": object{}}
		stream("input_json_delta", "partial_json", p.Args)
	default:
		whole, start = object{"type": "text", "text": p.Text}, object{"type": "text", "text": ""}
		stream("text_delta", "text", p.Text)
	}
	return whole, start, deltas
}

func answerMessages(w http.ResponseWriter, r *Request, a answer) {
	stop := "end_turn"
	if len(a.calls()) > 0 {
		stop = "tool_use"
	}
	usage := object{"input_tokens": r.Tokens(), "output_tokens": 1}
	message := object{"id": "msg_" + a.id, "type": "message", "role": "assistant", "model": r.Model, "content": []object{}, "stop_reason": nil, "usage": usage}
	send := func(kind string, event object) {
		event["type"] = kind
		if r.Stream {
			writeEvent(w, kind, event)
		}
	}
	send("message_start", object{"message": message})
	send("ping", object{})
	content := []object{}
	for i, part := range a.Parts {
		whole, start, deltas := contentBlock(part)
		send("content_block_start", object{"index": i, "content_block": start})
		for _, delta := range deltas {
			send("content_block_delta", object{"index": i, "delta": delta})
		}
		send("content_block_stop", object{"index": i})
		content = append(content, whole)
	}
	send("message_delta", object{"delta": object{"stop_reason": stop}, "usage": object{"output_tokens": a.tokens()}})
	send("message_stop", object{})
	if !r.Stream {
		message["content"], message["stop_reason"], usage["output_tokens"] = content, stop, a.tokens()
		writeJSON(w, message)
	}
}
