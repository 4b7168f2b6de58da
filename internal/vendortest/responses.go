package vendortest

import (
	"cmp"
	"maps"
	"net/http"

	"github.com/tidwall/gjson"
)

func (r *Request) readResponses() {
	r.readTools("", "parameters")
	if instructions := r.Body.Get("instructions").Str; instructions != "" {
		r.add("system", Part{Text: instructions})
	}
	for _, item := range r.Body.Get("input").Array() {
		switch kind := item.Get("type").Str; {
		case item.Type == gjson.String:
			r.add("user", Part{Text: item.Str})
		case kind == "reasoning":
			r.add("assistant", Part{Thought: textOf(item.Get("summary")), signature: cmp.Or(item.Get("encrypted_content").Str, item.Get("id").Str)})
		case kind == "function_call":
			r.add("assistant", Part{Tool: item.Get("name").Str, Args: item.Get("arguments").Str, id: item.Get("call_id").Str})
		case kind == "function_call_output":
			r.addResult(item.Get("call_id").Str, item.Get("output"))
		default:
			r.add(item.Get("role").Str, Part{Text: textOf(item.Get("content"))})
		}
	}
}

// outputItem returns a part as it is when it begins to stream, and when it is done.
func outputItem(p Part) (added, done object) {
	switch {
	case p.isThought():
		// The SDK warns that the content of an item just added may be incomplete.
		added = object{"type": "reasoning", "id": "rs_" + p.id, "summary": []object{}, "encrypted_content": p.signature[:len(p.signature)/2]}
		done = object{"encrypted_content": p.signature}
		if !p.Redacted {
			done["summary"] = []object{{"type": "summary_text", "text": p.Thought}}
		}
	case p.Tool != "":
		added = object{"type": "function_call", "id": "fc_" + p.id, "call_id": p.id, "name": p.Tool, "arguments": "", "status": "in_progress"}
		done = object{"arguments": p.Args, "status": "completed"}
	default:
		added = object{"type": "message", "id": "msg_" + p.id, "role": "assistant", "content": []object{}, "status": "in_progress"}
		done = object{"content": []object{outputText(p.Text)}, "status": "completed"}
	}
	whole := maps.Clone(added)
	maps.Copy(whole, done)
	return added, whole
}

func outputText(text string) object {
	return object{"type": "output_text", "text": text, "annotations": []object{}}
}

func answerResponses(w http.ResponseWriter, r *Request, a answer) {
	response := object{"id": "resp_" + a.id, "object": "response", "created_at": created, "model": r.Model, "status": "in_progress", "output": []object{}}
	sequence := 0
	send := func(kind string, fields ...object) {
		if !r.Stream {
			return
		}
		event := object{"type": "response." + kind, "sequence_number": sequence}
		for _, more := range fields {
			maps.Copy(event, more)
		}
		sequence++
		writeEvent(w, "response."+kind, event)
	}
	send("created", object{"response": response})
	output := []object{}
	for i, part := range a.Parts {
		added, done := outputItem(part)
		at := object{"output_index": i, "item_id": added["id"]}
		stream := func(kind, field, text string) {
			for _, piece := range pieces(text) {
				send(kind+".delta", at, object{"delta": piece})
			}
			send(kind+".done", at, object{field: text})
		}
		send("output_item.added", object{"output_index": i, "item": added})
		switch {
		case part.Redacted:
		case part.isThought():
			at["summary_index"] = 0
			send("reasoning_summary_part.added", at, object{"part": object{"type": "summary_text", "text": ""}})
			stream("reasoning_summary_text", "text", part.Thought)
		case part.Tool != "":
			stream("function_call_arguments", "arguments", part.Args)
		default:
			at["content_index"] = 0
			send("content_part.added", at, object{"part": outputText("")})
			stream("output_text", "text", part.Text)
			send("content_part.done", at, object{"part": outputText(part.Text)})
		}
		send("output_item.done", object{"output_index": i, "item": done})
		output = append(output, done)
	}
	response["status"], response["output"] = "completed", output
	response["usage"] = object{"input_tokens": r.Tokens(), "output_tokens": a.tokens(), "total_tokens": r.Tokens() + a.tokens()}
	send("completed", object{"response": response})
	if !r.Stream {
		writeJSON(w, response)
	}
}
