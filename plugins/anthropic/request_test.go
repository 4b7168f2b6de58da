package anthropic

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/vendortest"
)

const cached = `"cache_control": {"type": "ephemeral"}`

func user(text string) elizago.ChatMessage {
	return elizago.ChatMessage{Role: elizago.ChatUser, Text: text}
}

func assistant(text string, calls ...elizago.ToolCall) elizago.ChatMessage {
	return elizago.ChatMessage{Role: elizago.ChatAssistant, Text: text, ToolCalls: calls}
}

func result(id, text string) elizago.ChatMessage {
	return elizago.ChatMessage{Role: elizago.ChatTool, ToolCallID: id, Text: text}
}

func TestSecondRoundOfATurn(t *testing.T) {
	claude, server := serve(t, vendortest.JSON(helloReply))
	claude.MustCall(elizago.TextLarge, elizago.ModelRequest{
		System: "Be brief.",
		Tools:  []elizago.Tool{{Name: "LOOK", Description: "Looks", Schema: json.RawMessage(`{"type":"object"}`)}},
		Messages: []elizago.ChatMessage{
			user("Hi."), assistant("Hello."), user("Look. It is noon."),
			assistant(" ", elizago.ToolCall{ID: "LOOK:0", Name: "LOOK", Arguments: `{"at":1}`}, elizago.ToolCall{ID: "b", Name: "LOOK", Arguments: `{"at":`}),
			result("LOOK:0", "a cat"), result("b", ""),
		},
		Sampling: elizago.Sampling{Stop: []string{"\n", "END"}, Temperature: new(1.5), TopP: new(0.9), TopK: new(40), Seed: new(7)},
	})
	server.Last().Want(t, `{
		"model": "claude-sonnet-4-6", "max_tokens": 8192, "stop_sequences": ["END"], "temperature": 1, "top_k": 40,
		"tools": [{"name": "LOOK", "description": "Looks", "input_schema": {"type": "object", "properties": {}}}],
		"system": [{"type": "text", "text": "Be brief.", `+cached+`}],
		"messages": [
			{"role": "user", "content": [{"type": "text", "text": "Hi."}]},
			{"role": "assistant", "content": [{"type": "text", "text": "Hello.", `+cached+`}]},
			{"role": "user", "content": [{"type": "text", "text": "Look. It is noon."}]},
			{"role": "assistant", "content": [
				{"type": "tool_use", "id": "LOOK_0", "name": "LOOK", "input": {"at": 1}},
				{"type": "tool_use", "id": "b", "name": "LOOK", "input": {}}]},
			{"role": "user", "content": [
				{"type": "tool_result", "tool_use_id": "LOOK_0", "content": "a cat"},
				{"type": "tool_result", "tool_use_id": "b", `+cached+`}]}]}`)
}

func TestTheLastWordsAreNeverCached(t *testing.T) {
	claude, server := serve(t, vendortest.JSON(helloReply))

	claude.MustCall(elizago.TextLarge, hi)
	server.Last().Want(t, `{"model": "claude-sonnet-4-6", "max_tokens": 8192, "messages": [{"role": "user", "content": [{"type": "text", "text": "hi"}]}]}`)

	claude.MustCall(elizago.TextLarge, elizago.ModelRequest{Tools: []elizago.Tool{{Name: "WAIT"}}, Messages: []elizago.ChatMessage{user("old")}, Prompt: "new"})
	server.Last().WantField(t, "tools", `[{"name": "WAIT", "input_schema": {"type": "object", "properties": {}}, `+cached+`}]`)
	server.Last().WantField(t, "messages", `[{"role": "user", "content": [{"type": "text", "text": "old", `+cached+`}, {"type": "text", "text": "new"}]}]`)
}

func TestObject(t *testing.T) {
	claude, server := serve(t, vendortest.JSON(`{"type":"message","content":[{"type":"text","text":"Here: [1,2]"}]}`))
	response := claude.MustCall(elizago.ObjectSmall, elizago.ModelRequest{Prompt: "Count.", Schema: json.RawMessage(`{"maxItems":2}`)})
	vendortest.Equal(t, response.Text, "[1,2]")
	if sent := string(server.Last().Body); !strings.Contains(sent, "maxItems") {
		t.Errorf("the schema was not sent: %s", sent)
	}
}

func TestImageDescription(t *testing.T) {
	const inline = `{"type": "base64", "media_type": "image/gif", "data": "R0lGODlh"}`
	claude, server := serve(t, vendortest.JSON(helloReply))
	tests := []struct {
		image  elizago.Media
		source string
	}{
		{elizago.Media{Data: []byte("GIF89a")}, inline},
		{elizago.Media{URL: "data:image/gif;base64,R0lGODlh"}, inline},
		{elizago.Media{URL: "https://example.com/a.png"}, `{"type": "url", "url": "https://example.com/a.png"}`},
	}
	for _, test := range tests {
		response := claude.MustCall(elizago.ImageDescription, elizago.ModelRequest{Prompt: "What?", Media: test.image})
		vendortest.Equal(t, response.Text, "hello")
		server.Last().WantField(t, "messages", `[{"role": "user", "content": [{"type": "image", "source": `+test.source+`}, {"type": "text", "text": "What?"}]}]`)
	}
}
