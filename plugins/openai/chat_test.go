package openai

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/vendortest"
)

var everySampling = elizago.Sampling{
	MaxTokens: 50, Stop: []string{"END"}, Temperature: new(0.0), TopP: new(0.9), TopK: new(40), MinP: new(0.1),
	Seed: new(7), RepetitionPenalty: new(1.1), FrequencyPenalty: new(0.2), PresencePenalty: new(0.3),
}

func TestChat(t *testing.T) {
	models, server := serve(t, openAI(), vendortest.Settings{"OPENAI_LARGE_MODEL": "big"}, vendortest.JSON(`{
		"choices": [{"index": 0, "finish_reason": "tool_calls", "message": {"role": "assistant", "content": null, "refusal": null,
			"tool_calls": [{"id": "c2", "type": "function", "function": {"name": "LOOK", "arguments": "{\"at\":2}"}}]}}],
		"usage": {"prompt_tokens": 30, "completion_tokens": 5, "prompt_tokens_details": {"cached_tokens": 20}}}`))

	response := models.MustCall(elizago.TextLarge, elizago.ModelRequest{
		System: "Be brief.",
		Messages: []elizago.ChatMessage{
			{Role: elizago.ChatUser, Text: "Look."},
			{Role: elizago.ChatAssistant, ToolCalls: []elizago.ToolCall{{ID: "c1", Name: "LOOK", Arguments: `{"at":`}}},
			{Role: elizago.ChatTool, ToolCallID: "c1"},
		},
		Prompt:   "Again.",
		Tools:    []elizago.Tool{{Name: "LOOK", Description: "Looks", Schema: json.RawMessage(`{"type":"object"}`)}, {Name: "WAIT"}},
		Sampling: everySampling,
	})

	vendortest.Equal(t, server.Last().URI, "/v1/chat/completions")
	server.Last().Want(t, `{
		"model": "big",
		"messages": [
			{"role": "system", "content": "Be brief."},
			{"role": "user", "content": "Look."},
			{"role": "assistant", "content": null, "tool_calls": [{"id": "c1", "type": "function", "function": {"name": "LOOK", "arguments": "{}"}}]},
			{"role": "tool", "content": "", "tool_call_id": "c1"},
			{"role": "user", "content": "Again."}],
		"tools": [
			{"type": "function", "function": {"name": "LOOK", "description": "Looks", "parameters": {"type": "object", "properties": {}, "additionalProperties": true}}},
			{"type": "function", "function": {"name": "WAIT", "parameters": {"type": "object", "properties": {}}}}],
		"max_tokens": 50, "stop": ["END"], "temperature": 0, "top_p": 0.9, "top_k": 40, "min_p": 0.1, "seed": 7,
		"repetition_penalty": 1.1, "repeat_penalty": 1.1, "frequency_penalty": 0.2, "presence_penalty": 0.3}`)
	vendortest.Equal(t, response, elizago.ModelResponse{
		ToolCalls: []elizago.ToolCall{{ID: "c2", Name: "LOOK", Arguments: `{"at":2}`}},
		Usage:     elizago.Usage{Input: 30, CachedInput: 20, Output: 5},
	})
}

func TestVendorsGetOnlyTheFieldsTheyKnow(t *testing.T) {
	const common = `"model": "m", "messages": [{"role": "user", "content": "hi"}], "stop": ["END"], "temperature": 0, "top_p": 0.9`
	for want, v := range map[string]vendor{
		`"max_completion_tokens": 50, "seed": 7`: groq(),
		`"max_tokens": 50`:                       gemini(),
	} {
		models, server := serve(t, v, vendortest.Settings{"SMALL_MODEL": "m"}, vendortest.JSON(helloReply))
		models.MustCall(elizago.TextSmall, elizago.ModelRequest{Prompt: "hi", Sampling: everySampling})
		server.Last().Want(t, "{"+common+","+want+"}")
	}

	models, server := serveOpenAI(t, "gpt-5.4", vendortest.JSON(helloReply))
	models.MustCall(elizago.TextLarge, elizago.ModelRequest{Prompt: "hi", Sampling: everySampling})
	server.Last().Want(t, `{"model": "gpt-5.4", "messages": [{"role": "user", "content": "hi"}], "stop": ["END"], "temperature": 0, "top_p": 0.9,
		"max_completion_tokens": 50, "seed": 7, "frequency_penalty": 0.2, "presence_penalty": 0.3}`)
}

func TestObjectThatIsNotOne(t *testing.T) {
	models, _ := serve(t, openAI(), nil,
		vendortest.JSON(helloReply),
		vendortest.JSON(`{"choices":[{"message":{"content":"{\"n\":"},"finish_reason":"length"}]}`))
	_, err := models.Call(elizago.ObjectSmall, hi)
	vendortest.WantFault(t, err, elizago.FaultTemporary, "object")
	_, err = models.Call(elizago.ObjectSmall, hi)
	vendortest.WantFault(t, err, elizago.FaultRefused, "more tokens")
}

// BenchmarkChat leaves the network out, which would hide the client's own cost.
func BenchmarkChat(b *testing.B) {
	m := &chatModel{name: "m"}
	request := elizago.ModelRequest{System: strings.Repeat("You are <Ada>.\n", 270)}
	for range 20 {
		request.Messages = append(request.Messages, elizago.ChatMessage{Role: elizago.ChatUser, Text: strings.Repeat("word ", 40)})
	}
	b.ReportAllocs()
	for b.Loop() {
		var whole answer
		_, sendErr := json.Marshal(m.newRequest(call{ModelRequest: request}))
		_, readErr := whole.addEvent(nowhere, []byte(helloReply))
		if sendErr != nil || readErr != nil {
			b.Fatal(sendErr, readErr)
		}
	}
}
