package install

import (
	"context"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/manifest"
)

const withParameters = `, "agentConfig": {"pluginParameters": {
	"TIDE_API_KEY": {"required": true}, "TIDE_PORT": {"required": true}, "TIDE_LATER": {"required": true},
	"TIDE_UNIT": {"required": true, "default": "m"}, "TIDE_EXTRA": {}
}}`

func TestAFailureChangesNothing(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	folder := func(content files) string { return b.write(t.TempDir(), content) }
	good := folder(plugin("plugin-good", "1.0.0", "", ""))
	for want, content := range map[string]files{
		"broken":                 plugin("a", "1.0.0", "", `throw new Error("broken");`),
		"exports no plugin":      {"index.js": "export const a = 1;"},
		"not a plugin":           {"index.js": `export default {agents: [{character: {name: "A"}}]};`},
		"elizago migrate":        plugin("a", "1.0.0", `, "dependencies": {"@elizaos/core": "^0.25.9"}`, ""),
		"0.x (it has clients)":   {"index.js": `export default {name: "a", clients: [{}]};`},
		"cannot be a plugin's":   plugin("../a", "1.0.0", "", ""),
		"always runs in its":     plugin("@elizaos/plugin-sql", "1.0.0", "", ""),
		"is installed already":   plugin("plugin-good", "1.0.0", "", ""),
		`plugin "moon"; add tha`: {"index.js": `export default {name: "a", dependencies: ["moon"]};`},
	} {
		b.refusesToAdd(want, good, folder(content))
	}

	// The last step fails, after the store, the lock and the character have been written.
	b.Ask = func(elizago.Parameter) (string, error) { return "no file can hold \x00", nil }
	asking := folder(plugin("plugin-tide", "1.0.0", withParameters, ""))
	b.refuses("Nothing has changed", func() error { return b.Add(t.Context(), []string{asking}, Options{Copy: true}) })

	ctx, cancel := context.WithCancel(t.Context())
	b.Ask = func(elizago.Parameter) (string, error) {
		b.refusesToAdd("another elizago", good)
		cancel()
		return "", nil
	}
	b.refuses("interrupted", func() error { return b.Add(ctx, []string{asking}, Options{}) })
}

func TestRequiredParametersAreAskedForOnce(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.Env["TIDE_PORT"] = "Oslo"
	var asked []elizago.Parameter
	b.Ask = func(parameter elizago.Parameter) (string, error) {
		asked = append(asked, parameter)
		return files{"TIDE_API_KEY": "hush"}[parameter.Name], nil
	}
	b.add(b.write(t.TempDir(), plugin("plugin-tide", "1.0.0", withParameters, `if (!process.env.TIDE_API_KEY) throw new Error("no key");`)))
	b.equal("asked", asked, []elizago.Parameter{{Name: "TIDE_API_KEY", Required: true, Sensitive: true}, {Name: "TIDE_LATER", Required: true}})
	b.equal(".env", b.read(".env"), "TIDE_API_KEY=hush\n")
	b.equal("advice", strings.Contains(b.said.String(), "elizago env set TIDE_LATER"), true)
	b.equal("the key is shown or pinned", strings.Contains(b.said.String()+b.read(manifest.LockName), "hush"), false)
}

func TestAPluginMayDependOnAnInstalledOne(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.write(b.Dir, files{"tide.mjs": `export default {name: "tide", dependencies: ["knowledge"]};`})
	b.add(b.write(t.TempDir(), plugin("@elizaos/plugin-knowledge", "1.0.0", "", "")), "./tide.mjs")
	// Without npm: the built-in plugin would run.
	b.equal("character", strings.Contains(b.read("character.json"), `"npm:@elizaos/plugin-knowledge",`), true)
	b.equal("description", b.loads("npm:@elizaos/plugin-knowledge"), "1.0.0")
}

func TestAPluginStaysWhileACharacterListsIt(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	b.write(b.Dir, files{"bob.json": `{"name": "Bob", "clients": ["discord"]}`})
	b.Characters = []string{"character.json", "bob.json"}
	b.Chosen = b.Characters
	b.add(b.write(t.TempDir(), plugin("plugin-tide", "1.0.0", "", "")))
	b.refuses("comes from its clients", func() error { return b.Remove(t.Context(), []string{"tide", "discord"}) })
	b.refuses("neither installed nor listed", func() error { return b.Remove(t.Context(), []string{"wind"}) })

	b.Chosen = []string{"./character.json"}
	b.check(b.Remove(t.Context(), []string{"tide"}))
	info, err := b.Info(t.Context(), "tide")
	b.check(err)
	b.equal("status and characters", []any{info.Status, info.Characters}, []any{Linked, []string{"bob.json"}})
}
