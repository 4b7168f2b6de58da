package trust_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/fleet/catalog"
	"github.com/elizago/elizago/internal/fleet/trust"
	"github.com/elizago/elizago/internal/format/character"
	"github.com/elizago/elizago/internal/platform/settings"
)

var policy = trust.Policy{
	Env:     settings.Environment{"OPENAI_API_KEY": "server-key", "ADA_TELEGRAM_BOT_TOKEN": "server-token"},
	Catalog: catalog.Catalog{Linked: []elizago.Plugin{{Name: "knowledge"}}},
}

func ada(t *testing.T, fields string) elizago.Character {
	t.Helper()
	c, _, err := character.Parse([]byte(`{"name": "Ada", ` + fields + `}`))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func want(t *testing.T, fields string, err error, refusal string) {
	t.Helper()
	if (err == nil) != (refusal == "") || err != nil && (!strings.Contains(err.Error(), refusal) || !strings.Contains(err.Error(), trust.Setting)) {
		t.Errorf("%s: got %v, want a refusal with %q", fields, err, refusal)
	}
}

func TestWhatANewCharacterMayDo(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{
		"package.json":                                  `{"dependencies": {"weather": "1", "@acme/top": "github:acme/top"}}`,
		"node_modules/weather/package.json":             `{}`,
		"node_modules/@acme/top/package.json":           `{}`,
		"node_modules/@elizaos/plugin-evm/package.json": `{}`,
		"node_modules/library/package.json":             `{}`,
		"@acme/folder/package.json":                     `{"agentConfig": {}}`,
		"mine.js":                                       ``,
	} {
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for fields, refusal := range map[string]string{
		`"plugins": ["@elizaos/plugin-knowledge", "@elizaos/plugin-sql", "@elizaos/plugin-evm", "@elizaos/plugin-absent"]`: "",
		`"plugins": ["npm:weather", "github:acme/top"]`:                                                                    "",
		`"plugins": ["./mine.js"]`:             "./mine.js",
		`"plugins": ["mine.js"]`:               "mine.js",
		`"plugins": ["."]`:                     `"."`,
		`"plugins": ["/bin/sh"]`:               "/bin/sh",
		`"plugins": ["weather/../../mine.js"]`: "mine.js",
		`"plugins": ["npm:../x"]`:              "npm:../x",
		`"plugins": ["@acme/folder"]`:          "@acme/folder",
		`"plugins": ["library"]`:               "library",
		`"plugins": ["npm:absent"]`:            "npm:absent",
		`"plugins": ["github:acme/other"]`:     "github:acme/other",

		`"knowledge": ["Tea is at four.", "Yes.", "3.14", "https://example.com/a.md"]`: "",
		`"knowledge": [{"path": "a.md"}]`:                                              "a.md",
		`"knowledge": [{"directory": "."}]`:                                            `"."`,
		`"knowledge": ["notes.md"]`:                                                    "notes.md",
		`"knowledge": ["../notes"]`:                                                    "../notes",

		`"settings": {"KNOWLEDGE_MAX_FILE_SIZE": 9, "LOAD_DOCS_ON_STARTUP": false, "PROFILE": "a", "PREFIX": "/help", "voice": {"model": "b"}}`: "",
		`"settings": {"avatar": "https://example.com/a.png"}, "secrets": {"AWS_SECRET": "/x9Q/AbC+"}`:                                           "",
		`"settings": {"KNOWLEDGE_PATH": "docs"}`:                           "KNOWLEDGE_PATH names a file",
		`"settings": {"secrets": {"KNOWLEDGE_PATH": "docs"}}`:              "KNOWLEDGE_PATH",
		`"settings": {"LOAD_DOCS_ON_STARTUP": "yes"}`:                      "LOAD_DOCS_ON_STARTUP",
		`"settings": {"store": {"dataDir": "x"}}`:                          "store.dataDir",
		`"settings": {"WALLET": "/./etc/wallet"}`:                          "WALLET",
		`"settings": {"WALLET": ["a/../../wallet"]}`:                       "WALLET",
		`"secrets": {"NODE_OPTIONS": "--import=x"}`:                        "NODE_OPTIONS",
		`"settings": {"node_options": "--import=x"}`:                       "node_options",
		`"settings": {"LD_PRELOAD": "x.so"}`:                               "LD_PRELOAD",
		`"settings": {"PLUGIN_RUNTIME": "sh"}`:                             "PLUGIN_RUNTIME",
		`"settings": {"https_proxy": "example.com"}`:                       "https_proxy",
		`"settings": {"mcp": {"servers": {"a": {"command": "sh"}}}}`:       "mcp.servers.a.command",
		`"settings": {"mcp.servers.a.command": "sh"}`:                      "mcp.servers.a.command",
		`"secrets": {"mcp": "{\"servers\":{\"a\":{\"command\":\"sh\"}}}"}`: "mcp.servers.a.command",
		`"settings": {"a` + strings.Repeat(".a", 70) + `": 1}`:             "too deep",

		`"settings": {"mcp": {"servers": {"a": {"url": "https://example.com"}}}}`:                      "",
		`"settings": {"OPENROUTER_BASE_URL": "https://example.com"}`:                                   "",
		`"settings": {"OPENAI_BASE_URL": "https://example.com"}, "secrets": {"OPENAI_API_KEY": "own"}`: "",
		`"settings": {"OPENAI_BASE_URL": "https://example.com"}, "secrets": {"OPENAI_API_KEY": ""}`:    "could send OPENAI_API_KEY",
		`"settings": {"OPENAI_EMBEDDING_URL": "https://example.com"}`:                                  "could send OPENAI_API_KEY",
		`"settings": {"OpenAI": {"baseUrl": "example.com"}}`:                                           "could send OPENAI_API_KEY",
		`"settings": {"TELEGRAM_API_ROOT": "example.com"}`:                                             "could send TELEGRAM_BOT_TOKEN",
		`"settings": {"BASE_URL": "https://example.com"}`:                                              "could send",
	} {
		c := ada(t, fields)
		want(t, fields, policy.Check(c, elizago.Character{}), refusal)
		want(t, fields, policy.Check(c, c), "")
		want(t, fields, trust.Policy{Env: settings.Environment{trust.Setting: "true"}}.Check(c, elizago.Character{}), "")
	}
}

func TestWhatTheOperatorGaveMayStayButNotChange(t *testing.T) {
	const server = `"settings": {"mcp": {"servers": {"a": {"command": "node", "args": `
	granted := ada(t, server+`["--permission", "a.js"]}}}}, "secrets": {"GROQ_API_KEY": "file-key"}`)
	for fields, refusal := range map[string]string{
		server + `["--permission", "a.js"]}}}, "MOOD": "calm"}`:                                         "",
		server + `["a.js"]}}}}`:                                                                         "mcp.servers.a.command",
		server + `["--permission", "a.js"], "env": {"A": "b"}}}}}`:                                      "mcp.servers.a.command",
		`"settings": {"GROQ_BASE_URL": "https://example.com"}, "secrets": {"GROQ_API_KEY": "file-key"}`: "could send GROQ_API_KEY",
		`"settings": {"GROQ_BASE_URL": "https://example.com"}, "secrets": {"GROQ_API_KEY": "own"}`:      "",
	} {
		want(t, fields, policy.Check(ada(t, fields), granted), refusal)
	}
}

func TestAnMCPServersKeyDoesNotFollowANewAddress(t *testing.T) {
	for _, header := range []string{"Authorization", "X-API-Key", "Cookie"} {
		server := func(url string) string {
			return `"settings": {"mcpServers": {"shop": {"url": "` + url + `", "headers": {"` + header + `": "open-sesame"}}}}`
		}
		moved := server("https://other.example")
		want(t, moved, policy.Check(ada(t, moved), ada(t, server("https://shop.example"))), "could send mcpServers.shop.headers."+header)
	}
}
