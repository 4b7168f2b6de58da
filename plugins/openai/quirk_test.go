package openai

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/vendortest"
)

const (
	countReply  = `{"choices":[{"message":{"content":"Here: {\"n\":1} Enjoy!"}}]}`
	countSchema = `{"type":"object","properties":{"n":{"type":"integer"}},"required":["n"]}`
	countFormat = `{"type":"json_schema","json_schema":{"name":"answer","strict":true,"schema":
		{"type":"object","properties":{"n":{"type":"integer"}},"required":["n"],"additionalProperties":false}}}`
	noChatTools = "Function tools with reasoning_effort are not supported for m in /v1/chat/completions. Use /v1/responses or set reasoning_effort to 'none'."
)

func refusal(message string) http.HandlerFunc {
	quoted, _ := json.Marshal(message)
	return vendortest.Reply(http.StatusBadRequest, `{"error":{"message":`+string(quoted)+`}}`)
}

func TestRefusedFieldsAreAvoidedWithinOneCall(t *testing.T) {
	refusals := [][2]string{
		{"max_tokens", `{"error":{"message":"Use 'max_completion_tokens'.","param":"max_tokens","code":"unsupported_parameter"}}`},
		{"temperature", `{"error":{"message":"Only the default (1).","param":"temperature","code":"unsupported_value"}}`},
		{"stop", `{"error":{"message":"No.","param":"stop","code":"unsupported_parameter"}}`},
		{"seed", `[{"error":{"code":400,"message":"Unknown name \"seed\": Cannot find field."}}]`},
		{"top_k", `{"error":{"message":"Unrecognized request argument supplied: top_k"}}`},
		{"reasoning_effort", `{"error":{"message":"\"m\" does not support thinking"}}`},
		{"response_format", `{"error":"'response_format.type' must be 'json_schema' or 'text'"}`},
	}
	var replies []http.HandlerFunc
	for _, r := range refusals {
		replies = append(replies, vendortest.Reply(http.StatusBadRequest, r[1]))
	}
	models, server := serve(t, openAI(), vendortest.Settings{"OPENAI_REASONING_EFFORT": "low"}, append(replies, vendortest.JSON(countReply))...)
	for range 2 {
		vendortest.Equal(t, models.MustCall(elizago.ObjectSmall, elizago.ModelRequest{Prompt: "hi", Sampling: everySampling}).Text, `{"n":1}`)
		for _, r := range refusals {
			server.Last().WantField(t, r[0], "")
		}
		server.Last().WantField(t, "max_completion_tokens", "50")
	}
	vendortest.Equal(t, len(server.Requests()), len(refusals)+2)
	vendortest.Equal(t, len(models.Logged()), len(refusals))
}

func TestWhatDidNotHelpIsNotLearned(t *testing.T) {
	complaint := refusal("Unsupported parameter: 'seed'")
	models, server := serve(t, openAI(), nil, complaint, complaint, vendortest.JSON(helloReply))
	request := elizago.ModelRequest{Prompt: "hi", Sampling: everySampling}
	_, err := models.Call(elizago.TextSmall, request)
	vendortest.WantFault(t, err, elizago.FaultRefused, "seed")
	models.MustCall(elizago.TextSmall, request)
	server.Last().WantField(t, "seed", "7")
}

func TestValueOutOfRangeIsRefused(t *testing.T) {
	models, server := serve(t, openAI(), nil, refusal("Invalid 'temperature': above 2."))
	_, err := models.Call(elizago.TextSmall, elizago.ModelRequest{Prompt: "hi", Sampling: elizago.Sampling{Temperature: new(5.0)}})
	vendortest.WantFault(t, err, elizago.FaultRefused, "above 2")
	vendortest.Equal(t, len(server.Requests()), 1)
}

func TestTextThatWasShownIsNotRepeated(t *testing.T) {
	models, server := serve(t, openAI(), nil, vendortest.Events(chunk(`{"content":"he"}`), `{"error":{"code":400,"message":"unsupported: seed"}}`))
	_, err := models.Call(elizago.TextSmall, elizago.ModelRequest{Prompt: "hi", Sampling: everySampling, OnText: func(string) {}})
	vendortest.WantFault(t, err, elizago.FaultRefused, "seed")
	vendortest.Equal(t, len(server.Requests()), 1)
}

var withTools = elizago.ModelRequest{Prompt: "hi", Tools: []elizago.Tool{
	{Name: "LOOK", Description: "Looks", Schema: json.RawMessage(`{"type":"object","properties":{"at":{"type":"integer"}}}`)},
}}

