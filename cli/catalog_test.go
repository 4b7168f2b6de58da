package cli

import (
	"slices"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/fleet/catalog"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/plugins/discord"
	"github.com/elizago/elizago/plugins/knowledge"
	"github.com/elizago/elizago/plugins/mcp"
	"github.com/elizago/elizago/plugins/telegram"
)

func TestLinkedPluginsLoadAsTheyDeclare(t *testing.T) {
	available := newCatalog([]elizago.Plugin{
		knowledge.Plugin(), mcp.Plugin(), telegram.Plugin(), discord.Plugin(),
		{Name: "dice"},
		{Name: "pager", Loading: elizago.Loading{Kind: elizago.PluginConnector, Settings: []string{"PAGER_TOKEN"}}},
		{Name: "acme", Loading: elizago.Loading{Kind: elizago.PluginVendor, Settings: []string{"ACME_API_KEY"}}},
	})
	eliza, ada := defaultCharacter(available), elizago.Character{Name: "Ada"}
	for _, test := range []struct {
		name             string
		character        elizago.Character
		named, env, want string
	}{
		{name: "the default agent has no connector", character: eliza, want: "knowledge mcp dice"},
		{name: "a connector's setting", character: eliza, env: "PAGER_TOKEN", want: "knowledge mcp dice pager"},
		{name: "a token that switches nothing on", character: ada, env: "TELEGRAM_BOT_TOKEN DISCORD_API_TOKEN"},
		{name: "named connectors", character: ada, named: "@elizaos/plugin-pager telegram", want: "pager telegram"},
		{name: "documents", character: elizago.Character{Knowledge: []elizago.Knowledge{{Text: "A fact."}}}, want: "knowledge"},
		{name: "settings", character: ada, env: "mcpServers LOAD_DOCS_ON_STARTUP", want: "knowledge mcp"},
		{name: "vendors", character: ada, env: "OLLAMA_API_URL ACME_API_KEY ANTHROPIC_BASE_URL OPENAI_API_KEY", want: "acme openai anthropic ollama"},
		{name: "a named vendor", character: ada, named: "acme", env: "ACME_API_KEY OPENAI_API_KEY", want: "acme"},
		{name: "a vendor that needs no setting", character: ada, named: "ollama", env: "OPENAI_API_KEY", want: "ollama"},
		{name: "a key without an address", character: ada, env: "AZURE_OPENAI_API_KEY OLLAMA_API_KEY"},
	} {
		env := settings.Environment{}
		for name := range strings.FieldsSeq(test.env) {
			env[name] = "true"
		}
		var got []string
		for _, plugin := range available.Select(catalog.Wishes{Character: test.character, Also: strings.Fields(test.named)}, env) {
			got = append(got, plugin.Name)
		}
		if want := strings.Fields("bootstrap " + test.want + " offline"); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", test.name, got, want)
		}
	}

	const provided = "dice pager acme openai azure-openai anthropic openrouter google-genai groq ollama"
	if got := strings.Join(available.Provided(), " "); got != provided {
		t.Errorf("a TypeScript plugin may depend on %q, want %q", got, provided)
	}
}
