package install

import (
	"os"
	"strings"
	"testing"

	"github.com/elizago/elizago/internal/format/manifest"
)

func TestOrderOfCores(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ name, version, declared, want string }{
		{"a", "1.0.0", "1.0.9", "1.7.2,1.0.9,1.7.3-alpha.4"},
		{"a", "1.0.0", "latest", "1.7.2,1.7.3-alpha.4"},
		{"a", "1.0.0", "", ",1.7.2,1.7.3-alpha.4"},
		{"a", "2.0.0-alpha.1", "workspace:*", "2.0.0-alpha.114,2.0.0-alpha.537,1.7.2"},
		{"a", "1.0.0", "2.0.0-alpha.537", "2.0.0-alpha.537,2.0.0-alpha.114,1.7.2"},
		{"@elizaos/plugin-mcp", "1.8.2", "*", "1.7.3-alpha.4,1.7.2"},
	} {
		d := draft{Pin: manifest.Pin{Name: test.name, Version: test.version}}
		d.manifest.Version, d.needs.PeerDependencies = test.version, map[string]string{corePackage: test.declared}
		if got := strings.Join(d.cores(), ","); got != test.want {
			t.Errorf("%v: got %s", test, got)
		}
	}
}

func TestTheDocumentedRegistry(t *testing.T) {
	t.Parallel()
	b := newBench(t)
	page, err := os.ReadFile("../../../docs/installing.md")
	b.check(err)
	_, index, _ := strings.Cut(string(page), "```json")
	index, _, _ = strings.Cut(index, "```")
	b.Registries.Places = []string{b.write(t.TempDir(), files{"index.json": index})}
	b.publish(plugin("@you/plugin-wind", "1.0.0", "", ""))
	b.add("wind")
	b.equal("source", b.pinned("plugin-wind").Source, "@you/plugin-wind")
}
