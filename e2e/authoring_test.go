package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// greeter is a plugin that testdata/authoring has once in each language.
type greeter struct {
	dir    string
	source string   // the file that tests edit
	env    []string // what building it needs
}

func typeScriptGreeter(t *testing.T) greeter {
	installed(t, "node")
	return greeter{dir: "testdata/authoring/ts", source: "src/phrase.js"}
}

func replaceInFile(path, old, replacement string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return os.WriteFile(path, []byte(strings.Replace(string(text), old, replacement, 1)), 0o600)
}

func runAuthoringScript(t *testing.T, name string, setup func(*testscript.Env) error) {
	testscript.Run(t, testscript.Params{
		Files:               []string{filepath.Join("testdata", "authoring", name+".txtar")},
		RequireExplicitExec: true,
		Setup:               setup,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"replace": func(ts *testscript.TestScript, _ bool, args []string) {
				ts.Check(replaceInFile(ts.MkAbs(args[0]), args[1], args[2]))
			},
		},
	})
}

func TestTestingATypeScriptPlugin(t *testing.T) {
	testGreeter(t, typeScriptGreeter(t))
}

// testGreeter runs the manual's scenario, among the plugin's other tests.
func testGreeter(t *testing.T, plugin greeter) {
	t.Parallel()
	manual, err := os.ReadFile("../docs/testing.md")
	if err != nil {
		t.Fatal(err)
	}
	scenario := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindSubmatch(manual)[1]
	runAuthoringScript(t, "plugin", func(env *testscript.Env) error {
		env.Vars = append(append(env.Vars, plugin.env...), "SOURCE="+plugin.source)
		if err := os.CopyFS(env.WorkDir, os.DirFS(plugin.dir)); err != nil {
			return err
		}
		if err := os.Mkdir(filepath.Join(env.WorkDir, "scenarios"), 0o700); err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(env.WorkDir, "scenarios", "greet.yaml"), scenario, 0o600)
	})
}
