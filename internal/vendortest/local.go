package vendortest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// Servers that people run themselves. They want no key, and ignore fields that they do not know.

const (
	lmStudioBugs = github + "lmstudio-ai/lmstudio-bug-tracker/issues/"
	vLLMSource   = "PyPI vllm 0.36.0, vllm/"
	llamaSource  = github + "ggml-org/llama.cpp/blob/005b7ea23/tools/server/server-common.cpp"

	// trainedContext is what the models were trained for. A server gives them less.
	trainedContext = 131_072
)

// LMStudio has a plain text for an error.
var LMStudio = Vendor{
	Name: "LM Studio", Path: "/v1", Model: "qwen/qwen3-8b", Context: 8192,
	apis: []API{Chat, Embeddings}, describe: lmStudioRoutes, dialect: dialect{reasoning: "reasoning_content"},
	errorBody: func(r *Refusal) any { return object{"error": r.Message} },
	rules: append([]rule{
		{name: "json_object", source: lmStudioBugs + "189", on: chat, check: formats("'response_format.type' must be 'json_schema' or 'text'", "text", "json_schema")},
		{name: "tool choice", source: lmStudioBugs + "670", on: chat, check: oneOf("tool_choice", "none auto required")},
		{name: "object at the root", source: lmStudioBugs + "2254", on: chat, check: atRoot(notAnObject)},
		{name: "properties", source: lmStudioBugs + "2254", on: chat, check: atRoot(missingProperties)},
		{name: "context length", source: lmStudioBugs + "546", on: chat, check: fits(
			"Trying to keep the first %d tokens when context the overflows. However, the model is loaded with context length of only %d tokens, which is not enough.")},
	}, templateRules...),
}

func lmStudioRoutes(s *Server, mux *http.ServeMux) {
	listModels(object{"owned_by": "organization_owner"})(s, mux)
	v := s.vendor
	mux.HandleFunc("GET /api/v0/models", reply(object{"object": "list", "data": []object{
		{"id": v.Model, "object": "model", "type": "llm", "state": "loaded", "max_context_length": trainedContext, "loaded_context_length": v.Context},
	}}))
	// It answers an unknown route with status 200.
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		writeJSON(w, object{"error": fmt.Sprintf("Unexpected endpoint or method. (%s %s)", r.Method, r.URL.Path)})
	})
}

// VLLM serves only its Model.
var VLLM = Vendor{
	Name: "vLLM", Path: "/v1", Model: "Qwen/Qwen3-8B", Context: 8192,
	apis: chat, dialect: dialect{reasoning: "reasoning"},
	errorBody: func(r *Refusal) any {
		return object{"error": object{"message": r.Message, "type": strings.ReplaceAll(http.StatusText(r.Status), " ", "") + "Error", "param": orNull(r.Param), "code": r.Status}}
	},
	describe: func(s *Server, mux *http.ServeMux) {
		listModels(object{"owned_by": "vllm", "max_model_len": s.vendor.Context})(s, mux)
	},
	rules: append([]rule{
		{name: "served model", source: vLLMSource + "entrypoints/serve/engine/serving.py", status: 404, check: when(
			func(r *Request) bool { return r.Model != "" && r.Model != r.vendor.Model }, never("model", "The model `%s` does not exist."))},
		{name: "required fields", source: vLLMSource + "entrypoints/openai/chat_completion/protocol.py", on: chat, check: required("messages")},
		{name: "stream options", source: vLLMSource + "entrypoints/openai/chat_completion/protocol.py", on: chat, check: streamOptions},
		{name: "context length", source: vLLMSource + "renderers/params.py", on: chat, check: fits(
			"This model's maximum context length is %[2]d tokens. However, your prompt contains %[1]d input tokens.")},
	}, templateRules...),
}

// LlamaCPP is llama.cpp's llama-server.
var LlamaCPP = Vendor{
	Name: "llama.cpp", Path: "/v1", Model: "model.gguf", Context: 8192,
	apis: chat, dialect: dialect{reasoning: "reasoning_content"},
	errorBody: func(r *Refusal) any {
		return object{"error": object{"code": r.Status, "message": r.Message, "type": cmp.Or(r.Code, "invalid_request_error")}}
	},
	describe: func(s *Server, mux *http.ServeMux) {
		listModels(object{"owned_by": "llamacpp", "meta": object{"n_ctx": s.vendor.Context, "n_ctx_train": trainedContext}})(s, mux)
		mux.HandleFunc("GET /props", reply(object{"default_generation_settings": object{"n_ctx": s.vendor.Context}, "total_slots": 1}))
	},
	rules: append([]rule{
		{name: "required fields", source: llamaSource, on: chat, check: required("messages")},
		{name: "content", source: llamaSource, on: chat, check: chatContent},
		{name: "grammar with tools", source: llamaSource, on: chat, check: when(hasTools, noFields("Cannot use custom %s constraints with tools.", "grammar"))},
		{name: "grammar with a schema", source: llamaSource, on: chat, status: 500, code: "server_error", check: when(
			func(r *Request) bool { return r.has("json_schema") }, noFields("Cannot use both json_schema and %s", "grammar"))},
		{name: "anchored pattern", source: github + "containers/kubernetes-mcp-server/issues/758", on: chat, check: anywhere(unanchored)},
		{name: "context length", source: github + "ggml-org/llama.cpp/issues/19774", on: chat, code: "exceed_context_size_error", check: fits(
			"request (%d tokens) exceeds the available context size (%d tokens), try increasing it")},
	}, templateRules...),
}

