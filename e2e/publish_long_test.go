//go:build long

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/elizago/elizago/internal/tooling/github/githubtest"
)

// author is somebody at a shell, outside the checkout, whose GitHub is on loopback.
type author struct {
	*testing.T
	dir string
	env []string
}

func newAuthor(t *testing.T) *author {
	t.Parallel()
	installed(t, "git")
	github, home := githubtest.New(t), t.TempDir()
	config := fmt.Sprintf("[url \"%s/\"]\n\tinsteadOf = https://github.com/\n", github.URL)
	if err := os.WriteFile(filepath.Join(home, "gitconfig"), []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	// The caches of Go and npm are shared. Keys and registries are not.
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return slices.ContainsFunc([]string{"OPENAI_", "ANTHROPIC_", "OLLAMA_", "ELIZAGO_"}, func(prefix string) bool {
			return strings.HasPrefix(variable, prefix)
		})
	})
	return &author{T: t, dir: t.TempDir(), env: append(env,
		"GIT_CONFIG_GLOBAL="+filepath.Join(home, "gitconfig"), "GIT_CONFIG_NOSYSTEM=1",
		"GITHUB_API_URL="+github.API, "GITHUB_TOKEN="+githubtest.Token,
	)}
}

func (a *author) useVerdaccio() (url string) {
	url, npmrc := startVerdaccio(a.T)
	a.env = slices.DeleteFunc(a.env, func(variable string) bool { return strings.HasPrefix(strings.ToUpper(variable), "NPM_CONFIG_") })
	a.env = append(a.env, "NPM_CONFIG_USERCONFIG="+npmrc, "NPM_CONFIG_REGISTRY="+url)
	return url
}

// run stays in the folder where the script ends.
func (a *author) run(script string, fails bool, fragments []string) string {
	a.Helper()
	last := filepath.Join(a.TempDir(), "pwd")
	cmd := exec.CommandContext(a.Context(), "sh", "-ec", script+"\npwd >\"$0\"", last)
	cmd.Dir, cmd.Env = a.dir, a.env
	output, err := cmd.CombinedOutput()
	a.Logf("$ %s\n%s", script, output)
	for _, fragment := range append(fragments, "") {
		if (err != nil) != fails || !strings.Contains(string(output), fragment) {
			a.Fatalf("got %v; want failure: %t, with %q", err, fails, fragment)
		}
	}
	if dir, err := os.ReadFile(last); err == nil {
		a.dir = strings.TrimSpace(string(dir))
	}
	return string(output)
}

func (a *author) succeeds(script string, fragments ...string) string {
	a.Helper()
	return a.run(script, false, fragments)
}

func (a *author) fails(script string, fragments ...string) {
	a.Helper()
	a.run(script, true, fragments)
}

// createScript makes a plugin that has no dependencies to install, and goes to its folder.
func (a *author) createScript() {
	a.succeeds(`elizago create plugin-bell --lang ts --no-install --yes
		cd plugin-bell
		rm -r src/* tests scenarios/* tsconfig.json
		echo 'export default { name: "bell", description: "Rings" };' >src/index.js
		echo 'turns: [{ user: Hi, model: [{ say: Ding }], expect: { reply: Ding } }]' >scenarios/ring.yaml
		cat >package.json <<END
{
  "name": "@author/plugin-bell", "version": "1.0.0", "description": "Rings", "type": "module", "main": "dist/index.js",
  "files": ["dist"], "scripts": {"build": "mkdir -p dist && cp src/index.js dist"},
  "agentConfig": {"pluginType": "elizaos:plugin:1.0.0", "pluginParameters": {}}
}
END`)
}

func TestPublishToNPM(t *testing.T) {
	a := newAuthor(t)
	url := a.useVerdaccio()
	a.createScript()
	a.succeeds("touch ../anonymous; git init --quiet --bare ../registry.git")
	const signedOut = "NPM_CONFIG_USERCONFIG=../anonymous "

	a.succeeds(signedOut+"elizago publish --npm --dry-run", "still the placeholder", "  dist/index.js\n", "Nothing was published")
	a.fails(signedOut+"elizago publish --npm", "ENEEDAUTH", "the same command goes on")
	a.succeeds("elizago publish --npm", "plugins add npm:@author/plugin-bell\n")
	a.succeeds("cd ..; elizago publish plugin-bell --npm --registry registry.git; cd plugin-bell", "It was published before")
	a.succeeds("git -C ../registry.git show HEAD:index.json", `"@author/plugin-bell": "npm:@author/plugin-bell"`)
	a.fails("echo More >>README.md; elizago publish --npm", "with other files; raise the version")
	a.succeeds("sed -i.old '2s/1.0.0/1.1.0-rc.1/' package.json; elizago publish --npm", "plugins add npm:@author/plugin-bell@1.1.0-rc.1")
	a.succeeds("npm dist-tag ls @author/plugin-bell", "latest: 1.0.0\nnext: 1.1.0-rc.1")
	a.fails("elizago publish --npm --registry "+url, "set NPM_CONFIG_REGISTRY")
}

func TestPublishChecksThePackage(t *testing.T) {
	a := newAuthor(t)
	installed(t, "npm")
	a.createScript()
	a.fails(`echo BELL_API_KEY=ding-dong-ding >.env
		echo 'turns: [{ user: Hi, model: [{ say: Ding }], expect: { reply: Dong } }]' >scenarios/ring.yaml
		echo 'ding-dong-ding' >made.txt; echo made.txt >>.gitignore
		npm pkg set --json private=true 'files=["made.txt"]' 'module="lib/index.js"' 'dependencies.rope="workspace:*"'
		elizago publish --npm --test`,
		"Dong", `says "private"`, "lib/index.js is not in the package", `rope at "workspace:*"`,
		"made.txt:1 has the value of BELL_API_KEY", "the checklist fails at: Tests, Package, No secrets")
}
