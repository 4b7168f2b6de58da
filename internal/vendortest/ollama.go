package vendortest

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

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
	named := func(r *http.Request) string {
		var request struct{ Model string }
		_ = json.NewDecoder(r.Body).Decode(&request)
		return request.Model
	}
	mux.HandleFunc("GET /api/tags", reply(object{"models": []object{{"name": s.vendor.Model, "model": s.vendor.Model}}}))
	mux.HandleFunc("POST /api/show", func(w http.ResponseWriter, r *http.Request) {
		able := []string{"completion", "tools", "thinking"}
		if toolless(&Request{Model: named(r)}) {
			able = able[:1]
		}
		writeJSON(w, object{
			"parameters": "temperature 0.6", "capabilities": able,
			"model_info": object{"general.architecture": "qwen3", "qwen3.context_length": trainedContext},
		})
	})
	load := func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.loaded = append(s.loaded, named(r))
		writeJSON(w, object{"done": true, "done_reason": "load"})
	}
	mux.HandleFunc("POST /api/generate", load)
	mux.HandleFunc("POST /api/chat", load)
	mux.HandleFunc("GET /api/ps", func(w http.ResponseWriter, _ *http.Request) {
		s.mu.Lock()
		defer s.mu.Unlock()
		models := []object{}
		for _, name := range slices.Compact(slices.Sorted(slices.Values(s.loaded))) {
			if !strings.Contains(name, ":") {
				name += ":latest"
			}
			models = append(models, object{"name": name, "model": name, "context_length": s.vendor.Context})
		}
		writeJSON(w, object{"models": models})
	})
}
