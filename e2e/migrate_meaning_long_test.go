//go:build long

package e2e

import (
	"os"
	"path/filepath"
	"testing"
)

// elizaOSVariables tells a script where ElizaOS's runtime, the published 0.x plugins and the compiler are.
func elizaOSVariables(t *testing.T) []string {
	dir, err := filepath.Abs("migration")
	if err == nil {
		_, err = os.Stat(filepath.Join(dir, "node_modules"))
	}
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("run npm run setup in e2e/migration to run this test")
	} else if err != nil {
		t.Fatal(err)
	}
	return []string{"ELIZAOS=" + dir, "TSC=" + filepath.Join(typeScriptTools(t), "typescript", "bin", "tsc")}
}

func TestMigratedCodeKeepsItsMeaning(t *testing.T) {
	t.Parallel()
	installed(t, "bun")
	runMigrateScript(t, "meaning", elizaOSVariables(t)...)
}

func TestMigratePublishedPlugins(t *testing.T) {
	t.Parallel()
	runMigrateScript(t, "published", elizaOSVariables(t)...)
}
