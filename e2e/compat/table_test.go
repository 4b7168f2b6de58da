// Package compat runs published ElizaOS plugins, unmodified, in the real binary
// against fakes on loopback. The script ./install fetches them.
package compat

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// The folders of testdata, each named for the version of @elizaos/core in it.
const (
	core172      = "core-1.7.2"
	core173      = "core-1.7.3-alpha.4"
	coreAlpha114 = "core-2.0.0-alpha.114"
	coreAlpha537 = "core-2.0.0-alpha.537"
)

const pluginPrefix = "@elizaos/plugin-"

// These are installed for the plugins that need them, and have no scenario of their own.
var supporting = []string{"sql", "rolodex"}

func TestTheTableListsWhatIsInstalled(t *testing.T) {
	page := read(t, "../../docs/compatibility.md")
	rows := 0
	for _, core := range []string{core172, core173, coreAlpha114, coreAlpha537} {
		var manifest struct{ Dependencies, Overrides map[string]string }
		if err := json.Unmarshal([]byte(read(t, filepath.Join("testdata", core, "package.json"))), &manifest); err != nil {
			t.Fatal(err)
		}
		coreVersion := strings.TrimPrefix(core, "core-")
		if got := manifest.Overrides["@elizaos/core"]; got != coreVersion {
			t.Errorf("%s overrides core to %q", core, got)
		}

		pins := maps.Clone(manifest.Overrides)
		maps.Copy(pins, manifest.Dependencies)
		for name, version := range pins {
			plugin, isPlugin := strings.CutPrefix(name, pluginPrefix)
			want := fmt.Sprintf("`%s@%s`", name, version)
			switch {
			case !isPlugin:
				continue
			case manifest.Dependencies[name] != "" && !slices.Contains(supporting, plugin):
				want = fmt.Sprintf("\n| `%s` | %s | %s |", plugin, version, coreVersion)
				rows++
			}
			if !strings.Contains(page, want) {
				t.Errorf("docs/compatibility.md lacks %q, which %s installs", want, core)
			}
		}
	}
	if got := strings.Count(page, "\n| `"); got != rows {
		t.Errorf("docs/compatibility.md lists %d plugins, and %d are installed", got, rows)
	}
}

func TestLockFilesSuitAnyRegistry(t *testing.T) {
	for _, core := range []string{core172, core173, coreAlpha114, coreAlpha537} {
		if strings.Contains(read(t, filepath.Join("testdata", core, "package-lock.json")), `"resolved"`) {
			t.Errorf("the lock file of %s names a registry: run npm install --ignore-scripts --legacy-peer-deps --omit-lockfile-registry-resolved", core)
		}
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
