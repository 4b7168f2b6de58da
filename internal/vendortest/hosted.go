package vendortest

import (
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Vendors that host models behind an API like OpenAI's.

const (
	openRouterSDK = "npm @openrouter/sdk 1.3.19, esm/"
	groqSDK       = "npm groq-sdk 1.6.0, src/"
	groqSource    = groqSDK + "resources/chat/completions.ts"
	geminiSDK     = "npm @google/genai 2.32.0, dist/genai.d.ts"
	deepSeekDocs  = "https://api-docs.deepseek.com/guides/thinking_mode"
)

// OpenRouter passes tools on as they are, so a model's maker refuses what it would refuse directly.
var OpenRouter = Vendor{
	Name: "OpenRouter", Path: "/api/v1", Model: "anthropic/claude-sonnet-4.6", Context: 200_000,
	apis: []API{Chat, Embeddings}, dialect: dialect{reasoning: "reasoning", details: true},
	errorBody: func(r *Refusal) any { return object{"error": object{"code": r.Status, "message": r.Message}} },
	describe: func(s *Server, mux *http.ServeMux) {
		listModels(object{"context_length": s.vendor.Context})(s, mux)
	},
	rules: []rule{
		{name: "key", source: openRouterSDK + "lib/security.js", status: 401, check: keyIn("No auth credentials found", "Authorization")},
		{name: "required fields", source: openRouterSDK + "models/chatrequest.d.ts", on: chat, check: required("messages")},
		{name: "sampling", source: openRouterSDK + "models/chatrequest.d.ts", on: chat, check: sampling},
		{name: "the maker's schemas", source: github + "cecli-dev/cecli/issues/281", on: chat, check: all(
			when(model("^openai/"), Vendor{rules: openAISchemas}.judge),
			when(model("^anthropic/"), all(atRoot(notAnObject), atRoot(keywords("oneOf", "anyOf", "allOf")), anywhere(invalid), atRoot(propertyNames))),
			when(model("^google/"), anywhere(missingItems)))},
		{name: "tool results", source: github + "FoundationAgents/OpenManus/issues/744", on: chat, check: chatResults},
		{name: "signed reasoning", source: "npm @openrouter/ai-sdk-provider 3.1.0, dist/index.js", on: chat, check: when(
			func(r *Request) bool { return r.Body.Get("messages.#.reasoning_details|@flatten|#").Int() > 0 }, signed("Invalid `signature` in `thinking` block"))},
		{name: "whole reasoning", source: "https://openrouter.ai/docs/use-cases/reasoning-tokens", on: chat, check: whole(
			"The reasoning blocks must match those that the model generated.", Message.thoughts)},
		{name: "context length", source: openRouterSDK + "models/model.d.ts", on: chat, check: fits(
			"This endpoint's maximum context length is %[2]d tokens. However, you requested about %[1]d tokens.")},
	},
}

// Groq refuses any field that it does not know.
var Groq = Vendor{
	Name: "Groq", Path: "/openai/v1", Model: "openai/gpt-oss-120b", Context: 131_072,
	apis: chat, errorBody: openAIError, dialect: dialect{reasoning: "reasoning", wholeCalls: true},
	describe: func(s *Server, mux *http.ServeMux) {
		listModels(object{"owned_by": "Groq", "context_window": s.vendor.Context})(s, mux)
	},
	rules: []rule{
		{name: "key", source: groqSDK + "client.ts", status: 401, code: "invalid_api_key", check: keyIn("Invalid API Key", "Authorization")},
		{name: "required fields", source: groqSource, on: chat, check: required("model messages")},
		{name: "unknown field", source: groqSource + ", and " + github + "fanenr/chatbot/issues/21", on: chat, check: onlyFields(groqUnsupported, `messages model
			citation_options compound_custom disable_tool_validation documents exclude_domains frequency_penalty function_call functions include_domains
			include_reasoning logit_bias logprobs max_completion_tokens max_tokens metadata n parallel_tool_calls presence_penalty reasoning_effort
			reasoning_format response_format search_settings seed service_tier stop store stream stream_options temperature tool_choice tools top_logprobs top_p user`)},
		{name: "message fields", source: github + "janhq/jan/issues/8136", on: chat, check: onlyFieldsIn("messages", "role", groqUnsupported, map[string]string{
			"system": "content name", "developer": "content name", "user": "content name", "tool": "content tool_call_id name",
			"assistant": "content name function_call reasoning tool_calls",
		})},
		{name: "content", source: groqSource, on: chat, check: chatContent},
		{name: "sampling", source: groqSource, on: chat, check: all(sampling, between("n", 1, 1))},
		{name: "effort", source: groqSource, on: chat, check: oneOf("reasoning_effort", "none default low medium high")},
		{name: "tool names", source: groqSDK + "resources/shared.ts", on: chat, check: toolNames(`^[a-zA-Z0-9_-]{1,64}$`)},
		{name: "tool count", source: groqSource, on: chat, check: atMost(128, "tools")},
		{name: "valid schema", source: github + "langchain-ai/langchain/issues/31132", on: chat, check: anywhere(invalid)},
		{name: "required without properties", source: github + "usestrix/strix/issues/1088", on: chat, check: atRoot(requiredAlone)},
		{name: "context length", source: groqSource, on: chat, code: "context_length_exceeded", check: fits(
			"Please reduce the length of the messages or completion (%d tokens of %d).")},
		{name: "transcription", source: groqSDK + "resources/audio/transcriptions.ts", on: []API{Transcription}, check: all(
			required("model"), onlyFields(groqUnsupported, "model file language prompt response_format temperature timestamp_granularities url"))},
		{name: "speech", source: groqSDK + "resources/audio/speech.ts", on: []API{Speech}, check: all(
			required("model input voice"), onlyFields(groqUnsupported, "input model voice response_format sample_rate speed"),
			oneOf("response_format", "flac mp3 mulaw ogg wav"))},
	},
}

const groqUnsupported = "property '%s' is unsupported"

func requiredAlone(schema, _ gjson.Result) string {
	if schema.Get("required").Exists() && !schema.Get("properties").Exists() {
		return "'required' present but 'properties' is missing"
	}
	return ""
}

// Gemini is Google's OpenAI-compatible API.
var Gemini = Vendor{
	Name: "Gemini", Path: "/v1beta/openai", Model: "gemini-flash-latest", Context: 1_048_576,
	apis: []API{Chat, Embeddings}, dialect: dialect{signedCalls: true, wholeCalls: true}, describe: listModels(object{"owned_by": "google"}),
	errorBody: func(r *Refusal) any {
		return []object{{"error": object{"code": r.Status, "message": r.Message, "status": "INVALID_ARGUMENT"}}}
	},
	rules: []rule{
		{name: "key", source: openAISDK + "client.ts, which is the client for this API", check: keyIn("API key not valid. Please pass a valid API key.", "Authorization")},
		{name: "required fields", source: chatSource, on: chat, check: required("model messages")},
		{name: "unknown field", source: github + "Vali-98/ChatterUI/issues/227", on: chat, check: onlyFields(
			`Invalid JSON payload received. Unknown name "%s": Cannot find field.`, chatFields+" extra_body")},
		{name: "tool names", source: geminiSDK, on: chat, check: toolNames(`^[a-zA-Z_][a-zA-Z0-9_.:-]{0,127}$`)},
		{name: "items", source: github + "TokenRhythm/opensquilla/issues/1263", on: chat, check: anywhere(missingItems)},
		{name: "beside a reference", source: github + "su-kaka/gcli2api/pull/374", on: chat, check: anywhere(besideReference)},
		{name: "signed calls", source: github + "securo-finance/securo/issues/884", on: chat, check: when(model(`gemini-([3-9]|.*latest)`), signedCalls)},
		{name: "context length", source: geminiSDK, on: chat, check: fits("The input token count (%d) exceeds the maximum number of tokens allowed (%d).")},
	},
}

func besideReference(schema, _ gjson.Result) string {
	if key, found := stranger(schema, "$ref $defs description default"); found && schema.Get("$ref").Exists() {
		return "Schema.ref was set alongside the unsupported field " + key
	}
	return ""
}

// DeepSeek is in thinking mode, its default. It also answers without the /v1.
var DeepSeek = Vendor{
	Name: "DeepSeek", Path: "/v1", Model: "deepseek-v4-pro", Context: 1_000_000,
	apis: chat, errorBody: openAIError, dialect: dialect{reasoning: "reasoning_content"},
	describe: func(s *Server, mux *http.ServeMux) {
		listModels(object{"owned_by": "deepseek"})(s, mux)
		mux.HandleFunc("POST "+string(Chat), s.serve)
	},
	rules: []rule{
		{name: "key", source: deepSeekDocs, status: 401, check: keyIn("Authentication Fails", "Authorization")},
		{name: "required fields", source: deepSeekDocs, on: chat, check: required("model messages")},
		{name: "json_schema", source: github + "llm-exe/llm-exe/issues/662", on: chat, check: formats("This response_format type is unavailable now", "text", "json_object")},
		{name: "the word json", source: github + "browserbase/stagehand/issues/1204", on: chat, check: saysJSON},
		{name: "tool results", source: github + "itmisx/deepx-code/issues/94", on: chat, check: chatResults},
		{name: "reasoning_content", source: deepSeekDocs + ", and npm @ai-sdk/deepseek 3.0.94, src/chat", on: chat, check: reasoningContent},
	},
}

func formats(message string, types ...string) check {
	return func(r *Request) *Refusal {
		if r.has("response_format") && !slices.Contains(types, r.Body.Get("response_format.type").Str) {
			return refuse("", "%s", message)
		}
		return nil
	}
}

func saysJSON(r *Request) *Refusal {
	if r.Body.Get("response_format.type").Str+r.Body.Get("text.format.type").Str == "json_object" && !strings.Contains(strings.ToLower(r.Prompt()), "json") {
		return refuse("", "Prompt must contain the word 'json' in some form to use 'response_format' of type 'json_object'.")
	}
	return nil
}
