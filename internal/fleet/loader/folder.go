package loader

import (
	"os"
	"path/filepath"
	"strings"
)

// PluginFolder reports whether dir is the folder of a plugin or of an ElizaOS
// project, which a command without a character then runs.
func PluginFolder(dir string) bool {
	if exists(filepath.Join(dir, "plugin.json")) {
		return true
	}
	if m := readManifest(dir); m.AgentConfig != nil || m.PackageType != "" || m.dependsOn("@elizaos/core") && (m.built(dir) || sourceEntry(dir) != "") {
		return true
	}
	program, _ := os.ReadFile(filepath.Join(dir, "main.go")) // Without one it is no Go plugin.
	return strings.Contains(string(program), "child.Serve(")
}
