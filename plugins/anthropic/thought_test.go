package anthropic

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/vendortest"
	"github.com/elizago/elizago/plugins/internal/modeltest"
)

func TestConversation(t *testing.T) {
	for model, effort := range map[string]string{"": "", "claude-haiku-4-5": "high", "claude-sonnet-5": "low", "claude-opus-5-6": ""} {
		for _, streamed := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s %s streamed=%v", model, effort, streamed), func(t *testing.T) {
				server := vendortest.NewServer(t, vendortest.Anthropic, modeltest.Looking)
				claude := modeltest.Load(t, models, modeltest.Settings{
					"ANTHROPIC_BASE_URL": server.URL, "ANTHROPIC_API_KEY": "k", "ANTHROPIC_LARGE_MODEL": model, "ANTHROPIC_REASONING_EFFORT": effort,
				})
				claude.Converse(t, streamed)
				modeltest.Equal(t, len(server.Requests()[0].Tools), len(modeltest.AwkwardTools))
				modeltest.Equal(t, server.Requests()[0].Body.Get("output_config.effort").Str == "low", effort == "low")
				modeltest.Equal(t, claude.Logged(), nil)
			})
		}
	}
}

func refusal(message string) http.HandlerFunc {
	return modeltest.Reply(http.StatusBadRequest, `{"type":"error","error":{"type":"invalid_request_error","message":"`+message+`"}}`)
}

func TestBlocksGoBackAsTheyCame(t *testing.T) {
	const (
		callA, callB = `{"type":"tool_use","id":"a","name":"LOOK","input":{"at":1}}`, `{"type":"tool_use","id":"b","name":"LOOK","input":{}}`
		blocks       = `{"type":"thinking","thinking":"","signature":"one"},{"type":"text","text":"First. "},` + callA +
			`,{"type":"redacted_thinking","data":"xyz"},{"type":"text","text":"Then."},` + callB
	)
	claude, server := serve(t,
		modeltest.JSON(`{"type":"message","stop_reason":"tool_use","content":[`+blocks+`]}`),
		refusal("messages.1.content.0: Invalid `signature` in `thinking` block"),
		modeltest.JSON(`{"type":"message","content":[],"stop_reason":"end_turn"}`))
	first := claude.MustCall(elizago.TextLarge, hi)
	modeltest.Equal(t, first.Text, "First. \n\nThen.")
	said := assistant("Cleaned.", first.ToolCalls...)
	said.Opaque = first.Opaque
	messages := func(blocks string) string {
		return `[{"role":"user","content":[{"type":"text","text":"hi"}]}, {"role":"assistant","content":[` + blocks + `]},
			{"role":"user","content":[{"type":"tool_result","tool_use_id":"a"},{"type":"tool_result","tool_use_id":"b",` + cached + `}]}]`
	}

	last := claude.MustCall(elizago.TextLarge, elizago.ModelRequest{Messages: []elizago.ChatMessage{user("hi"), said, result("a", ""), result("b", "")}})

	server.Requests()[1].WantField(t, "messages", messages(blocks))
	server.Last().WantField(t, "messages", messages(`{"type":"text","text":"Cleaned."},`+callA+`,`+callB))
	modeltest.Equal(t, last, elizago.ModelResponse{}) // Having nothing to add is no failure.
}

func TestRefusedFieldsAreAvoidedWithinOneCall(t *testing.T) {
	server := modeltest.NewVendor(t, vendortest.Anthropic,
		refusal("adaptive thinking is not supported on this model"), refusal("temperature is deprecated for this model."),
		refusal("This model does not support the effort parameter."), refusal("output_config.format: Extra inputs are not permitted"),
		modeltest.JSON(helloReply))
	claude := modeltest.Load(t, models, modeltest.Settings{"ANTHROPIC_BASE_URL": server.URL, "ANTHROPIC_API_KEY": "k", "ANTHROPIC_REASONING_EFFORT": "low"})
	for range 2 {
		claude.MustCall(elizago.TextLarge, elizago.ModelRequest{
			Prompt: "hi", Sampling: elizago.Sampling{Temperature: new(0.5)}, Schema: json.RawMessage(`{"type":"object","properties":{"n":{"type":"integer"}}}`),
		})
		server.Last().Want(t, `{"model": "claude-sonnet-4-6", "max_tokens": 8192, "messages": [{"role": "user", "content": [{"type": "text", "text": "hi"}]}]}`)
	}
	server.Requests()[0].WantField(t, "thinking", `{"type": "adaptive"}`)
	server.Requests()[0].WantField(t, "output_config", `{"effort": "low", "format": {"type": "json_schema",
		"schema": {"type": "object", "properties": {"n": {"type": "integer"}}, "additionalProperties": false}}}`)
	modeltest.Equal(t, len(server.Requests()), 6)
	modeltest.Equal(t, len(claude.Logged()), 4)
}

func TestRenamedArgumentsAreRestored(t *testing.T) {
	claude, _ := serve(t, modeltest.JSON(`{"type":"message","content":[{"type":"tool_use","id":"a","name":"LISTS","input":{"filter_id_":[1]}}]}`))
	response := claude.MustCall(elizago.TextLarge, elizago.ModelRequest{Prompt: "hi", Tools: modeltest.AwkwardTools})
	modeltest.Equal(t, response.ToolCalls[0].Arguments, `{"filter[id]":[1]}`)
}

func TestTheCharacterChoosesTheModel(t *testing.T) {
	for model, want := range map[string]string{"claude-opus-5": "claude-opus-5", "gpt-5.4": largeSetting.Default, "qwen3": largeSetting.Default} {
		claude := modeltest.LoadCharacter(t, models, map[string]any{"model": model}, modeltest.Settings{"ANTHROPIC_API_KEY": "k", "ANTHROPIC_CONTEXT_LENGTH": "9000"})
		modeltest.Equal(t, claude.Names()[elizago.TextLarge], want)
		modeltest.Equal(t, len(claude.Logged()) == 1, model != want)
		modeltest.Equal(t, claude.ContextLength(), 9000)
	}
}
