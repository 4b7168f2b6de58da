package migrate

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/elizago/elizago/internal/tooling/migrate/project"
)

func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var data []byte
			data, err = os.ReadFile(filepath.Join(dir, name))
			files[name] = string(data)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestAFailureLeavesTheFolderAsItWas(t *testing.T) {
	for name, test := range map[string]struct {
		lastFile string
		last     error
	}{
		"of the last file": {lastFile: "z/no/folder.ts"},
		"after the files":  {lastFile: "z.ts", last: errors.New("no branch")},
	} {
		dir := t.TempDir()
		if err := os.CopyFS(dir, fstest.MapFS{"src/a.ts": {Data: []byte("old")}, "biome.json": {Data: []byte("{}")}}); err != nil {
			t.Fatal(err)
		}
		before := contents(t, dir)
		changes, err := changesOf(dir, project.Plan{
			Files: map[string]string{"src/a.ts": "new", "src/b.ts": "new", test.lastFile: "new"}, Removed: []string{"biome.json"},
		})
		if err != nil {
			t.Fatal(err)
		}
		if _, err := writeAll(dir, changes, true, func() error { return test.last }); err == nil {
			t.Errorf("%s: got no error", name)
		}
		if diff := cmp.Diff(before, contents(t, dir)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestACharacterStaysPrivate(t *testing.T) {
	path := filepath.Join(t.TempDir(), "maren.json")
	if err := os.WriteFile(path, []byte(`{"name": "Maren", "lore": ["Rows."]}`), 0o600); err != nil {
		t.Fatal(err)
	}
	if report, err := Run(t.Context(), Request{Path: path}); err != nil || report.Status != Migrated {
		t.Fatal(report, err)
	}
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("got %v, %v", info, err)
	}
}
