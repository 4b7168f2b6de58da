package catalog

import (
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/platform/settings"
)

func TestSelect(t *testing.T) {
	c := Catalog{
		First: elizago.Plugin{Name: "bootstrap"},
		Linked: []elizago.Plugin{
			{Name: "offline", Loading: elizago.Loading{Kind: elizago.PluginFallback}},
			{Name: "openai", Loading: elizago.Loading{Kind: elizago.PluginVendor, Settings: []string{"O"}}},
			{Name: "anthropic", Loading: elizago.Loading{Kind: elizago.PluginVendor, Settings: []string{"A"}}},
			{Name: "ollama", Loading: elizago.Loading{Kind: elizago.PluginVendor, Settings: []string{"L"}, NeedsNoSetting: true}},
			{Name: "weather", Dependencies: []string{"@elizaos/plugin-maps"}}, {Name: "maps"},
			{Name: "local", Models: []elizago.Model{{Type: elizago.TextLarge}}},
		},
	}
	for _, test := range []struct{ name, named, env, want, missing string }{
		{name: "nothing"},
		{name: "settings choose", env: "A O", want: "openai anthropic"},
		{name: "the character chooses", named: "@elizaos-plugins/plugin-anthropic", env: "A O", want: "anthropic"},
		{name: "its choice has no key", named: "@elizaos/plugin-openai", env: "A", want: "anthropic openai"},
		{name: "its choice needs none", named: "ollama", env: "O", want: "ollama"},
		{name: "a model of its own", named: "local", env: "O", want: "local"},
		{name: "built in", named: "@elizaos/plugin-sql @elizaos/plugin-bootstrap offline"},
		{name: "dependencies", named: "weather @acme/plugin-maps", want: "weather maps", missing: "@acme/plugin-maps"},
	} {
		env := settings.Environment{}
		for name := range strings.FieldsSeq(test.env) {
			env[name] = "set"
		}
		wishes := Wishes{Character: elizago.Character{Plugins: strings.Fields(test.named)}}
		plugins, missing := c.Select(wishes, env), c.Unlinked(wishes.Character.Plugins)
		var names []string
		for _, plugin := range plugins[1 : len(plugins)-1] {
			names = append(names, plugin.Name)
		}
		if got := strings.Join(names, " "); got != test.want || strings.Join(missing, " ") != test.missing {
			t.Errorf("%s: got %q, missing %q", test.name, got, missing)
		}
	}

	child := elizago.Plugin{Name: "@elizaos/plugin-maps", Description: "from npm"}
	plugins := c.Select(Wishes{Also: []string{"maps"}, Children: []elizago.Plugin{child}, ChildHasModel: true}, settings.Environment{"O": "set"})
	if len(plugins) != 3 || plugins[1].Description != child.Description {
		t.Errorf("a child should replace its namesake, and its model the vendors': %+v", plugins)
	}
}
