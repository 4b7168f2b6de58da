package openai

import (
	"fmt"
	"maps"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/vendortest"
	"github.com/elizago/elizago/plugins/internal/modelapi"
	"github.com/elizago/elizago/plugins/internal/modeltest"
)

// connect points a plugin at a whole fake vendor, whose address ends with path.
func connect(t *testing.T, fake vendortest.Vendor, v vendor, path, model string, more modeltest.Settings) (*modeltest.Models, *vendortest.Server) {
	fake.Key = "k"
	server := vendortest.NewServer(t, fake, modeltest.Looking)
	settings := modeltest.Settings{v.baseURL.Name: server.URL + path, v.key.Name: fake.Key, v.large.Name: model}
	maps.Copy(settings, more)
	return modeltest.Load(t, v.models, settings), server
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
		for _, streamed := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s %s %s streamed=%v", test.fake.Name, test.model, test.effort, streamed), func(t *testing.T) {
				models, server := connect(t, test.fake, test.vendor, test.fake.Path, test.model, modeltest.Settings{test.vendor.effort.Name: test.effort})
				models.Converse(t, streamed)
				first := server.Requests()[0]
				modeltest.Equal(t, first.API, test.api)
				modeltest.Equal(t, len(first.Tools), len(modeltest.AwkwardTools))
				modeltest.Equal(t, first.Body.Get("reasoning_effort").Exists() || first.Body.Get("reasoning.effort").Exists(), test.effort != "")
				modeltest.Equal(t, models.Logged(), nil)
			})
		}
	}
}

func TestAzureAddresses(t *testing.T) {
	const dated = "?api-version=2025-04-01-preview"
	tests := []struct {
		vendor   vendor
		path     string
		settings modeltest.Settings
		// chat, responses and embeddings are the addresses that the models get.
		chat, responses, embeddings string
	}{
		{azure(), "/", nil, "/v1/chat/completions", "/v1/responses", "/v1/embeddings"},
		{azure(), "/openai/v1/", modeltest.Settings{"OPENAI_API_VERSION": "2024-10-21"}, "/v1/chat/completions", "/v1/responses", "/v1/embeddings"},
		{
			azure(), "", modeltest.Settings{"AZURE_OPENAI_API_VERSION": "2025-04-01-preview", "AZURE_OPENAI_DEPLOYMENT": "my chat"},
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
			server := modeltest.NewVendor(t, vendortest.Azure, modeltest.JSON(helloReply), modeltest.JSON(helloOutput), modeltest.JSON(embeddings(1)))
			v := test.vendor
			settings := modeltest.Settings{v.baseURL.Name: server.URL + test.path, v.key.Name: "k", v.small.Name: "gpt-6-luna", v.embedding.Name: "vectors"}
			maps.Copy(settings, test.settings)
			models := modeltest.Load(t, v.models, settings)
			for i, modelType := range []elizago.ModelType{elizago.TextLarge, elizago.TextSmall, elizago.TextEmbedding} {
				models.MustCall(modelType, elizago.ModelRequest{Prompt: "hi", Inputs: []string{"a"}})
				modeltest.Equal(t, server.Last().URI, "/openai"+[]string{test.chat, test.responses, test.embeddings}[i])
				modeltest.Equal(t, server.Last().Header.Get("Api-Key"), "k")
				modeltest.Equal(t, server.Last().Header.Get("Authorization"), "")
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
		values := modeltest.Settings{"OPENAI_BASE_URL": address, "OPENAI_API_KEY": "eyJ.an.entra-token"}
		site := openAI().newSite(&modelapi.Settings{Lookup: func(name string) string { return values[name] }}, openAI().baseURL, openAI().key)
		modeltest.Equal(t, site.azure, want)
		modeltest.Equal(t, site.Header.Get("Authorization"), "Bearer eyJ.an.entra-token")
	}
}

func TestTheCharacterChoosesTheModel(t *testing.T) {
	type character = map[string]any
	local := modeltest.Settings{"OPENAI_BASE_URL": "http://localhost:8080/v1", "SMALL_MODEL": "env", "OPENAI_LARGE_MODEL": "env"}
	keyed := modeltest.Settings{"OPENAI_API_KEY": "k", "GROQ_API_KEY": "k", "OPENROUTER_API_KEY": "k"}
	tests := []struct {
		name         string
		vendor       vendor
		character    character
		env          modeltest.Settings
		small, large string
		// passedOver says that other vendors come first.
		passedOver, logged bool
	}{
		{"over the defaults", openAI(), character{"model": "gpt-6-sol"}, keyed, "gpt-6-sol", "gpt-6-sol", false, false},
		{"over the environment", openAI(), character{"model": "qwen3.5:9b"}, local, "qwen3.5:9b", "qwen3.5:9b", false, true},
		{"but for a small model", ollama(), character{"model": "qwen3"}, modeltest.Settings{"OLLAMA_SMALL_MODEL": "tiny"}, "tiny", "qwen3", false, false},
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
			models := modeltest.LoadCharacter(t, test.vendor.models, test.character, test.env)
			modeltest.Equal(t, models.Model(elizago.TextSmall).Name, test.small)
			modeltest.Equal(t, models.Model(elizago.ObjectLarge).Name, test.large)
			modeltest.Equal(t, models.Model(elizago.TextLarge).Priority < -1, test.passedOver)
			modeltest.Equal(t, len(models.Logged()) == 1, test.logged)
		})
	}

	for name, want := range map[string]string{"text-embedding-3-large": "text-embedding-3-large", "nomic-embed-text": "text-embedding-3-small"} {
		modeltest.Equal(t, modeltest.LoadCharacter(t, openAI().models, character{"embeddingModel": name}, keyed).Names()[elizago.TextEmbedding], want)
	}
	if modeltest.LoadCharacter(t, openAI().models, character{"model": character{"name": "x"}}, keyed).Err == nil {
		t.Error("an object was taken for a model's name")
	}
}
