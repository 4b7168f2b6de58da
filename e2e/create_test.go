package e2e

import (
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func runCreateScript(t *testing.T, name string, vars ...string) {
	checkout, err := filepath.Abs("..")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Files:               []string{filepath.Join("testdata", "create", name+".txtar")},
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(append(env.Vars, "HOME="+env.WorkDir, "CHECKOUT="+checkout), vars...)
			return nil
		},
	})
}

func TestCreateProjectAndCharacter(t *testing.T) {
	t.Parallel()
	runCreateScript(t, "project")
}

func TestCreateAsksInATerminal(t *testing.T) {
	t.Parallel()
	runCreateScript(t, "form")
}
