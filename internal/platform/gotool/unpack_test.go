package gotool_test

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	_ "github.com/elizago/elizago/cli" // It carries all the parts.
	"github.com/elizago/elizago/internal/platform/gotool"
	"github.com/elizago/elizago/internal/platform/source"
)

// useCache gives the test its own cache folder, on every system.
func useCache(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData"} {
		t.Setenv(name, dir)
	}
}

// neededFiles asks go for all that the command line and the public packages are built from.
func neededFiles(t *testing.T, env ...string) []string {
	list := exec.Command("go", "list", "-deps", "-json=ImportPath,GoFiles,CgoFiles,CFiles,CXXFiles,HFiles,SFiles,SysoFiles,IgnoredGoFiles,IgnoredOtherFiles,EmbedFiles",
		".", "./cmd/elizago", "./agent", "./child", "./plugintest", "./storetest", "./connector/...", "./modelapi/...", "./plugins/...")
	list.Dir, list.Env, list.Stderr = "../../..", append(os.Environ(), env...), t.Output()
	output, err := list.Output()
	if err != nil {
		t.Fatalf("go list with %s: %v", env, err)
	}
	var files []string
	for packages := json.NewDecoder(bytes.NewReader(output)); packages.More(); {
		var p struct {
			ImportPath                                                     string
			GoFiles, CgoFiles, CFiles, CXXFiles, HFiles, SFiles, SysoFiles []string
			IgnoredGoFiles, IgnoredOtherFiles, EmbedFiles                  []string
		}
		if err := packages.Decode(&p); err != nil {
			t.Fatal(err)
		}
		folder, ours := strings.CutPrefix(p.ImportPath, gotool.Path)
		for _, name := range slices.Concat(p.GoFiles, p.CgoFiles, p.CFiles, p.CXXFiles, p.HFiles, p.SFiles, p.SysoFiles, p.IgnoredGoFiles, p.IgnoredOtherFiles, p.EmbedFiles) {
			if ours && folder != "/internal/vendortest" && !strings.HasSuffix(name, "_test.go") {
				files = append(files, path.Join(".", folder, name))
			}
		}
	}
	return files
}

func TestCarriedSourceIsComplete(t *testing.T) {
	needed := map[string]bool{"go.mod": true, "go.sum": true, "LICENSE": true}
	// A file's embed lines count only where it is compiled. Listing needs no C compiler.
	for _, env := range [][]string{{"GOOS=linux", "CGO_ENABLED=1"}, {"GOOS=darwin", "CGO_ENABLED=1"}, {"GOOS=windows", "CGO_ENABLED=0"}} {
		for _, name := range neededFiles(t, env...) {
			needed[name] = true
		}
	}
	if !needed["internal/remote/node/dist/host.mjs"] {
		t.Fatal("go list does not name embedded files")
	}
	useCache(t)
	dir, err := gotool.Dir()
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range slices.Sorted(maps.Keys(needed)) {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			continue
		}
		part, rest, _ := strings.Cut(name, "/")
		if _, ok := source.Parts[part]; !ok {
			part, rest = ".", name
		}
		t.Errorf("the binary does not carry %s; add to %s a line such as\n//go:embed %s", name, path.Join(part, "source.go"), rest)
	}
}

func TestCarriedSourceHasNoFixturesOrPackages(t *testing.T) {
	for folder, part := range source.Parts {
		err := fs.WalkDir(part, ".", func(name string, _ fs.DirEntry, err error) error {
			if base := path.Base(name); base == "node_modules" || base == "testdata" || base == "vendortest" {
				t.Errorf("the binary carries %s; narrow the patterns in %s", path.Join(folder, name), path.Join(folder, "source.go"))
			}
			return err
		})
		if err != nil {
			t.Error(err)
		}
	}
}

func TestUnpackingAtOnceLeavesOneWholeCopy(t *testing.T) {
	useCache(t)
	var unpacking sync.WaitGroup
	for range 3 {
		unpacking.Go(func() {
			dir, err := gotool.Dir()
			if err == nil {
				_, err = os.Stat(filepath.Join(dir, "plugins", "source.go"))
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	unpacking.Wait()
	dir, _ := gotool.Dir()
	if entries, _ := os.ReadDir(filepath.Dir(dir)); len(entries) != 1 {
		t.Errorf("the cache holds %v", entries)
	}
}