// templateRules are those of the models' own chat templates, which all three servers run.
var templateRules = []rule{
	{name: "system first", source: github + "vllm-project/vllm/issues/41114", on: chat, check: systemFirst},
	{name: "alternating roles", source: github + "vllm-project/vllm/issues/6862, and " + github + "ggml-org/llama.cpp/issues/19851", on: chat,
		check: when(model(`(?i)stral|gemma-[23]`), alternating)},
}

func systemFirst(r *Request) *Refusal {
	for i, message := range r.Messages {
		if i > 0 && message.Role == "system" {
			return refuse("", "System message must be at the beginning.")
		}
	}
	return nil
}

func alternating(r *Request) *Refusal {
	usersTurn := true
	for _, message := range r.Messages {
		if message.Role == "system" || message.Role == "tool" || len(message.calls()) > 0 {
			continue
		}
		if (message.Role == "user") != usersTurn {
			return refuse("", "After the optional system message, conversation roles must alternate user and assistant roles except for tool calls and results.")
		}
		usersTurn = !usersTurn
	}
	return nil
}

func unanchored(schema, _ gjson.Result) string {
	if pattern := schema.Get("pattern"); pattern.Exists() && (!strings.HasPrefix(pattern.Str, "^") || !strings.HasSuffix(pattern.Str, "$")) {
		return "Pattern must start with '^' and end with '$'"
	}
	return ""
}

// listModels serves the vendor's model in OpenAI's shape, with more fields.
func listModels(more object) func(*Server, *http.ServeMux) {
	return func(s *Server, mux *http.ServeMux) {
		entry := object{"id": s.vendor.Model, "object": "model", "created": created}
		maps.Copy(entry, more)
		mux.HandleFunc("GET "+s.vendor.Path+"/models", reply(object{"object": "list", "data": []object{entry}}))
	}
}

func reply(body object) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { writeJSON(w, body) }
}

const ollamaSource = github + "ollama/ollama/blob/fb3076099/"

// Ollama has its default context, and cuts a longer prompt without saying so.
var Ollama = Vendor{
	Name: "Ollama", Path: "/v1", Model: "qwen3:latest", Context: 4096,
	apis: []API{Chat, Embeddings}, errorBody: openAIError, describe: ollamaRoutes, dialect: dialect{reasoning: "reasoning", wholeCalls: true},
	rules: []rule{
		{name: "required fields", source: ollamaSource + "openai/openai.go", on: chat, check: required("model messages")},
		{name: "content", source: ollamaSource + "openai/openai.go", on: chat, check: chatContent},
		{name: "image URLs", source: ollamaSource + "openai/openai.go", on: chat, check: imageBytes},
		{name: "arguments", source: ollamaSource + "openai/openai.go", on: chat, check: jsonArguments},
		{name: "effort", source: ollamaSource + "openai/openai.go", on: chat, check: oneOf("reasoning_effort", "none minimal low medium high xhigh ultra max")},
		{name: "decodable schema", source: ollamaSource + "api/types.go", on: chat, check: atRoot(undecodable)},
		{name: "model without tools", source: github + "ollama/ollama/issues/9680", on: chat, check: when(hasTools, when(toolless, never("", "%s does not support tools")))},
		{name: "context length", source: ollamaSource + "server/prompt.go", on: chat, status: http.StatusOK, check: fits(
			"A prompt of %d tokens was silently cut to %d.")},
	},
}

var toolless = model("^gemma[23]")

func imageBytes(r *Request) *Refusal {
	for _, url := range r.Body.Get(`messages.#.content.#.image_url.url|@flatten`).Array() {
		if !strings.HasPrefix(url.Str, "data:") {
			return refuse("", "image URLs are not currently supported, please use base64 encoded data instead")
		}
	}
	return nil
}

// undecodable finds a schema that does not fit the Go types which Ollama reads it into.
func undecodable(schema, _ gjson.Result) string {
	type property struct {
		AnyOf       []property
		Description string
		Properties  map[string]property
		Required    []string
	}
	var parameters struct {
		Type       string
		Properties map[string]property
		Required   []string
	}
	if err := json.Unmarshal([]byte(schema.Raw), &parameters); err != nil {
		return err.Error()
	}
	return ""
}

// ollamaRoutes tell the context in use only of a model that is loaded, which any request for it does.
func ollamaRoutes(s *Server, mux *http.ServeMux) {
	listModels(object{"owned_by": "library"})(s, mux)
	mux.HandleFunc("POST /api/show", func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Model string }
		_ = json.NewDecoder(r.Body).Decode(&request)
		able := []string{"completion", "tools", "thinking"}
		if toolless(&Request{Model: request.Model}) {
			able = able[:1]
		}
		writeJSON(w, object{
			"parameters": "temperature 0.6", "capabilities": able,
			"model_info": object{"general.architecture": "qwen3", "qwen3.context_length": trainedContext},
		})
	})
	mux.HandleFunc("GET /api/ps", func(w http.ResponseWriter, _ *http.Request) {
		var loaded []string
		for _, request := range s.Requests() {
			loaded = append(loaded, request.Model)
		}
		models := []object{}
		for _, name := range slices.Compact(slices.Sorted(slices.Values(loaded))) {
			if !strings.Contains(name, ":") {
				name += ":latest"
			}
			models = append(models, object{"name": name, "model": name, "context_length": s.vendor.Context})
		}
		writeJSON(w, object{"models": models})
	})
}
