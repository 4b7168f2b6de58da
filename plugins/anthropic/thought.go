package anthropic

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"slices"

	"github.com/elizago/elizago"
)

// opaque is what this package keeps in [elizago.ModelResponse.Opaque].
//
// A model that thought around its tool calls wants the whole message back with
// the results, each block unchanged and in its place. Later turns do without.
type opaque struct {
	Vendor string  `json:"vendor"`
	Model  string  `json:"model"`
	Blocks []block `json:"blocks"`
	// Conversation stands for all that came before. The newer models sign their
	// thoughts for it, and refuse them once it has changed, as when other tools are offered.
	Conversation []byte `json:"conversation"`
}

func (b block) isThought() bool { return b.Type == "thinking" || b.Type == "redacted_thinking" }

func (m *model) keep(said []block, request elizago.ModelRequest) json.RawMessage {
	if !slices.ContainsFunc(said, block.isThought) {
		return nil
	}
	before := request.Messages
	if request.Prompt != "" {
		before = append(slices.Clip(before), elizago.ChatMessage{Role: elizago.ChatUser, Text: request.Prompt})
	}
	data, _ := json.Marshal(opaque{pluginName, m.name, said, fingerprint(request, before)}) // They were decoded from JSON.
	return data
}

// recall returns a request's message i as the model said it, or nil if that cannot be sent.
func (m *model) recall(request elizago.ModelRequest, i int, quirks quirk) []block {
	message := request.Messages[i]
	var kept opaque
	if len(message.Opaque) == 0 || json.Unmarshal(message.Opaque, &kept) != nil || kept.Vendor != pluginName || kept.Model != m.name {
		return nil
	}
	if quirks.Has(noThoughts) || quirks.Has(boundThoughts) && !bytes.Equal(kept.Conversation, fingerprint(request, request.Messages[:i])) {
		return nil
	}
	// Each call must be one that the following results answer.
	calls := slices.DeleteFunc(slices.Clone(kept.Blocks), func(b block) bool { return b.Type != "tool_use" })
	if !slices.EqualFunc(calls, message.ToolCalls, func(b block, call elizago.ToolCall) bool { return b.ID == call.ID }) {
		return nil
	}
	return kept.Blocks
}

func fingerprint(request elizago.ModelRequest, messages []elizago.ChatMessage) []byte {
	hash := sha256.New()
	// What cannot be encoded here cannot be sent either.
	_ = json.NewEncoder(hash).Encode(elizago.ModelRequest{System: request.System, Tools: request.Tools, Messages: messages})
	return hash.Sum(nil)
}
