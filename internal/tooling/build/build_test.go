package build

import (
	"os"
	"path/filepath"
	"testing"

	_ "github.com/elizago/elizago/internal" // The source to build against.
	"github.com/elizago/elizago/internal/platform/gotool"
)

func TestModuleKeepsTheVersionAndAPluginsReplacements(t *testing.T) {
	t.Setenv("GOPROXY", "off")
	dir := t.TempDir()
	for name, goMod := range map[string]string{
		"tides": "require (\n" + gotool.Path + " v0.0.0\nexample.com/moon v1.0.0\n)\nreplace example.com/moon => ../moon\n",
		"moon":  "",
	} {
		if err := os.Mkdir(filepath.Join(dir, name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(dir, name, "go.mod"), []byte("module example.com/"+name+"\ngo 1.26.0\n"+goMod), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	tides, err := gotool.FindModule(filepath.Join(dir, "tides"))
	if err != nil {
		t.Fatal(err)
	}
	for version, want := range map[string]string{
		"v1.2.3":  "v1.2.3",
		"(devel)": "v0.0.0",
		"v0.0.0-20260102030405-0123456789ab+dirty": "v0.0.0-20260102030405-0123456789ab",
	} {
		module := t.TempDir()
		if err := (Binary{Version: version, Plugins: []Plugin{{Path: tides.Path(), Local: &tides}}}).writeModule(module); err != nil {
			t.Fatal(err)
		}
		got, err := gotool.Output(gotool.Bare(t.Context(), module, "off", "list", "-mod=mod", "-m", "-f", "{{.Version}}", gotool.Path, "example.com/moon"))
		if err != nil || got != want+"\nv1.0.0" {
			t.Errorf("%s: got %q, %v; want %s", version, got, err, want)
		}
	}
}
