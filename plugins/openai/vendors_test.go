package openai

import (
	"maps"
	"net/http"
	"net/url"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/vendortest"
	"github.com/elizago/elizago/modelapi"
	"github.com/elizago/elizago/modelapi/modeltest"
)

// conform runs the suite on a plugin and a whole fake vendor.
func conform(t *testing.T, fake vendortest.Vendor, v vendor, model, effort string, tolerated ...string) (server *vendortest.Server) {
	fake.Key = "fake-secret"
	modeltest.Run(t, v.plugin(), modeltest.Fake{
		Serve: func(model modeltest.Model) http.Handler {
			server = vendortest.NewServer(t, fake, vendortest.Thinking(model))
			server.Tolerate(tolerated...)
			return server.Handler
		},
		Settings: func(url string) map[string]string {
			return map[string]string{v.baseURL.Name: url + fake.Path, v.key.Name: fake.Key, v.large.Name: model, v.effort.Name: effort, v.embedding.Name: "none"}
		},
	})
	return server
}

func TestConversationWithEachVendor(t *testing.T) {
	const chat, responses = vendortest.Chat, vendortest.Responses
	tests := []struct {
		fake          vendortest.Vendor
		vendor        vendor
		model, effort string
		api           vendortest.API
	}{
		{vendortest.OpenAI, openAI(), "gpt-5.4", "", chat},
		{vendortest.OpenAI, openAI(), "gpt-5.4", "High", responses},
		{vendortest.OpenAI, openAI(), "gpt-5.6-luna", "", responses},
		{vendortest.OpenAI, openAI(), "gpt-6.3-astra", "low", responses},
		{vendortest.Azure, azure(), "gpt-5.4", "none", chat},
		{vendortest.Azure, azure(), "gpt-6-sol", "", responses},
		{vendortest.OpenRouter, openRouter(), "anthropic/claude-sonnet-4.6", "low", chat},
		{vendortest.OpenRouter, openRouter(), "openai/gpt-5.6-sol", "", chat},
		{vendortest.OpenRouter, openRouter(), "google/gemini-3-pro", "", chat},
		{vendortest.Groq, groq(), "openai/gpt-oss-120b", "low", chat},
		{vendortest.Groq, groq(), "qwen/qwen3.8-27b", "", chat},
		{vendortest.Gemini, gemini(), "", "low", chat},
		{vendortest.Gemini, openAI(), "gemini-flash-latest", "", chat},
		{vendortest.DeepSeek, openAI(), "deepseek-v4-pro", "", chat},
		{vendortest.Ollama, ollama(), "qwen3", "none", chat},
		{vendortest.Ollama, openAI(), "qwen3", "", chat},
		{vendortest.LMStudio, openAI(), vendortest.LMStudio.Model, "", chat},
		{vendortest.VLLM, openAI(), vendortest.VLLM.Model, "", chat},
		{vendortest.LlamaCPP, openAI(), "", "", chat},
	}
	for _, test := range tests {
		t.Run(test.fake.Name+" "+test.model+" "+test.effort, func(t *testing.T) {
			first := conform(t, test.fake, test.vendor, test.model, test.effort).Requests()[0]
			vendortest.Equal(t, first.API, test.api)
			vendortest.Equal(t, first.Body.Get("reasoning_effort").Exists() || first.Body.Get("reasoning.effort").Exists(), test.effort != "")
		})
	}
}

func TestAzureAddresses(t *testing.T) {
	const dated = "?api-version=2025-04-01-preview"
	tests := []struct {
		vendor   vendor
		path     string
		settings vendortest.Settings
		// chat, responses and embeddings are the addresses that the models get.
		chat, responses, embeddings string
	}{
		{azure(), "/", nil, "/v1/chat/completions", "/v1/responses", "/v1/embeddings"},
		{azure(), "/openai/v1/", vendortest.Settings{"OPENAI_API_VERSION": "2024-10-21"}, "/v1/chat/completions", "/v1/responses", "/v1/embeddings"},
		{
			azure(), "", vendortest.Settings{"AZURE_OPENAI_API_VERSION": "2025-04-01-preview", "AZURE_OPENAI_DEPLOYMENT": "my chat"},
			"/deployments/my%20chat/chat/completions" + dated, "/responses" + dated, "/deployments/vectors/embeddings" + dated,
		},
		{
			openAI(), "/openai/deployments/prod/chat/completions" + dated, nil,
			"/deployments/prod/chat/completions" + dated, "/responses" + dated, "/deployments/vectors/embeddings" + dated,
		},
		{
			openAI(), "/openai/deployments/prod", nil,
			"/deployments/prod/chat/completions?api-version=2024-10-21", "/v1/responses", "/deployments/vectors/embeddings?api-version=2024-10-21",
		},
	}
	for _, test := range tests {
		t.Run(test.vendor.name+test.path, func(t *testing.T) {
			server := vendortest.NewCanned(t, vendortest.Azure, vendortest.JSON(helloReply), vendortest.JSON(helloOutput), vendortest.JSON(embeddings(1)))
			v := test.vendor
			settings := vendortest.Settings{v.baseURL.Name: server.URL + test.path, v.key.Name: "k", v.small.Name: "gpt-6-luna", v.embedding.Name: "vectors"}
			maps.Copy(settings, test.settings)
			models := vendortest.Load(t, v.plugin(), settings)
			for i, modelType := range []elizago.ModelType{elizago.TextLarge, elizago.TextSmall, elizago.TextEmbedding} {
				models.MustCall(modelType, elizago.ModelRequest{Prompt: "hi", Inputs: []string{"a"}})
				vendortest.Equal(t, server.Last().URI, "/openai"+[]string{test.chat, test.responses, test.embeddings}[i])
				vendortest.Equal(t, server.Last().Header.Get("Api-Key"), "k")
				vendortest.Equal(t, server.Last().Header.Get("Authorization"), "")
			}
		})
	}
}

