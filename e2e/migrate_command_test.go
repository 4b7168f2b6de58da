package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// runMigrateScript gives a script the 0.x plugins in the folders tides and harbour.
func runMigrateScript(t *testing.T, name string, vars ...string) {
	installed(t, "git")
	testscript.Run(t, testscript.Params{
		Files:               []string{filepath.Join("testdata", "migrate", name+".txtar")},
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, "HOME="+env.WorkDir, "GIT_CEILING_DIRECTORIES="+filepath.Dir(env.WorkDir),
				"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com")
			env.Vars = append(env.Vars, vars...)
			for _, plugin := range []string{"tides", "harbour"} {
				if err := os.CopyFS(filepath.Join(env.WorkDir, plugin), os.DirFS(filepath.Join("testdata", "migrate", plugin))); err != nil {
					return err
				}
			}
			return nil
		},
	})
}

func TestMigrateCommand(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"git", "folder", "character"} {
		runMigrateScript(t, name)
	}
}
