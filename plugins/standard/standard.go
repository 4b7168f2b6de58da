// Package standard lists the plugins that every command line has, whatever else is linked in.
package standard

import (
	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/anthropic"
	"github.com/elizago/elizago/plugins/offline"
	"github.com/elizago/elizago/plugins/openai"
)

// Plugins returns the model vendors in their order of fallback, and the plugin that answers without one.
func Plugins() []elizago.Plugin {
	return []elizago.Plugin{
		openai.Plugin(), openai.Azure(), anthropic.Plugin(), openai.OpenRouter(), openai.Gemini(), openai.Groq(), openai.Ollama(),
		offline.Plugin(),
	}
}
