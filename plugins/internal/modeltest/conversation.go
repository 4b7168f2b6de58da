package modeltest

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/vendortest"
)

// AwkwardTools have valid schemas that one vendor or another refuses.
var AwkwardTools = []elizago.Tool{
	{Name: "LOOK", Description: "Looks", Schema: json.RawMessage(`{"type":"object","properties":{"at":{"type":"integer"}}}`)},
	{Name: "UNDECLARED"},
	{Name: "BARE", Schema: json.RawMessage(`{"type":"object","required":["a"]}`)},
	{Name: "EITHER", Schema: json.RawMessage(`{"oneOf":[{"properties":{"a":{"const":1}}},{"allOf":[{"properties":{"b":true}}]}],"not":{"required":["c"]}}`)},
	{Name: "PATTERNS", Schema: json.RawMessage(`{"type":["object","null"],"properties":{"a":{"pattern":"^\\p{L}+$"},"b":{"pattern":"(?<x>\\d)(?!a)"},"c":{"pattern":"c"}}}`)},
	{Name: "LISTS", Schema: json.RawMessage(`{"properties":{"filter[id]":{"type":"array"},"b":{"type":"array","items":[{"type":["array","null"]},false]}}}`)},
	{Name: "TREE", Schema: json.RawMessage(`{"$ref":"#/$defs/a","$defs":{"a":{"type":"object","properties":{"next":{"$ref":"#/$defs/a","title":"Next"},"gone":{"$ref":"#/$defs/b"}}}}}`)},
}

// Looking is a model that thinks around its tool calls. It calls LOOK twice in each of
// two rounds, and then says what it saw. Without tools, it counts in JSON.
func Looking(r *vendortest.Request) []vendortest.Part {
	if len(r.Tools) == 0 {
		return []vendortest.Part{{Text: `{"n":2}`}}
	}
	if strings.Count(r.Prompt(), "tool: ") >= 4 {
		return []vendortest.Part{{Thought: "Secretly, that will do."}, {Text: "I see two cats."}}
	}
	return []vendortest.Part{
		{Thought: "Secretly, I should look."}, {Text: "One moment."}, {Tool: "LOOK", Args: `{"at":1}`},
		{Thought: "Secretly sealed.", Redacted: true}, {Thought: "Secretly, once more."}, {Tool: "LOOK", Args: `{"at":2}`},
	}
}

// Converse holds a conversation with a [Looking] model as the agent would: a turn with
// two rounds of calls, in which the tools change, a later turn, and requests for objects.
func (m *Models) Converse(t testing.TB, streamed bool) {
	t.Helper()
	request := elizago.ModelRequest{
		System: "Be brief.",
		Tools:  AwkwardTools,
		Messages: []elizago.ChatMessage{
			{Role: elizago.ChatUser, Text: "Hi."},
			{Role: elizago.ChatAssistant, Text: "Said by an action."},
			{Role: elizago.ChatUser, Text: "Hello?"},
			{Role: elizago.ChatAssistant, Text: "Said by another vendor.", Opaque: json.RawMessage(`{"vendor":"other","reasoning":"x","blocks":[{}],"items":[{}]}`)},
			{Role: elizago.ChatUser, Text: "Look."},
		},
		Sampling: elizago.Sampling{MaxTokens: 500},
	}
	ask := func(wantText string, wantCalls ...string) elizago.ChatMessage {
		t.Helper()
		var pieces strings.Builder
		if streamed {
			request.OnText = func(piece string) { pieces.WriteString(piece) }
		}
		response := m.MustCall(elizago.TextLarge, request)
		Equal(t, response.Text, wantText)
		if streamed {
			Equal(t, pieces.String(), wantText)
		}
		said := elizago.ChatMessage{Role: elizago.ChatAssistant, Text: response.Text, ToolCalls: response.ToolCalls, Opaque: response.Opaque}
		request.Messages = append(request.Messages, said)
		var calls []string
		for _, call := range response.ToolCalls {
			calls = append(calls, call.Name+call.Arguments)
			request.Messages = append(request.Messages, elizago.ChatMessage{Role: elizago.ChatTool, ToolCallID: call.ID, Text: "a cat"})
		}
		Equal(t, calls, wantCalls)
		return said
	}

	ask("One moment.", `LOOK{"at":1}`, `LOOK{"at":2}`)
	request.Tools = request.Tools[:2]
	ask("One moment.", `LOOK{"at":1}`, `LOOK{"at":2}`)
	reply := ask("I see two cats.")

	request.Messages = append(request.Messages[:5], reply, elizago.ChatMessage{Role: elizago.ChatUser, Text: "Again."})
	ask("One moment.", `LOOK{"at":1}`, `LOOK{"at":2}`)

	for _, schema := range []string{``, `{"type":"object","properties":{"n":{"type":"integer","minimum":1}},"required":["n"]}`, string(AwkwardTools[0].Schema)} {
		Equal(t, m.MustCall(elizago.ObjectLarge, elizago.ModelRequest{Prompt: "Count.", Schema: json.RawMessage(schema)}).Text, `{"n":2}`)
	}
}
