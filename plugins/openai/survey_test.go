package openai

import (
	"net/http"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/vendortest"
)

type pages = map[string]string

const (
	llamaCppList = `{"data":[{"id":"any.gguf","owned_by":"llamacpp","meta":{"n_ctx":8192,"n_ctx_train":32768}}]}`
	vLLMList     = `{"data":[{"id":"other","owned_by":"vllm","max_model_len":1},{"id":"m","owned_by":"vllm","max_model_len":16000}]}`
	ollamaIdle   = `{"models":[]}`
	ollamaLoaded = `{"models":[{"name":"other:latest","context_length":1},{"name":"m:latest","context_length":32768}]}`
)

// serveModel serves a model called m, from a server that has the given pages.
func serveModel(t *testing.T, v vendor, about pages, replies ...http.HandlerFunc) (*vendortest.Models, *vendortest.Canned) {
	models, server := serve(t, v, vendortest.Settings{"LARGE_MODEL": "m"}, append(replies, vendortest.JSON(helloReply))...)
	for path, body := range about {
		server.Page(path, vendortest.JSON(body))
	}
	return models, server
}

func TestContextLength(t *testing.T) {
	const trained = `"model_info":{"llama.context_length":131072}`
	tests := []struct {
		name   string
		vendor vendor
		pages  pages
		want   int
	}{
		{"llama.cpp", openAI(), pages{"/v1/models": llamaCppList}, 8192},
		{"an older llama.cpp", openAI(), pages{
			"/v1/models": `{"data":[{"id":"any.gguf","owned_by":"llamacpp","meta":{"n_ctx_train":32768}}]}`,
			"/props":     `{"default_generation_settings":{"n_ctx":2048}}`,
		}, 2048},
		{"vLLM", openAI(), pages{"/v1/models": vLLMList}, 16000},
		{"LM Studio", openAI(), pages{
			"/v1/models":     `{"data":[{"id":"m","owned_by":"organization_owner"}]}`,
			"/api/ps":        `{"error":"Unexpected endpoint or method."}`,
			"/api/v0/models": `{"data":[{"id":"m","state":"loaded","max_context_length":131072,"loaded_context_length":9000}]}`,
		}, 9000},
		{"OpenRouter", openRouter(), pages{"/v1/models": `{"data":[{"id":"m","context_length":200000}]}`}, 200000},
		{"Groq", groq(), pages{"/v1/models": `{"data":[{"id":"m","context_window":131072}]}`}, 131072},
		{"Ollama", ollama(), pages{"/api/ps": ollamaLoaded}, 32768},
		{"Ollama as a compatible server", openAI(), pages{"/v1/models": `{"data":[{"id":"m:latest"}]}`, "/api/ps": ollamaLoaded}, 32768},
		{"Ollama, idle", ollama(), pages{"/api/ps": ollamaIdle, "/api/show": `{` + trained + `}`}, 4096},
		{"Ollama, idle, with a Modelfile", ollama(), pages{"/api/ps": ollamaIdle, "/api/show": `{"parameters":"top_k 4\nnum_ctx    12000",` + trained + `}`}, 12000},
		{"Ollama's cloud", ollama(), pages{"/api/ps": ollamaIdle, "/api/show": `{"remote_host":"https://ollama.com:443"}`}, 0},
		{"Ollama behind a proxy", ollama(), nil, 4096},
		{"a server that does not say", openAI(), nil, 0},
		{"a page that is not a list", openAI(), pages{"/v1/models": `<html>`}, 0},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			models, server := serveModel(t, test.vendor, test.pages)
			vendortest.Equal(t, server.Lookups(), 0)
			vendortest.Equal(t, models.ContextLength(), test.want)
			asked := server.Lookups()
			vendortest.Equal(t, models.ContextLength(), test.want)
			vendortest.Equal(t, server.Lookups(), asked)
		})
	}
}

func TestParameters(t *testing.T) {
	for want, about := range map[int64]pages{
		352379904: {"/v1/models": `{"data":[{"id":"any.gguf","owned_by":"llamacpp","meta":{"n_ctx":8192,"n_params":352379904}}]}`},
		4_300e6:   {"/api/ps": `{"models":[{"name":"m","context_length":4096,"details":{"parameter_size":"4.3B"}}]}`},
		268e6:     {"/api/ps": ollamaIdle, "/api/show": `{"details":{"parameter_size":"268.10M"}}`},
		0:         nil,
	} {
		models, _ := serveModel(t, openAI(), about)
		vendortest.Equal(t, models.Model(elizago.TextLarge).Profile(t.Context()).Parameters, want)
	}
	for name, want := range map[string]int64{"Qwen/Qwen2.5-0.5B-Instruct": 500e6, "granite-4.0-350m": 350e6, "qwen3:30b-a3b": 30e9, "glm-chat-1m": 0} {
		vendortest.Equal(t, parametersIn(name), want)
	}
}

func TestOllamaIsAskedAgainOnceTheModelIsLoaded(t *testing.T) {
	models, server := serveModel(t, ollama(), pages{"/api/ps": ollamaIdle, "/api/show": `{}`})
	vendortest.Equal(t, models.ContextLength(), 4096)
	models.MustCall(elizago.TextLarge, hi)
	server.Page("/api/ps", vendortest.JSON(ollamaLoaded))
	vendortest.Equal(t, models.ContextLength(), 32768)
}

func TestContextLengthSetting(t *testing.T) {
	for _, v := range []vendor{openAI(), ollama(), openRouter(), groq(), gemini()} {
		models, _ := serve(t, v, vendortest.Settings{v.contextLength.Name: "5000"})
		vendortest.Equal(t, models.ContextLength(), 5000)
	}
}
