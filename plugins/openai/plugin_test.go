package openai

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/vendortest"
)

const helloReply = `{"choices":[{"message":{"role":"assistant","content":"hello"},"finish_reason":"stop"}]}`

var hi = elizago.ModelRequest{Prompt: "hi"}

// rules are those of each plugin's fake server. To the openai plugin, any fake is a compatible server.
var rules = map[string]vendortest.Vendor{
	"openai": vendortest.LlamaCPP, "ollama": vendortest.Ollama, "openrouter": vendortest.OpenRouter,
	"groq": vendortest.Groq, "google-genai": vendortest.Gemini,
}

// serve points a vendor's plugin at a fake server.
func serve(t testing.TB, v vendor, settings vendortest.Settings, replies ...http.HandlerFunc) (*vendortest.Models, *vendortest.Canned) {
	return serveAs(t, rules[v.name], v, settings, replies...)
}

// serveOpenAI points the openai plugin at a gateway to one of OpenAI's models.
func serveOpenAI(t testing.TB, model string, replies ...http.HandlerFunc) (*vendortest.Models, *vendortest.Canned) {
	return serveAs(t, vendortest.OpenAI, openAI(), vendortest.Settings{"OPENAI_LARGE_MODEL": model}, replies...)
}

func serveAs(t testing.TB, rules vendortest.Vendor, v vendor, settings vendortest.Settings, replies ...http.HandlerFunc) (*vendortest.Models, *vendortest.Canned) {
	server := vendortest.NewCanned(t, rules, replies...)
	all := vendortest.Settings{v.baseURL.Name: server.URL + "/v1", v.key.Name: "k"}
	maps.Copy(all, settings)
	return vendortest.Load(t, v.plugin(), all), server
}

func TestPluginsAreDocumented(t *testing.T) {
	for _, plugin := range []elizago.Plugin{Plugin(), Azure(), Ollama(), OpenRouter(), Groq(), Gemini()} {
		vendortest.WantDocumented(t, plugin)
		for _, parameter := range plugin.Parameters {
			if parameter.Required || parameter.Sensitive != strings.HasSuffix(parameter.Name, "_KEY") {
				t.Errorf("%+v: keys are sensitive, and nothing is required", parameter)
			}
		}
	}
}

func TestNothingConfigured(t *testing.T) {
	for _, v := range []vendor{openAI(), openRouter(), groq(), gemini()} {
		for _, settings := range []vendortest.Settings{nil, {v.baseURL.Name: v.baseURL.Default}} {
			models := vendortest.Load(t, v.plugin(), settings)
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
		settings vendortest.Settings
		extra    types
	}{
		{"OpenAI", openAI(), vendortest.Settings{"OPENAI_API_KEY": "k"}, everything},
		{"a region", openAI(), vendortest.Settings{"OPENAI_API_KEY": "k", "OPENAI_BASE_URL": "https://eu.api.openai.com/v1"}, everything},
		{"compatible", openAI(), vendortest.Settings{"OPENAI_BASE_URL": local}, types{elizago.TextEmbedding}},
		{"chosen", openAI(), vendortest.Settings{"OPENAI_BASE_URL": local, "OPENAI_EMBEDDING_MODEL": "none", "OPENAI_TTS_MODEL": "m"}, types{elizago.TextToSpeech}},
		{"Ollama", ollama(), nil, types{elizago.TextEmbedding}},
		{"OpenRouter", openRouter(), vendortest.Settings{"OPENROUTER_API_KEY": "k"}, types{elizago.TextEmbedding, elizago.ImageDescription, elizago.Image}},
		{"Groq", groq(), vendortest.Settings{"GROQ_BASE_URL": local}, types{elizago.Transcription, elizago.TextToSpeech}},
		{"Gemini", gemini(), vendortest.Settings{"GOOGLE_GENERATIVE_AI_API_KEY": "k"}, types{elizago.TextEmbedding, elizago.ImageDescription}},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			models := vendortest.Load(t, test.vendor.plugin(), test.settings)
			want := append(types{elizago.TextSmall, elizago.TextLarge, elizago.ObjectSmall, elizago.ObjectLarge}, test.extra...)
			slices.Sort(want)
			vendortest.Equal(t, slices.Sorted(maps.Keys(models.Names())), want)
			vendortest.Equal(t, models.Err, nil)
		})
	}
}

func TestModelNames(t *testing.T) {
	names := vendortest.Load(t, openAI().plugin(), vendortest.Settings{
		"OPENAI_API_KEY": "k", "SMALL_MODEL": "shared", "LARGE_MODEL": "shared", "OPENAI_LARGE_MODEL": " own ",
		"OPENAI_EMBEDDING_DIMENSIONS": "256",
	}).Names()
	vendortest.Equal(t, names[elizago.TextSmall], "shared")
	vendortest.Equal(t, names[elizago.TextLarge], "own")
	vendortest.Equal(t, names[elizago.TextEmbedding], "text-embedding-3-small@256")
}

func TestBadSettingsAreAllNamedAndNoneShown(t *testing.T) {
	settings := vendortest.Settings{
		"OPENAI_API_KEY":              "two\nlines",
		"OPENAI_BASE_URL":             "localhost:8080",
		"OPENAI_EMBEDDING_URL":        "ftp://files",
		"OPENAI_EMBEDDING_DIMENSIONS": "-3",
	}
	err := vendortest.Load(t, openAI().plugin(), settings).Err
	for name, value := range settings {
		if err == nil || !strings.Contains(err.Error(), name) || strings.Contains(err.Error(), value) {
			t.Errorf("got %v, want %s without its value", err, name)
		}
	}
}

func TestOllamaEndpointForms(t *testing.T) {
	server := vendortest.NewCanned(t, vendortest.Ollama, vendortest.JSON(helloReply))
	for _, suffix := range []string{"", "/", "/api", "/api/", "/v1"} {
		vendortest.Load(t, ollama().plugin(), vendortest.Settings{"OLLAMA_API_ENDPOINT": server.URL + suffix}).MustCall(elizago.TextSmall, hi)
		vendortest.Equal(t, server.Last().URI, "/v1/chat/completions")
		vendortest.Equal(t, server.Last().Header.Values("Authorization"), nil)
	}
}

func TestOpenRouterHeaders(t *testing.T) {
	models, server := serve(t, openRouter(), vendortest.Settings{
		"OPENROUTER_API_KEY": "k", "OPENROUTER_HTTP_REFERER": "https://example.com", "OPENROUTER_X_TITLE": "Ada",
	}, vendortest.JSON(helloReply))
	models.MustCall(elizago.TextSmall, hi)
	header := server.Last().Header
	vendortest.Equal(t, header.Get("Authorization"), "Bearer k")
	vendortest.Equal(t, header.Get("HTTP-Referer"), "https://example.com")
	vendortest.Equal(t, header.Get("X-OpenRouter-Title"), "Ada")
}