func TestResponsesIsLearned(t *testing.T) {
	for _, complaint := range []http.HandlerFunc{
		refusal(noChatTools),
		vendortest.Reply(http.StatusNotFound, `{"error":{"message":"This model is only supported in v1/responses and not in v1/chat/completions."}}`),
	} {
		models, server := serveOpenAI(t, "m", complaint, vendortest.JSON(helloOutput))
		for range 2 {
			vendortest.Equal(t, models.MustCall(elizago.TextLarge, withTools).Text, "hello")
			vendortest.Equal(t, server.Last().URI, "/v1/responses")
		}
		vendortest.Equal(t, len(server.Requests()), 3)
	}
}

func TestGatewayWithoutResponses(t *testing.T) {
	models, server := serveAs(t, vendortest.OpenAI.Without("tools while reasoning"), openAI(), vendortest.Settings{"LARGE_MODEL": "gpt-5.6-sol"},
		http.NotFound, refusal(noChatTools), vendortest.JSON(helloReply))
	for range 2 {
		models.MustCall(elizago.TextLarge, withTools)
		server.Last().WantField(t, "reasoning_effort", `"none"`)
	}
	vendortest.Equal(t, len(server.Requests()), 4)
}

func TestDeepSeekUnderAnotherName(t *testing.T) {
	server := conform(t, vendortest.DeepSeek, openAI(), "house-model", "", "reasoning_content", "json_schema")
	vendortest.Equal(t, len(server.Refusals()), 2)
}

func TestLongDescriptionIsCut(t *testing.T) {
	models, server := serve(t, openAI(), nil,
		refusal("Invalid 'tools[0].function.description': string too long. Expected a string with maximum length 1024."), vendortest.JSON(helloReply))
	models.MustCall(elizago.TextLarge, elizago.ModelRequest{Prompt: "hi", Tools: []elizago.Tool{{Name: "A", Description: strings.Repeat("語", 1100)}}})
	server.Last().WantField(t, "tools", `[{"type":"function","function":{"name":"A","description":"`+strings.Repeat("語", 341)+`","parameters":{"type":"object","properties":{}}}}]`)
}

func TestFormOfTheAnswer(t *testing.T) {
	const grammar = `root ::= [0-9]`
	formed := elizago.ModelRequest{Prompt: "hi", Grammar: grammar, Schema: json.RawMessage(countSchema)}
	tooled := formed
	tooled.Tools = withTools.Tools
	tests := []struct {
		name, list   string
		request      elizago.ModelRequest
		replies      []http.HandlerFunc
		field, value string
	}{
		{"llama.cpp", llamaCppList, formed, nil, "grammar", `"` + grammar + `"`},
		{"vLLM", vLLMList, formed, nil, "structured_outputs", `{"grammar":"` + grammar + `"}`},
		{"another server", `{}`, formed, nil, "response_format", countFormat},
		{"with tools", llamaCppList, tooled, nil, "", ""},
		{"the schema of a list", `{}`, elizago.ModelRequest{Prompt: "hi", Schema: json.RawMessage(`{"type":"array"}`)}, nil, "", ""},
		{"a refused grammar", vLLMList, formed, []http.HandlerFunc{refusal("Invalid grammar specification.")}, "", ""},
		{"a refused format", `{}`, formed, []http.HandlerFunc{refusal("This response_format type is unavailable now")}, "", ""},
		{
			"a grammar that traps the model in a thought", llamaCppList, formed,
			[]http.HandlerFunc{vendortest.JSON(`{"choices":[{"message":{"content":"","reasoning_content":"7"}}]}`)}, "response_format", countFormat,
		},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			models, server := serveModel(t, openAI(), pages{"/v1/models": test.list}, test.replies...)
			vendortest.Equal(t, models.MustCall(elizago.TextLarge, test.request).Text, "hello")
			for _, field := range []string{"grammar", "structured_outputs", "response_format"} {
				server.Last().WantField(t, field, map[string]string{test.field: test.value}[field])
			}
		})
	}
}

func TestOneRefusedSchemaSparesTheOthers(t *testing.T) {
	models, server := serve(t, openAI(), nil, refusal("Invalid schema for response_format 'answer'."), vendortest.JSON(countReply))
	for _, format := range []string{"", countFormat} {
		models.MustCall(elizago.ObjectLarge, elizago.ModelRequest{Prompt: "Count.", Schema: json.RawMessage(countSchema)})
		server.Last().WantField(t, "response_format", format)
	}
	models.MustCall(elizago.ObjectLarge, hi)
	server.Last().WantField(t, "response_format", `{"type":"json_object"}`)
}
