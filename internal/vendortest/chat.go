package vendortest

import (
	"cmp"
	"net/http"
)

// dialect is how a vendor's Chat Completions differ from OpenAI's.
type dialect struct {
	// reasoning is the field for thoughts. Without one they are not sent.
	reasoning string
	// details adds OpenRouter's signed reasoning_details.
	details bool
	// signedCalls is Gemini's way: the first call has a signature, and streamed calls have no index.
	signedCalls bool
	// wholeCalls streams each call in one piece.
	wholeCalls bool
}

func (r *Request) readChat() {
	r.readTools("function.", "parameters")
	for _, raw := range r.Body.Get("messages").Array() {
		message := Message{Role: raw.Get("role").Str, CallID: raw.Get("tool_call_id").Str}
		if thought := raw.Get("reasoning_content").Str; thought != "" {
			message.Parts = append(message.Parts, Part{Thought: thought})
		}
		for _, detail := range raw.Get("reasoning_details").Array() {
			signature := cmp.Or(detail.Get("signature").Str, detail.Get("data").Str)
			message.Parts = append(message.Parts, Part{Thought: detail.Get("text").Str, signature: signature})
		}
		message.Parts = append(message.Parts, Part{Text: textOf(raw.Get("content"))})
		for _, call := range raw.Get("tool_calls").Array() {
			message.Parts = append(message.Parts, Part{
				Tool: call.Get("function.name").Str, Args: call.Get("function.arguments").Str,
				id: call.Get("id").Str, signature: call.Get("extra_content.google.thought_signature").Str,
			})
		}
		r.Messages = append(r.Messages, message)
	}
}

func answerChat(w http.ResponseWriter, r *Request, a answer) {
	d := r.vendor.dialect
	finish := "stop"
	if len(a.calls()) > 0 && (!d.signedCalls || !r.Stream) {
		finish = "tool_calls"
	}
	usage := object{"prompt_tokens": r.Tokens(), "completion_tokens": a.tokens(), "total_tokens": r.Tokens() + a.tokens()}
	envelope := func(kind string, choices ...object) object {
		return object{"id": "chatcmpl-" + a.id, "object": kind, "created": created, "model": r.Model, "choices": append([]object{}, choices...)}
	}
	if !r.Stream {
		body := envelope("chat.completion", object{"index": 0, "message": d.message(a), "finish_reason": finish})
		body["usage"] = usage
		writeJSON(w, body)
		return
	}
	const chunk = "chat.completion.chunk"
	for _, delta := range d.deltas(a) {
		writeEvent(w, "", envelope(chunk, object{"index": 0, "delta": delta, "finish_reason": nil}))
	}
	writeEvent(w, "", envelope(chunk, object{"index": 0, "delta": object{}, "finish_reason": finish}))
	if r.Body.Get("stream_options.include_usage").Bool() {
		last := envelope(chunk)
		last["usage"] = usage
		writeEvent(w, "", last)
	}
	_, _ = w.Write([]byte("data: [DONE]\n\n"))
}

func (d dialect) message(a answer) object {
	message := object{"role": "assistant", "content": orNull(a.Text())}
	var calls, details []object
	for i, call := range a.calls() {
		calls = append(calls, d.call(a, i, call.Args))
	}
	for i, thought := range a.thoughts() {
		details = append(details, detail(i, thought))
	}
	if calls != nil {
		message["tool_calls"] = calls
	}
	if d.reasoning != "" && details != nil {
		message[d.reasoning] = a.reasoning()
	}
	if d.details && details != nil {
		message["reasoning_details"] = details
	}
	return message
}

func (d dialect) call(a answer, i int, args string) object {
	part := a.calls()[i]
	call := object{"id": part.id, "type": "function", "function": object{"name": part.Tool, "arguments": args}}
	if d.signedCalls && i == 0 {
		call["extra_content"] = object{"google": object{"thought_signature": part.signature}}
	}
	return call
}

func detail(index int, thought Part) object {
	const format = "anthropic-claude-v1"
	if thought.Redacted {
		return object{"type": "reasoning.encrypted", "format": format, "index": index, "data": thought.signature}
	}
	return object{"type": "reasoning.text", "format": format, "index": index, "text": thought.Thought, "signature": thought.signature}
}

func (d dialect) deltas(a answer) []object {
	deltas := []object{{"role": "assistant", "content": ""}}
	for i, thought := range a.thoughts() {
		if d.reasoning != "" && !thought.Redacted {
			for _, piece := range pieces(thought.Thought) {
				delta := object{d.reasoning: piece}
				if d.details {
					delta["reasoning_details"] = []object{detail(i, Part{Thought: piece})}
				}
				deltas = append(deltas, delta)
			}
		}
		if d.details { // The signature comes last, with no text.
			thought.Thought = ""
			deltas = append(deltas, object{"reasoning_details": []object{detail(i, thought)}})
		}
	}
	for _, piece := range pieces(a.Text()) {
		deltas = append(deltas, object{"content": piece})
	}
	for i, part := range a.calls() {
		first, rest := "", pieces(part.Args)
		if d.wholeCalls {
			first, rest = part.Args, nil
		}
		call := d.call(a, i, first)
		if !d.signedCalls {
			call["index"] = i
		}
		deltas = append(deltas, object{"tool_calls": []object{call}})
		for _, piece := range rest {
			deltas = append(deltas, object{"tool_calls": []object{{"index": i, "function": object{"arguments": piece}}}})
		}
	}
	return deltas
}
