package loader

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/format/manifest"
	"github.com/elizago/elizago/internal/platform/disk"
)

// packageJSON is the part of a package.json that says what a folder is.
type packageJSON struct {
	Name, Main, Module, PackageType                 string
	Exports                                         any
	AgentConfig                                     json.RawMessage
	Dependencies, DevDependencies, PeerDependencies map[string]string
}

// readManifest gives what it can. The TypeScript host reports a file that is broken.
func readManifest(dir string) (m packageJSON) {
	_ = manifest.Decode(dir, manifest.TypeScript, &m)
	return m
}

func (m packageJSON) dependsOn(name string) bool {
	return m.Dependencies[name]+m.DevDependencies[name]+m.PeerDependencies[name] != ""
}

func (m packageJSON) entries() []string {
	return slices.DeleteFunc(append(exported(m.Exports), m.Module, m.Main), func(entry string) bool { return entry == "" })
}

func exported(exports any) []string {
	switch exports := exports.(type) {
	case string:
		return []string{exports}
	case map[string]any:
		var entries []string
		for _, condition := range []string{".", "node", "import", "default", "require"} {
			entries = append(entries, exported(exports[condition])...)
		}
		return entries
	}
	return nil
}

func isTypeScript(path string) bool { return strings.HasSuffix(filepath.Ext(path), "ts") }

// built reports whether the package has an entry that Node can import as it is.
func (m packageJSON) built(dir string) bool {
	return slices.ContainsFunc(m.entries(), func(entry string) bool { return !isTypeScript(entry) && disk.Exists(dir, entry) })
}

// sourceEntry returns the file to compile in a folder that is not built, or "".
func sourceEntry(dir string) string {
	return firstFile(dir, slices.Concat(readManifest(dir).entries(), authoredEntries, []string{"index.js", "index.mjs"}))
}

// authoredEntries are where the source of a built package begins.
var authoredEntries = []string{"src/index.ts", "index.ts", "src/index.js"}

// firstFile returns the path of the first of the names that dir has, or "".
func firstFile(dir string, names []string) string {
	if i := slices.IndexFunc(names, func(name string) bool { return disk.Exists(dir, name) }); i >= 0 {
		return filepath.Join(dir, names[i])
	}
	return ""
}

// PluginFolder reports whether dir is the folder of a plugin or of an ElizaOS
// project, which a command without a character then runs.
func PluginFolder(dir string) bool {
	if disk.Exists(dir, "plugin.json") {
		return true
	}
	if m := readManifest(dir); m.AgentConfig != nil || m.PackageType != "" || m.dependsOn("@elizaos/core") && (m.built(dir) || sourceEntry(dir) != "") {
		return true
	}
	program, _ := os.ReadFile(filepath.Join(dir, "main.go")) // Without one it is no Go plugin.
	return strings.Contains(string(program), "child.Serve(")
}
