package cli

import (
	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/fleet/catalog"
	"github.com/elizago/elizago/plugins/anthropic"
	"github.com/elizago/elizago/plugins/bootstrap"
	"github.com/elizago/elizago/plugins/offline"
	"github.com/elizago/elizago/plugins/openai"
)

func newCatalog(linked []elizago.Plugin) catalog.Catalog {
	return catalog.Catalog{
		First: bootstrap.Plugin(),
		Last:  offline.Plugin(),
		// When several are set up, this is the order of fallback.
		Vendors: []catalog.Vendor{
			{Plugin: openai.Plugin(), Settings: []string{"OPENAI_API_KEY", "OPENAI_BASE_URL"}},
			{Plugin: openai.Azure(), Settings: []string{"AZURE_OPENAI_ENDPOINT"}},
			{Plugin: anthropic.Plugin(), Settings: []string{"ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL"}},
			{Plugin: openai.OpenRouter(), Settings: []string{"OPENROUTER_API_KEY", "OPENROUTER_BASE_URL"}},
			{Plugin: openai.Gemini(), Settings: []string{"GOOGLE_GENERATIVE_AI_API_KEY", "GOOGLE_BASE_URL"}},
			{Plugin: openai.Groq(), Settings: []string{"GROQ_API_KEY", "GROQ_BASE_URL"}},
			{Plugin: openai.Ollama(), Settings: []string{"OLLAMA_API_ENDPOINT", "OLLAMA_API_URL"}, NeedsNothing: true},
		},
		Linked: linked,
	}
}

// defaultCharacter is the agent when no file is given. It goes on no platform unasked.
func defaultCharacter(available catalog.Catalog) elizago.Character {
	character := elizago.Character{
		Name:   "Eliza",
		System: "You are Eliza, a helpful assistant. Be brief and honest, and say so when you do not know.",
	}
	for _, plugin := range available.Linked {
		if plugin.Name != "telegram" && plugin.Name != "discord" {
			character.Plugins = append(character.Plugins, plugin.Name)
		}
	}
	return character
}
