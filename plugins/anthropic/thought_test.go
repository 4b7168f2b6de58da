package anthropic

import (
	"encoding/json"
	"net/http"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/vendortest"
	"github.com/elizago/elizago/modelapi/modeltest"
)

func TestConversation(t *testing.T) {
	for model, effort := range map[string]string{"": "", "claude-haiku-4-5": "high", "claude-sonnet-5": "low", "claude-opus-5-6": ""} {
		t.Run(model+" "+effort, func(t *testing.T) {
			var server *vendortest.Server
			modeltest.Run(t, Plugin(), modeltest.Fake{
				Serve: func(model modeltest.Model) http.Handler {
					server = vendortest.NewServer(t, vendortest.Anthropic, vendortest.Thinking(model))
					return server.Handler
				},
				Settings: func(url string) map[string]string {
					return map[string]string{"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": "fake-secret", "ANTHROPIC_LARGE_MODEL": model, "ANTHROPIC_REASONING_EFFORT": effort}
				},
			})
			vendortest.Equal(t, server.Requests()[0].Body.Get("output_config.effort").Str == "low", effort == "low")
		})
	}
}

func refusal(message string) http.HandlerFunc {
	return vendortest.Reply(http.StatusBadRequest, `{"type":"error","error":{"type":"invalid_request_error","message":"`+message+`"}}`)
}

func TestBlocksGoBackAsTheyCame(t *testing.T) {
	const (
		callA, callB = `{"type":"tool_use","id":"a","name":"LOOK","input":{"at":1}}`, `{"type":"tool_use","id":"b","name":"LOOK","input":{}}`
		blocks       = `{"type":"thinking","thinking":"","signature":"one"},{"type":"text","text":"First. "},` + callA +
			`,{"type":"redacted_thinking","data":"xyz"},{"type":"text","text":"Then."},` + callB
	)
	claude, server := serve(t,
		vendortest.JSON(`{"type":"message","stop_reason":"tool_use","content":[`+blocks+`]}`),
		refusal("messages.1.content.0: Invalid `signature` in `thinking` block"),
		vendortest.JSON(`{"type":"message","content":[],"stop_reason":"end_turn"}`))
	first := claude.MustCall(elizago.TextLarge, hi)
	vendortest.Equal(t, first.Text, "First. \n\nThen.")
	said := assistant("Cleaned.", first.ToolCalls...)
	said.Opaque = first.Opaque
	messages := func(blocks string) string {
		return `[{"role":"user","content":[{"type":"text","text":"hi"}]}, {"role":"assistant","content":[` + blocks + `]},
			{"role":"user","content":[{"type":"tool_result","tool_use_id":"a"},{"type":"tool_result","tool_use_id":"b",` + cached + `}]}]`
	}

	last := claude.MustCall(elizago.TextLarge, elizago.ModelRequest{Messages: []elizago.ChatMessage{user("hi"), said, result("a", ""), result("b", "")}})

	server.Requests()[1].WantField(t, "messages", messages(blocks))
	server.Last().WantField(t, "messages", messages(`{"type":"text","text":"Cleaned."},`+callA+`,`+callB))
	vendortest.Equal(t, last, elizago.ModelResponse{}) // Having nothing to add is no failure.
}

func TestRefusedFieldsAreAvoidedWithinOneCall(t *testing.T) {
	server := vendortest.NewCanned(t, vendortest.Anthropic,
		refusal("adaptive thinking is not supported on this model"), refusal("temperature is deprecated for this model."),
		refusal("This model does not support the effort parameter."), refusal("output_config.format: Extra inputs are not permitted"),
		vendortest.JSON(helloReply))
	claude := vendortest.Load(t, Plugin(), vendortest.Settings{"ANTHROPIC_BASE_URL": server.URL, "ANTHROPIC_API_KEY": "k", "ANTHROPIC_REASONING_EFFORT": "low"})
	for range 2 {
		claude.MustCall(elizago.TextLarge, elizago.ModelRequest{
			Prompt: "hi", Sampling: elizago.Sampling{Temperature: new(0.5)}, Schema: json.RawMessage(`{"type":"object","properties":{"n":{"type":"integer"}}}`),
		})
		server.Last().Want(t, `{"model": "claude-sonnet-4-6", "max_tokens": 8192, "messages": [{"role": "user", "content": [{"type": "text", "text": "hi"}]}]}`)
	}
	server.Requests()[0].WantField(t, "thinking", `{"type": "adaptive"}`)
	server.Requests()[0].WantField(t, "output_config", `{"effort": "low", "format": {"type": "json_schema",
		"schema": {"type": "object", "properties": {"n": {"type": "integer"}}, "additionalProperties": false}}}`)
	vendortest.Equal(t, len(server.Requests()), 6)
	vendortest.Equal(t, len(claude.Logged()), 4)
}

func TestRenamedArgumentsAreRestored(t *testing.T) {
	claude, _ := serve(t, vendortest.JSON(`{"type":"message","content":[{"type":"tool_use","id":"a","name":"LISTS","input":{"filter_id_":[1]}}]}`))
	response := claude.MustCall(elizago.TextLarge, elizago.ModelRequest{Prompt: "hi", Tools: []elizago.Tool{
		{Name: "LISTS", Schema: json.RawMessage(`{"properties":{"filter[id]":{"type":"array"}}}`)},
	}})
	vendortest.Equal(t, response.ToolCalls[0].Arguments, `{"filter[id]":[1]}`)
}

func TestTheCharacterChoosesTheModel(t *testing.T) {
	for model, want := range map[string]string{"claude-opus-5": "claude-opus-5", "gpt-5.4": largeSetting.Default, "qwen3": largeSetting.Default} {
		claude := vendortest.LoadCharacter(t, Plugin(), map[string]any{"model": model}, vendortest.Settings{"ANTHROPIC_API_KEY": "k", "ANTHROPIC_CONTEXT_LENGTH": "9000"})
		vendortest.Equal(t, claude.Names()[elizago.TextLarge], want)
		vendortest.Equal(t, len(claude.Logged()) == 1, model != want)
		vendortest.Equal(t, claude.ContextLength(), 9000)
	}
}