func TestWhichAddressesAreAzures(t *testing.T) {
	for address, want := range map[string]bool{
		"https://mine.openai.azure.com":                   true,
		"https://mine.cognitiveservices.azure.com/openai": true,
		"https://mine.services.ai.azure.com/models":       false,
		"https://api.groq.com/openai/v1":                  false,
	} {
		parsed, _ := url.Parse(address)
		site := siteAt(modelapi.Server{URL: parsed, Header: http.Header{}}, "eyJ.an.entra-token", "", false)
		vendortest.Equal(t, site.azure, want)
		vendortest.Equal(t, site.Header.Get("Authorization"), "Bearer eyJ.an.entra-token")
	}
}

func TestTheCharacterChoosesTheModel(t *testing.T) {
	type character = map[string]any
	local := vendortest.Settings{"OPENAI_BASE_URL": "http://localhost:8080/v1", "SMALL_MODEL": "env", "OPENAI_LARGE_MODEL": "env"}
	keyed := vendortest.Settings{"OPENAI_API_KEY": "k", "GROQ_API_KEY": "k", "OPENROUTER_API_KEY": "k"}
	tests := []struct {
		name         string
		vendor       vendor
		character    character
		env          vendortest.Settings
		small, large string
		// passedOver says that other vendors come first.
		passedOver, logged bool
	}{
		{"over the defaults", openAI(), character{"model": "gpt-6-sol"}, keyed, "gpt-6-sol", "gpt-6-sol", false, false},
		{"over the environment", openAI(), character{"model": "qwen3.5:9b"}, local, "qwen3.5:9b", "qwen3.5:9b", false, true},
		{"but for a small model", ollama(), character{"model": "qwen3"}, vendortest.Settings{"OLLAMA_SMALL_MODEL": "tiny"}, "tiny", "qwen3", false, false},
		{"under its own settings", ollama(), character{"model": "qwen3", "LARGE_MODEL": "own"}, nil, "gemma3:latest", "own", false, true},
		{"a size", openAI(), character{"model": "LARGE"}, keyed, "gpt-5.4-mini", "gpt-5.4", false, true},
		{"the small size", openAI(), character{"model": "small"}, keyed, "gpt-5.4-mini", "gpt-5.4-mini", false, true},
		{"not OpenAI's", openAI(), character{"model": "qwen3.5:9b"}, keyed, "gpt-5.4-mini", "gpt-5.4", true, true},
		{"not Groq's", groq(), character{"model": "gpt-5.4"}, keyed, "openai/gpt-oss-20b", "openai/gpt-oss-120b", true, true},
		{"OpenRouter's", openRouter(), character{"model": "x-ai/grok-5"}, keyed, "x-ai/grok-5", "x-ai/grok-5", false, false},
		{"through a gateway", openAI(), character{"model": "claude-opus-5"}, local, "claude-opus-5", "claude-opus-5", false, true},
		{"or else from its maker", openAI(), character{"model": "claude-opus-5", "ANTHROPIC_API_KEY": "k"}, local, "env", "env", true, true},
		{"one model on a server", openAI(), character{"LARGE_MODEL": "m", "OPENAI_BASE_URL": "http://localhost"}, nil, "m", "m", false, false},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			models := vendortest.LoadCharacter(t, test.vendor.plugin(), test.character, test.env)
			vendortest.Equal(t, models.Model(elizago.TextSmall).Name, test.small)
			vendortest.Equal(t, models.Model(elizago.ObjectLarge).Name, test.large)
			vendortest.Equal(t, models.Model(elizago.TextLarge).Priority < -1, test.passedOver)
			vendortest.Equal(t, len(models.Logged()) == 1, test.logged)
		})
	}

	for name, want := range map[string]string{"text-embedding-3-large": "text-embedding-3-large", "nomic-embed-text": "text-embedding-3-small"} {
		vendortest.Equal(t, vendortest.LoadCharacter(t, openAI().plugin(), character{"embeddingModel": name}, keyed).Names()[elizago.TextEmbedding], want)
	}
	if vendortest.LoadCharacter(t, openAI().plugin(), character{"model": character{"name": "x"}}, keyed).Err == nil {
		t.Error("an object was taken for a model's name")
	}
}
