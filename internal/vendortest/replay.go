package vendortest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Checks on reasoning that comes back. They compare it with what a [Server] issued,
// so behind a guard they see only what is missing or malformed.

// original returns the answer that a message repeats, going by its calls and signatures.
func (r *Request) original(message Message) (answer, bool) {
	for _, a := range r.issued {
		for _, sent := range a.Parts {
			if slices.ContainsFunc(message.Parts, func(p Part) bool { return p.id == sent.id || p.signature != "" && p.signature == sent.signature }) {
				return a, true
			}
		}
	}
	return answer{}, false
}

// outline lists the thoughts and calls among the parts as they would come back.
func outline(parts []Part) []string {
	var lines []string
	for _, part := range parts {
		switch {
		case part.Redacted:
			lines = append(lines, part.signature+" ")
		case part.isThought():
			lines = append(lines, part.signature+" "+part.Thought)
		case part.Tool != "":
			lines = append(lines, part.id)
		}
	}
	return lines
}

// prefix is what comes before the nth message, less thoughts and cache marks.
func (r *Request) prefix(n int) string {
	var text strings.Builder
	for _, tool := range r.Body.Get("tools").Array() {
		fmt.Fprintln(&text, tool.Get("[name,description,input_schema].@ugly").Raw)
	}
	for _, message := range r.Messages[:n] {
		fmt.Fprintln(&text, message.Role, message.CallID, message.Text(), outline(message.calls()))
	}
	return text.String()
}

// signed wants every thought to carry the signature that it went out with.
func signed(message string) check {
	return func(r *Request) *Refusal {
		for _, m := range r.Messages {
			a, _ := r.original(m)
			for _, thought := range m.thoughts() {
				if thought.signature == "" || r.issued != nil && !slices.Contains(outline(a.Parts), outline([]Part{thought})[0]) {
					return refuse("messages", "%s", message)
				}
			}
		}
		return nil
	}
}

// whole wants a message with calls to come back with the parts that pick chooses, in their order.
func whole(message string, pick func(Message) []Part) check {
	return func(r *Request) *Refusal {
		for i, m := range r.Messages {
			a, ours := r.original(m)
			// Leaving out all its thoughts is Anthropic's remedy for a message whose prefix has changed.
			excused := bindsThinking(r) && len(m.thoughts()) == 0 && a.prefix != r.prefix(i)
			if ours && len(m.calls()) > 0 && !excused && !slices.Equal(outline(pick(m)), outline(pick(a.Message))) {
				return refuse("messages", "%s", message)
			}
		}
		return nil
	}
}

func everyPart(m Message) []Part { return m.Parts }

var bindsThinking = model(`^claude-((fable|mythos)-5-[1-9]|[a-z]+-5-[5-9]|[a-z]+-[6-9])`)

func samePrefix(r *Request) *Refusal {
	if r.Body.Get("thinking.block_binding.prefix_mismatch_behavior").Str == "drop_block" {
		return nil
	}
	for i, m := range r.Messages {
		if a, ours := r.original(m); ours && len(m.thoughts()) > 0 && a.prefix != r.prefix(i) {
			return refuse("", "messages.%d.content.0: Invalid `signature` in `thinking` block. The block is bound to a different conversation.", i)
		}
	}
	return nil
}

// signedCalls wants a signature on the first call of each step since the user last spoke.
func signedCalls(r *Request) *Refusal {
	for _, m := range slices.Backward(r.Messages) {
		if m.Role == "user" {
			break
		}
		if calls := m.calls(); len(calls) > 0 {
			if a, ours := r.original(m); calls[0].signature == "" || ours && calls[0].signature != a.calls()[0].signature {
				return refuse("", "Function call is missing a thought_signature in functionCall parts. Additional data, function call `default_api:%s`.", calls[0].Tool)
			}
		}
	}
	return nil
}

// reasoningContent wants the field on every assistant message of a request with tools.
// It may be empty where the reasoning is not known.
func reasoningContent(r *Request) *Refusal {
	if !hasTools(r) || r.Body.Get("thinking.type").Str == "disabled" {
		return nil
	}
	for i, m := range r.Messages {
		sent := r.Body.Get(fmt.Sprintf("messages.%d.reasoning_content", i))
		if a, ours := r.original(m); m.Role == "assistant" && (sent.Type != gjson.String || ours && sent.Str != a.reasoning()) {
			return refuse("", "The `reasoning_content` in the thinking mode must be passed back to the API.")
		}
	}
	return nil
}

// storedReasoning refuses a reasoning item that only names what the vendor did not store.
func storedReasoning(r *Request) *Refusal {
	for _, item := range r.Body.Get(`input.#(type=="reasoning")#`).Array() {
		if r.Body.Get("store").Type == gjson.False && item.Get("encrypted_content").Str == "" {
			return refuse("input", "Item with id '%s' not found. Items are not persisted when `store` is set to false.", item.Get("id").Str)
		}
	}
	return nil
}

func followedReasoning(r *Request) *Refusal {
	for _, m := range r.Messages {
		if m.Parts[len(m.Parts)-1].isThought() {
			return refuse("input", "Item of type 'reasoning' was provided without its required following item.")
		}
	}
	return nil
}
