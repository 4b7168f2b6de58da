package openai

import (
	"net/http"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/vendortest"
)

// after is the request that follows a response.
func after(response elizago.ModelResponse) elizago.ModelRequest {
	messages := []elizago.ChatMessage{{Role: elizago.ChatAssistant, Text: response.Text, ToolCalls: response.ToolCalls, Opaque: response.Opaque}}
	for _, call := range response.ToolCalls {
		messages = append(messages, elizago.ChatMessage{Role: elizago.ChatTool, ToolCallID: call.ID})
	}
	return elizago.ModelRequest{Messages: messages}
}

const (
	lookCall   = `"id": "c1", "type": "function", "function": {"name": "LOOK", "arguments": "{}"}`
	lookResult = `{"role": "tool", "content": "", "tool_call_id": "c1"}`
)

func looked(extra, inCall string) string {
	return `{"role": "assistant", "content": null, ` + extra + `"tool_calls": [{` + inCall + lookCall + `}]}`
}

func TestThoughtsGoBackToTheirVendorOnly(t *testing.T) {
	signed, thought := looked("", `"extra_content": {"google": {"thought_signature": "abc"}},`), looked(`"reasoning": "hm",`, "")
	tests := []struct {
		name       string
		from, to   vendor
		said, want string
	}{
		{"Gemini", gemini(), gemini(), signed, signed},
		{"Groq", groq(), groq(), thought, thought},
		{"llama.cpp", openAI(), openAI(), looked(`"reasoning_content": "hm",`, ""), looked(`"reasoning_content": "hm",`, "")},
		{"away from Gemini", gemini(), groq(), signed, looked("", "")},
		{"to Gemini", groq(), gemini(), thought, looked("", `"extra_content":`+unsigned+",")},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			first, _ := serve(t, test.from, nil, vendortest.JSON(`{"choices": [{"message": `+test.said+`}]}`))
			second, server := serve(t, test.to, nil, vendortest.JSON(helloReply))
			second.MustCall(elizago.TextLarge, after(first.MustCall(elizago.TextLarge, hi)))
			server.Last().WantField(t, "messages", "["+test.want+","+lookResult+"]")
		})
	}
}

func TestAnotherVendorsLongCallID(t *testing.T) {
	models, _ := serveOpenAI(t, "gpt-5.4", vendortest.JSON(helloReply))
	call := elizago.ToolCall{ID: "chatcmpl-tool-0123456789abcdef0123456789abcdef", Name: "LOOK"}
	vendortest.Equal(t, models.MustCall(elizago.TextLarge, after(elizago.ModelResponse{ToolCalls: []elizago.ToolCall{call}})).Text, "hello")
}

func TestOnlyDeepSeekKeepsTheReasoningOfAReply(t *testing.T) {
	for model, want := range map[string]string{"deepseek-flash": `, "reasoning_content": "hm"`, "qwen3": ""} {
		models, server := serve(t, openAI(), vendortest.Settings{"LARGE_MODEL": model}, vendortest.JSON(`{"choices":[{"message":{"content":"Hi.","reasoning_content":"hm"}}]}`))
		reply := models.MustCall(elizago.TextLarge, hi)
		vendortest.Equal(t, reply.Opaque != nil, want != "")
		models.MustCall(elizago.TextLarge, after(reply))
		server.Last().WantField(t, "messages", `[{"role": "assistant", "content": "Hi."`+want+`}]`)
	}
}

func detailChunk(detail string) string {
	return chunk(`{"reasoning":"x","reasoning_details":[` + detail + `]}`)
}

var signedPieces = []string{
	detailChunk(`{"type":"reasoning.text","text":"Fir","signature":null,"index":0,"format":"anthropic-claude-v1"}`),
	detailChunk(`{"type":"reasoning.text","text":"st.","index":0}`),
	detailChunk(`{"type":"reasoning.text","signature":"one","index":0}`),
	detailChunk(`{"type":"reasoning.text","text":"Second.","signature":"","index":0}`),
	detailChunk(`{"type":"reasoning.text","text":"","signature":"two","index":0}`),
	detailChunk(`{"type":"reasoning.encrypted","data":"three"}`),
	callChunk(`{"index":0,` + lookCall + `}`),
	detailChunk(`{"type":"reasoning.text","text":"Cut o","format":"anthropic-claude-v1"}`),
	"[DONE]",
}

func TestSignedReasoningIsAssembled(t *testing.T) {
	models, server := serve(t, openRouter(), nil, vendortest.Events(signedPieces...),
		vendortest.Reply(http.StatusBadRequest, `{"error":{"message":"Provider returned error","metadata":{"raw":"Invalid signature in thinking block"}}}`),
		vendortest.JSON(helloReply))
	next := after(models.MustCall(elizago.TextLarge, elizago.ModelRequest{Prompt: "hi", OnText: func(piece string) { t.Errorf("%q was shown", piece) }}))
	whole := "[" + looked(`"reasoning_details": [
		{"type":"reasoning.text","text":"First.","signature":"one","index":0,"format":"anthropic-claude-v1"},
		{"type":"reasoning.text","text":"Second.","signature":"two","index":0},
		{"type":"reasoning.encrypted","data":"three"}],`, "") + "," + lookResult + "]"

	// When it is refused, that one request goes without.
	models.MustCall(elizago.TextLarge, next)
	server.Requests()[1].WantField(t, "messages", whole)
	server.Last().WantField(t, "messages", "["+looked("", "")+","+lookResult+"]")
	models.MustCall(elizago.TextLarge, next)
	server.Last().WantField(t, "messages", whole)
}
