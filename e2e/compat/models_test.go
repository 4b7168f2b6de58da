//go:build long

package compat

import (
	"regexp"
	"strings"
	"testing"

	"github.com/elizago/elizago/internal/vendortest"
)

var javaScriptClient = regexp.MustCompile(`^(node|undici|Bun|ai)\b|ai-sdk`)

// oldDefaults is the rule that the published plugins break with their default models.
const oldDefaults = "retiring model"

func TestOpenAI(t *testing.T) {
	onNodeAndBun(t, func(t *testing.T, runtime string) {
		a := newModelAgent(t, vendortest.OpenAI.Without(oldDefaults), "openai", "OPENAI_BASE_URL")
		a.settings["PLUGIN_RUNTIME"] = runtime
		a.start()
		a.wantPong("/responses")
		a.wantStreamedPong()
	})
}

func TestAnthropic(t *testing.T) {
	a := newModelAgent(t, vendortest.Anthropic.Without(oldDefaults), "anthropic", "ANTHROPIC_BASE_URL")
	a.start()
	a.wantPong("/messages")
}

func TestGroq(t *testing.T) {
	a := newModelAgent(t, vendortest.Groq, "groq", "GROQ_BASE_URL")
	a.start()
	a.wantPong("/chat/completions")
	a.want(decode[string](a, a.postJSON("/driver/speech", object{"text": "ping"})), "a recording")
}

func TestOpenRouter(t *testing.T) {
	a := newModelAgent(t, vendortest.OpenRouter, "openrouter", "OPENROUTER_BASE_URL")
	a.start()
	a.wantPong("/chat/completions")
	a.wantStreamedPong()
}

func TestOllama(t *testing.T) {
	a := newModelAgent(t, vendortest.Ollama, "ollama", "OLLAMA_API_ENDPOINT")
	a.settings["OLLAMA_API_ENDPOINT"] = a.model.URL + "/api"
	a.start()
	a.wantPong("/api/chat")
}

// newModelAgent prepares an agent whose only models are the published plugin's.
func newModelAgent(t *testing.T, vendor vendortest.Vendor, plugin, urlSetting string) *agent {
	t.Helper()
	a := newAgent(t, core172, plugin)
	a.plugins, a.model.vendor = a.plugins[:1], vendor
	delete(a.settings, "OPENAI_BASE_URL")
	delete(a.settings, "OPENAI_API_KEY")
	a.settings[urlSetting] = a.model.URL
	a.settings[strings.ToUpper(plugin)+"_API_KEY"] = "test-key"
	return a
}

// wantPong asks the model both as a plugin does and through a turn of Go's engine.
func (a *agent) wantPong(path string) {
	a.Helper()
	a.want(decode[string](a, a.runtime("useModel", "TEXT_SMALL", object{"prompt": "ping"})), "pong")
	a.want(a.say("ping"), "pong")
	if !a.model.received(func(r modelRequest) bool { return r.path == path }) {
		a.Errorf("no request reached %s", path)
	}
	// Elizago has a plugin of the same name, which must not have stood in.
	for _, r := range a.model.log() {
		if !javaScriptClient.MatchString(r.userAgent) {
			a.Errorf("%s was requested by %q, and not from the TypeScript host", r.path, r.userAgent)
		}
	}
}

func (a *agent) wantStreamedPong() {
	a.Helper()
	a.want(strings.Join(a.sayStreaming("ping"), ""), "pong")
	if !a.model.received(func(r modelRequest) bool { return r.Stream }) {
		a.Error("the plugin never asked for a stream")
	}
}
