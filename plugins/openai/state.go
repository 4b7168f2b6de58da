package openai

import (
	"bytes"
	"cmp"
	"encoding/json"
	"strings"

	"github.com/elizago/elizago"
)

// state is what a server wants back with an answer, and is kept in [elizago.ModelResponse.Opaque].
type state struct {
	// Vendor and Model stop it from reaching another after a fallback.
	Vendor string `json:"vendor"`
	Model  string `json:"model"`

	reasoning
	// Signatures holds Gemini's extra_content for each call, in order.
	Signatures []*json.RawMessage `json:"signatures,omitempty"`

	// Items is the output of the Responses API, and Phase the label of its message.
	Items []json.RawMessage `json:"items,omitempty"`
	Phase string            `json:"phase,omitempty"`
}

// reasoning is the thought behind a message, under each name that servers give it.
type reasoning struct {
	ReasoningContent string            `json:"reasoning_content,omitempty"` // DeepSeek, llama.cpp, LM Studio
	Plain            string            `json:"reasoning,omitempty"`         // Groq, Ollama, vLLM
	Details          []json.RawMessage `json:"reasoning_details,omitempty"` // OpenRouter
}

func (m *chatModel) keep(s state) json.RawMessage {
	if s.ReasoningContent+s.Plain+s.Phase == "" && len(s.Details)+len(s.Signatures)+len(s.Items) == 0 {
		return nil
	}
	s.Vendor, s.Model = m.vendor, m.name
	data, _ := json.Marshal(s) // It was decoded from JSON.
	return data
}

func (m *chatModel) recall(message elizago.ChatMessage, quirks quirk) state {
	var s state
	if len(message.Opaque) == 0 || quirks.Has(noReplay) || json.Unmarshal(message.Opaque, &s) != nil || s.Vendor != m.vendor || s.Model != m.name {
		return state{}
	}
	return s
}

// thoughts gathers reasoning from the pieces of an answer.
type thoughts struct {
	content, plain strings.Builder
	details        []*detail
}

// detail is one of OpenRouter's reasoning_details. A stream cuts its text into
// pieces, and sends the signature in the last.
type detail struct {
	fields map[string]json.RawMessage
	text   []byte
}

func (t *thoughts) begun() bool { return t.content.Len()+t.plain.Len()+len(t.details) > 0 }

func (t *thoughts) add(d *delta, whole bool) {
	t.content.WriteString(string(d.ReasoningContent))
	t.plain.WriteString(string(d.Reasoning))
	for _, fields := range d.ReasoningDetails {
		piece := &detail{fields: fields}
		piece.text = []byte(piece.get(piece.textField()))
		if n := len(t.details); whole || n == 0 || !t.details[n-1].extend(piece) {
			t.details = append(t.details, piece)
		}
	}
}

func (d *detail) get(field string) (value string) {
	_ = json.Unmarshal(d.fields[field], &value) // What is absent, or no string, is empty.
	return value
}

var textFields = map[string]string{"reasoning.text": "text", "reasoning.summary": "summary"}

// textField is empty for a kind that arrives in one piece.
func (d *detail) textField() string { return textFields[d.get("type")] }

// extend adds a piece to the detail, unless it begins another.
func (d *detail) extend(piece *detail) bool {
	index, signature := piece.fields["index"], d.get("signature")
	if d.textField() == "" || d.textField() != piece.textField() ||
		index != nil && d.fields["index"] != nil && !bytes.Equal(index, d.fields["index"]) ||
		signature != "" && (len(piece.text) > 0 || cmp.Or(piece.get("signature"), signature) != signature) {
		return false
	}
	d.text = append(d.text, piece.text...)
	for name, value := range piece.fields {
		if d.get(name) == "" {
			d.fields[name] = value
		}
	}
	return true
}

// reasoning returns the fullest of the forms that came.
func (t *thoughts) reasoning() reasoning {
	r := reasoning{ReasoningContent: t.content.String()}
	for _, d := range t.details {
		if d.textField() == "text" && d.get("signature") == "" && d.get("format") == "anthropic-claude-v1" {
			continue // Claude refuses a thought that was cut off before it was signed.
		}
		if len(d.text) > 0 && d.textField() != "" {
			d.fields[d.textField()], _ = json.Marshal(string(d.text))
		}
		data, _ := json.Marshal(d.fields) // They were decoded from JSON.
		r.Details = append(r.Details, data)
	}
	if r.ReasoningContent == "" && len(t.details) == 0 {
		r.Plain = t.plain.String()
	}
	return r
}
