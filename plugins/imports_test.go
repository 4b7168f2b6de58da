package plugins

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestTheCoreImportsNoPlugin(t *testing.T) {
	const module = "github.com/elizago/elizago"
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, module+"/...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(strings.ReplaceAll(string(listing), module+"/", "")) {
		importer, imports, _ := strings.Cut(line, " ")
		if folder, _, _ := strings.Cut(importer, "/"); slices.Contains([]string{"plugins", "cmd", "examples", "bench", "e2e"}, folder) {
			continue
		}
		for path := range strings.FieldsSeq(imports) {
			plugin, isPlugin := strings.CutPrefix(path, "plugins/")
			if isPlugin && plugin != "bootstrap" && (plugin != "standard" || importer != "cli") {
				t.Errorf("%s imports %s; let the plugin declare what the core must know, in its Loading", importer, path)
			}
		}
	}
}
