package vendortest

import (
	"cmp"
	"math"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// OpenAI has Chat Completions and Responses, and rules for embeddings, audio and images.
var OpenAI = Vendor{
	Name: "OpenAI", Path: "/v1", Model: "gpt-5.4", Context: 272_000,
	apis: []API{Chat, Responses, Embeddings}, errorBody: openAIError, describe: listModels(object{"owned_by": "openai"}),
	rules: slices.Concat([]rule{
		{name: "key", source: openAISDK + "client.ts", status: 401, code: "invalid_api_key", check: keyIn("Incorrect API key provided.", "Authorization")},
		{name: "model", source: openAISDK + "resources/shared.ts", check: required("model")},
		{name: "retired model", source: openAISDK + "resources/beta/responses/responses.ts", status: 404, code: "model_not_found", check: when(retired, noSuchModel)},
		{name: "retiring model", source: openAISDK + "resources/beta/responses/responses.ts, audio/speech.ts and audio/transcriptions.ts", status: 404, code: "model_not_found", check: when(retiring, noSuchModel)},
	}, openAIRules),
}

// Azure is Azure OpenAI, at /openai/v1 and at /openai/deployments/NAME. A model's name is that of its deployment.
var Azure = Vendor{
	Name: "Azure OpenAI", Path: "/openai/v1", Model: "gpt-5.4", Context: 272_000,
	apis: OpenAI.apis, errorBody: openAIError, describe: azureRoutes,
	rules: slices.Concat([]rule{
		{name: "address", source: openAISDK + "azure.ts, and README.md", status: 404, code: "404", check: azureAddress},
		{name: "key", source: openAISDK + "azure.ts", status: 401, code: "401", check: azureKey},
	}, openAIRules),
}

const (
	openAISDK  = "npm openai 7.79.0, src/"
	chatSource = openAISDK + "resources/chat/completions/completions.ts"
	respSource = openAISDK + "resources/responses/responses.ts"
	// capabilities is Vercel's table of what each OpenAI model takes.
	capabilities = "npm @ai-sdk/openai 3.0.141, src/openai-language-model-capabilities.ts"
	github       = "https://github.com/"

	unknownParameter     = "Unknown parameter: '%s'."
	unsupportedParameter = "Unsupported parameter: '%s' is not supported with this model."

	// chatFields are those that Gemini takes too.
	chatFields = `messages model audio function_call functions logit_bias logprobs max_completion_tokens max_tokens metadata modalities
		moderation n parallel_tool_calls prediction presence_penalty prompt_cache_key prompt_cache_options prompt_cache_retention
		reasoning_effort response_format safety_identifier service_tier stop store stream stream_options temperature tool_choice tools
		top_logprobs top_p user verbosity`
	responsesFields = `access_programs background background_options context_management conversation image include input instructions
		max_output_tokens max_tool_calls metadata model moderation parallel_tool_calls previous_response_id prompt prompt_cache_key
		prompt_cache_options prompt_cache_retention reasoning safety_identifier service_tier storage_routing store stream stream_options
		temperature text tool_choice tools top_logprobs top_p truncation user`
	transcriptionFields = `file model chunking_strategy include keywords known_speaker_names known_speaker_references language languages
		prompt response_format stream temperature timestamp_granularities`
	imageFields = `prompt background complexity frame_count frame_duration_ms model moderation n output_compression output_format
		partial_images quality safety_identifier size stream svg user`
)

var (
	chat      = []API{Chat}
	responses = []API{Responses}
	both      = []API{Chat, Responses}

	retired = model(`^(gpt-3\.5-turbo.*|gpt-4(-.*)?|gpt-4\.1-nano.*|gpt-4o-2024-05-13|gpt-4o(-mini)?-(audio|search)-preview.*|chatgpt-(4o|image)-latest|o[134](-.*)?|` +
		`gpt-5(-.*)?|gpt-5\.1-(codex(-max)?|chat-latest|mini)|codex-mini-latest|computer-use-preview.*|gpt-image-1.*)$`)
	// retiring models have a date of shutdown, the last of them in April 2027.
	retiring = model(`^((gpt-4\.1(-mini)?|gpt-4o(-mini)?|gpt-5\.1|gpt-5\.4-nano|gpt-image-2|gpt-4o-mini-tts)(-20.*)?|gpt-5\.[23]-chat-latest|` +
		`tts-1(-hd)?|whisper-1|gpt-4o-transcribe-diarize)$`)
	noSuchModel = never("model", "The model `%s` does not exist or you do not have access to it.")

	reasoningModel  = model(`^(o\d|gpt-[5-9])`)
	reasonsUnasked  = model(`^(o\d|gpt-5(-|$)|gpt-5\.[6-9]|gpt-[6-9])`)
	alwaysReasoning = func(r *Request) bool {
		return gpt6(r) && !slices.Contains([]string{"gpt-6-sol", "gpt-6-luna", "gpt-6.1-terra"}, r.Model)
	}
	gpt6 = model(`^gpt-[6-9]`)
)

// openAISchemas are the rules for tools, which also hold for OpenAI's models behind OpenRouter.
var openAISchemas = []rule{
	{name: "tool names", source: openAISDK + "resources/shared.ts", on: both, code: "invalid_value", check: toolNames(`^[a-zA-Z0-9_-]{1,64}$`)},
	{name: "tool count", source: github + "vishalmysore/Tools4AI/issues/16", on: chat, code: "array_above_max_length", check: atMost(128, "tools")},
	schemaRule("object at the root", github+"chatanywhere/GPT_API_free/issues/403", atRoot(notAnObject)),
	schemaRule("combinator at the root", github+"nspady/google-calendar-mcp/issues/39", atRoot(keywords("oneOf", "anyOf", "allOf", "enum", "not"))),
	schemaRule("properties", github+"github/github-mcp-server/issues/1548", atRoot(missingProperties)),
	schemaRule("items", github+"sigoden/aichat/pull/1049", anywhere(missingItems)),
	schemaRule("pattern", github+"BerriAI/litellm/pull/40485", anywhere(foreignPattern)),
	schemaRule("valid schema", github+"rossoctl/examples/issues/856", anywhere(invalid)),
	schemaRule("strict schema", github+"bingoYB/ham_home/issues/16", strictSchemas),
}

func schemaRule(name, source string, check check) rule {
	return rule{name: name, source: source, on: both, code: "invalid_function_parameters", check: check}
}

var openAIRules = slices.Concat([]rule{
	{name: "required fields", source: chatSource, on: chat, check: required("messages")},
	{name: "required fields", source: respSource, on: responses, check: required("input")},
	{name: "unknown field", source: chatSource, on: chat, code: "unknown_parameter", check: onlyFields(unknownParameter, chatFields+" frequency_penalty seed web_search_options")},
	{name: "unknown field", source: respSource, on: responses, code: "unknown_parameter", check: onlyFields(unknownParameter, responsesFields)},
	{name: "message fields", source: chatSource, on: chat, check: onlyFieldsIn("messages", "role", unknownParameter, map[string]string{
		"system": "content name", "developer": "content name", "user": "content name", "tool": "content tool_call_id",
		"assistant": "content name audio function_call refusal tool_calls",
	})},
	{name: "message fields", source: respSource, on: responses, check: inputItems},
	{name: "content", source: chatSource, on: chat, check: chatContent},
	{name: "sampling", source: chatSource, on: both, check: sampling},
	{name: "stream options", source: chatSource, on: both, check: streamOptions},
	{name: "max_tokens", source: chatSource, on: chat, code: "unsupported_parameter", check: when(reasoningModel,
		noFields(unsupportedParameter+" Use 'max_completion_tokens' instead.", "max_tokens"))},
	{name: "max_output_tokens", source: github + "vectorize-io/hindsight/issues/58", on: responses, code: "integer_below_min_value", check: between("max_output_tokens", 16, math.MaxInt32)},
	{name: "the word json", source: openAISDK + "resources/shared.ts", on: both, check: saysJSON},
	{name: "stop", source: chatSource, on: chat, code: "unsupported_parameter", check: when(gpt6, noFields(unsupportedParameter, "stop"))},
	{name: "effort", source: capabilities, on: both, code: "unsupported_value", check: efforts},
	{name: "sampling while reasoning", source: capabilities, on: both, code: "unsupported_parameter", check: when(
		func(r *Request) bool { return reasons(r) || gpt6(r) }, all(oneOf("temperature", "1"), noFields(unsupportedParameter, "top_p")))},
	{name: "tools while reasoning", source: github + "BerriAI/litellm/pull/34569", on: chat, check: when(hasTools, when(reasons, when(model(`^gpt-(5\.[4-9]|[6-9])`), never("reasoning_effort",
		"Function tools with reasoning_effort are not supported for %s in /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'."))))},
}, openAISchemas, []rule{
	{name: "call IDs", source: github + "vercel/ai/issues/5171", on: chat, code: "string_above_max_length", check: noLongerThan(40, "messages.#.tool_calls.#.id|@flatten")},
	{name: "tool results", source: github + "FoundationAgents/OpenManus/issues/744", on: chat, check: chatResults},
	{name: "tool results", source: github + "symgraph/GhidrAssist/issues/78", on: responses, check: results(
		"No tool output found for function call %s.", "No tool call found for function call output with call_id %s.")},
	{name: "stored reasoning", source: github + "vercel/ai/issues/7543", on: responses, status: 404, check: storedReasoning},
	{name: "signed reasoning", source: respSource, on: responses, code: "invalid_encrypted_content", check: signed("The encrypted content could not be verified.")},
	{name: "lone reasoning", source: github + "vercel/ai/issues/7099", on: responses, check: followedReasoning},
	{name: "whole reasoning", source: github + "TanStack/ai/issues/1212", on: responses, check: whole(
		"Item of type 'function_call' was provided without its required 'reasoning' item.", everyPart)},
	{name: "context length", source: respSource, on: both, code: "context_length_exceeded", check: fits(
		"This model's maximum context length is %[2]d tokens. However, your messages resulted in %[1]d tokens.")},

	{name: "embeddings", source: openAISDK + "resources/embeddings.ts", on: []API{Embeddings}, check: all(
		required("input"), onlyFields(unknownParameter, "input model dimensions encoding_format user"), oneOf("encoding_format", "float base64"),
		atMost(2048, "input"), embeddable, when(model("ada-002"), noFields(unsupportedParameter, "dimensions")))},
	{name: "transcription", source: openAISDK + "resources/audio/transcriptions.ts", on: []API{Transcription}, check: all(
		required("file"), onlyFields(unknownParameter, transcriptionFields),
		when(model("^gpt-transcribe"), all(noFields(unsupportedParameter, "language"), oneOf("response_format", "json"))),
		when(model("^(whisper|gpt-4o)"), noFields(unsupportedParameter, "languages keywords")))},
	{name: "speech", source: openAISDK + "resources/audio/speech.ts", on: []API{Speech}, check: all(
		required("input voice"), onlyFields(unknownParameter, "input model voice instructions response_format speed stream_format"),
		noLongerThan(4096, "input"), between("speed", 0.25, 4), oneOf("response_format", "mp3 opus aac flac wav pcm"))},
	{name: "images", source: openAISDK + "resources/images.ts", on: []API{Images}, check: all(
		required("prompt"), onlyFields(unknownParameter, imageFields), noLongerThan(32_000, "prompt"), between("n", 1, 10))},
})

func openAIError(r *Refusal) any {
	return object{"error": object{"message": r.Message, "type": "invalid_request_error", "param": orNull(r.Param), "code": orNull(r.Code)}}
}

// reasons reports whether one of OpenAI's models would reason about the request.
func reasons(r *Request) bool {
	effort := cmp.Or(r.Body.Get("reasoning_effort").Str, r.Body.Get("reasoning.effort").Str)
	return reasoningModel(r) && effort != "none" && (effort != "" || reasonsUnasked(r))
}

func efforts(r *Request) *Refusal {
	values := "none minimal low medium high xhigh max"
	switch {
	case alwaysReasoning(r):
		values = "low medium high xhigh max"
	case reasonsUnasked(r):
		values = "none low medium high xhigh max"
	}
	return all(oneOf("reasoning_effort", values), oneOf("reasoning.effort", values))(r)
}

func inputItems(r *Request) *Refusal {
	if !r.Body.Get("input").IsArray() {
		return nil
	}
	for i, item := range r.Body.Get("input").Array() {
		at, kind := indexed("input", i), item.Get("type").Str
		if needed, ok := map[string]string{"reasoning": "summary", "function_call": "arguments", "function_call_output": "output"}[kind]; ok && !item.Get(needed).Exists() {
			return refuse(at+"."+needed, "Missing required parameter: '%s.%s'.", at, needed)
		}
		kinds := "input_text input_image input_file input_audio"
		if item.Get("role").Str == "assistant" {
			kinds = "output_text refusal"
		}
		for _, part := range item.Get("content.#.type").Array() {
			if kind != "reasoning" && !slices.Contains(strings.Fields(kinds), part.Str) {
				return refuse(at+".content", "Invalid value: '%s'. Supported values are: %s.", part.Str, kinds)
			}
		}
	}
	const message = "id role content status phase"
	return onlyFieldsIn("input", "type", unknownParameter, map[string]string{
		"": message, "message": message, "reasoning": "id summary content encrypted_content status",
		"function_call": "id call_id name arguments status async caller namespace", "function_call_output": "id call_id output status",
	})(r)
}

// embeddable refuses an empty text, one of over 8,192 tokens, and over 300,000 tokens in all.
func embeddable(r *Request) *Refusal {
	total := 0
	for _, input := range r.Body.Get("input").Array() {
		total += len(input.Str) / 4
		if input.Raw == `""` || len(input.Str)/4 > 8192 || total > 300_000 {
			return refuse("input", "Invalid 'input': a text is empty or over the maximum context length of 8192 tokens, or all are over 300000.")
		}
	}
	return nil
}

// azureKey takes a bearer token at a deployment's address only if it has the three parts of an Entra token.
func azureKey(r *Request) *Refusal {
	const denied = "Access denied due to invalid subscription key or wrong API endpoint."
	if strings.Contains(r.http.URL.Path, "/openai/v1/") || strings.Count(r.http.Header.Get("Authorization"), ".") == 2 {
		return keyIn(denied, "api-key", "Authorization")(r)
	}
	return keyIn(denied, "api-key")(r)
}

var deployment = regexp.MustCompile(`^/openai/deployments/[^/]+/`)

// azureAddress takes /openai/v1 with a model, or a dated API. That has Responses beside the deployments, and the rest under one.
func azureAddress(r *Request) *Refusal {
	path, dated := r.http.URL.Path, strings.HasPrefix(r.http.URL.Query().Get("api-version"), "20")
	switch {
	case path == "/openai/v1"+string(r.API) && !dated && r.Model != "":
	case path == "/openai/responses" && dated && r.Model != "":
	case deployment.ReplaceAllString(path, "/") == string(r.API) && path != string(r.API) && dated && r.API != Responses:
	default:
		return refuse("", "Resource not found")
	}
	return nil
}

func azureRoutes(s *Server, mux *http.ServeMux) {
	listModels(object{"owned_by": "system"})(s, mux)
	mux.HandleFunc("POST /", s.serve) // The rule for addresses tells which are right.
}
