package openai

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/vendortest"
	"github.com/elizago/elizago/plugins/internal/modeltest"
)

const helloReply = `{"choices":[{"message":{"role":"assistant","content":"hello"},"finish_reason":"stop"}]}`

var hi = elizago.ModelRequest{Prompt: "hi"}

// rules are those of each plugin's fake server. To the openai plugin, any fake is a compatible server.
var rules = map[string]vendortest.Vendor{
	"openai": vendortest.LlamaCPP, "ollama": vendortest.Ollama, "openrouter": vendortest.OpenRouter,
	"groq": vendortest.Groq, "google-genai": vendortest.Gemini,
}

// serve points a vendor's plugin at a fake server.
func serve(t testing.TB, v vendor, settings modeltest.Settings, replies ...http.HandlerFunc) (*modeltest.Models, *modeltest.Server) {
	return serveAs(t, rules[v.name], v, settings, replies...)
}

// serveOpenAI points the openai plugin at a gateway to one of OpenAI's models.
func serveOpenAI(t testing.TB, model string, replies ...http.HandlerFunc) (*modeltest.Models, *modeltest.Server) {
	return serveAs(t, vendortest.OpenAI, openAI(), modeltest.Settings{"OPENAI_LARGE_MODEL": model}, replies...)
}

func serveAs(t testing.TB, rules vendortest.Vendor, v vendor, settings modeltest.Settings, replies ...http.HandlerFunc) (*modeltest.Models, *modeltest.Server) {
	server := modeltest.NewVendor(t, rules, replies...)
	all := modeltest.Settings{v.baseURL.Name: server.URL + "/v1", v.key.Name: "k"}
	maps.Copy(all, settings)
	return modeltest.Load(t, v.models, all), server
}

func TestPluginsAreDocumented(t *testing.T) {
	for _, plugin := range []elizago.Plugin{Plugin(), Azure(), Ollama(), OpenRouter(), Groq(), Gemini()} {
		modeltest.WantDocumented(t, plugin)
		for _, parameter := range plugin.Parameters {
			if parameter.Required || parameter.Sensitive != strings.HasSuffix(parameter.Name, "_KEY") {
				t.Errorf("%+v: keys are sensitive, and nothing is required", parameter)
			}
		}
	}
}

func TestNothingConfigured(t *testing.T) {
	for _, v := range []vendor{openAI(), openRouter(), groq(), gemini()} {
		for _, settings := range []modeltest.Settings{nil, {v.baseURL.Name: v.baseURL.Default}} {
			models := modeltest.Load(t, v.models, settings)
			if log := models.Logged(); models.Err != nil || len(models.Names()) > 0 || len(log) != 1 || !strings.Contains(log[0], v.key.Name) {
				t.Errorf("%s: got %v, error %v and log %q; want only a warning", v.name, models.Names(), models.Err, log)
			}
		}
	}
}

func TestWhatIsRegistered(t *testing.T) {
	const local = "http://localhost:8080/v1"
	type types = []elizago.ModelType
	everything := types{elizago.TextEmbedding, elizago.ImageDescription, elizago.Image, elizago.Transcription, elizago.TextToSpeech}
	tests := []struct {
		name     string
		vendor   vendor
		settings modeltest.Settings
		extra    types
	}{
		{"OpenAI", openAI(), modeltest.Settings{"OPENAI_API_KEY": "k"}, everything},
		{"a region", openAI(), modeltest.Settings{"OPENAI_API_KEY": "k", "OPENAI_BASE_URL": "https://eu.api.openai.com/v1"}, everything},
		{"compatible", openAI(), modeltest.Settings{"OPENAI_BASE_URL": local}, types{elizago.TextEmbedding}},
		{"chosen", openAI(), modeltest.Settings{"OPENAI_BASE_URL": local, "OPENAI_EMBEDDING_MODEL": "none", "OPENAI_TTS_MODEL": "m"}, types{elizago.TextToSpeech}},
		{"Ollama", ollama(), nil, types{elizago.TextEmbedding}},
		{"OpenRouter", openRouter(), modeltest.Settings{"OPENROUTER_API_KEY": "k"}, types{elizago.TextEmbedding, elizago.ImageDescription, elizago.Image}},
		{"Groq", groq(), modeltest.Settings{"GROQ_BASE_URL": local}, types{elizago.Transcription, elizago.TextToSpeech}},
		{"Gemini", gemini(), modeltest.Settings{"GOOGLE_GENERATIVE_AI_API_KEY": "k"}, types{elizago.TextEmbedding, elizago.ImageDescription}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			models := modeltest.Load(t, test.vendor.models, test.settings)
			want := append(types{elizago.TextSmall, elizago.TextLarge, elizago.ObjectSmall, elizago.ObjectLarge}, test.extra...)
			slices.Sort(want)
			modeltest.Equal(t, slices.Sorted(maps.Keys(models.Names())), want)
			modeltest.Equal(t, models.Err, nil)
		})
	}
}

func TestModelNames(t *testing.T) {
	names := modeltest.Load(t, openAI().models, modeltest.Settings{
		"OPENAI_API_KEY": "k", "SMALL_MODEL": "shared", "LARGE_MODEL": "shared", "OPENAI_LARGE_MODEL": " own ",
		"OPENAI_EMBEDDING_DIMENSIONS": "256",
	}).Names()
	modeltest.Equal(t, names[elizago.TextSmall], "shared")
	modeltest.Equal(t, names[elizago.TextLarge], "own")
	modeltest.Equal(t, names[elizago.TextEmbedding], "text-embedding-3-small@256")
}

func TestBadSettingsAreAllNamedAndNoneShown(t *testing.T) {
	settings := modeltest.Settings{
		"OPENAI_API_KEY":              "two\nlines",
		"OPENAI_BASE_URL":             "localhost:8080",
		"OPENAI_EMBEDDING_URL":        "ftp://files",
		"OPENAI_EMBEDDING_DIMENSIONS": "-3",
	}
	err := modeltest.Load(t, openAI().models, settings).Err
	for name, value := range settings {
		if err == nil || !strings.Contains(err.Error(), name) || strings.Contains(err.Error(), value) {
			t.Errorf("got %v, want %s without its value", err, name)
		}
	}
}

func TestOllamaEndpointForms(t *testing.T) {
	server := modeltest.NewVendor(t, vendortest.Ollama, modeltest.JSON(helloReply))
	for _, suffix := range []string{"", "/", "/api", "/api/", "/v1"} {
		modeltest.Load(t, ollama().models, modeltest.Settings{"OLLAMA_API_ENDPOINT": server.URL + suffix}).MustCall(elizago.TextSmall, hi)
		modeltest.Equal(t, server.Last().URI, "/v1/chat/completions")
		modeltest.Equal(t, server.Last().Header.Values("Authorization"), nil)
	}
}

func TestOpenRouterHeaders(t *testing.T) {
	models, server := serve(t, openRouter(), modeltest.Settings{
		"OPENROUTER_API_KEY": "k", "OPENROUTER_HTTP_REFERER": "https://example.com", "OPENROUTER_X_TITLE": "Ada",
	}, modeltest.JSON(helloReply))
	models.MustCall(elizago.TextSmall, hi)
	header := server.Last().Header
	modeltest.Equal(t, header.Get("Authorization"), "Bearer k")
	modeltest.Equal(t, header.Get("HTTP-Referer"), "https://example.com")
	modeltest.Equal(t, header.Get("X-OpenRouter-Title"), "Ada")
}
