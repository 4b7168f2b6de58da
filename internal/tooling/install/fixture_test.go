package install

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io/fs"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/fleet/catalog"
	"github.com/elizago/elizago/internal/fleet/loader"
	"github.com/elizago/elizago/internal/format/manifest"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/remote/sandbox"
	"github.com/elizago/elizago/internal/tooling/ui"
)

func TestMain(m *testing.M) {
	// npm would prefer these to a project's .npmrc, and so leave loopback.
	for name := range settings.FromProcess() {
		if strings.HasPrefix(strings.ToLower(name), "npm_config_") {
			_ = os.Unsetenv(name)
		}
	}
	m.Run()
}

type files map[string]string

const ada = "{\n\t// Mine.\n\t\"name\": \"Ada\",\n\t\"plugins\": [\n\t\t\"sql\" // Always.\n\t]\n}\n"

// A bench is a project with one character, and an npm registry of its own.
type bench struct {
	*testing.T
	Project
	*npmRegistry
	said *bytes.Buffer
}

func newBench(t *testing.T) *bench {
	if testing.Short() {
		t.Skip("-short leaves out the tests that need Node")
	}
	for _, program := range []string{"node", "npm", "git"} {
		if _, err := exec.LookPath(program); err != nil && os.Getenv("CI") == "" {
			t.Skipf("install %s to run this test", program)
		}
	}
	b := &bench{T: t, npmRegistry: &npmRegistry{packages: map[string][]release{}}, said: &bytes.Buffer{}}
	server := httptest.NewServer(b.npmRegistry)
	t.Cleanup(server.Close)
	b.url = server.URL
	b.Project = Project{
		Dir: t.TempDir(), Characters: []string{"character.json"}, Chosen: []string{"character.json"},
		Env: settings.FromProcess(), Console: ui.To(b.said),
		Catalog: catalog.Catalog{First: elizago.Plugin{Name: "bootstrap"}, Linked: []elizago.Plugin{{Name: "knowledge"}}},
	}
	b.Registries.Warn = b.Console.Warn
	b.write(b.Dir, files{"character.json": ada, ".npmrc": fmt.Sprintf("registry=%s\ncache=%s\n", b.url, t.TempDir())})
	return b
}

func (b *bench) check(err error) {
	b.Helper()
	if err != nil {
		b.Fatalf("%v\n%s", err, b.said)
	}
}

func (b *bench) equal(what string, got, want any) {
	b.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		b.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func (b *bench) write(dir string, content files) string {
	b.Helper()
	for name, text := range content {
		b.check(create(filepath.Join(dir, name), 0, strings.NewReader(text)))
	}
	return dir
}

func (b *bench) read(name string) string {
	data, _ := os.ReadFile(b.path(name))
	return string(data)
}

func (b *bench) add(references ...string) {
	b.Helper()
	b.check(b.Add(b.Context(), references, Options{}))
}

func (b *bench) pinned(name string) manifest.Pin {
	b.Helper()
	locked, err := manifest.ReadLock(b.Dir)
	b.check(err)
	plugin, _ := locked.Find(name)
	return plugin
}

// loads returns the description of a plugin, found by name as an agent here would find it.
func (b *bench) loads(name string) string {
	b.Helper()
	children, err := loader.Load(b.Context(), loader.Request{
		Character: elizago.Character{Name: "Ada", Dir: b.Dir}, Required: []string{name}, Env: b.Env, Server: sandbox.Server{DataDir: b.TempDir()}, Logger: slog.New(slog.DiscardHandler),
	})
	b.check(err)
	defer children.Close()
	return children.Plugins[0].Description
}

func (b *bench) snapshot() files {
	all := files{}
	b.check(fs.WalkDir(os.DirFS(b.Dir), ".", func(name string, _ fs.DirEntry, err error) error {
		all[name] = b.read(name)
		return err
	}))
	return all
}

// refuses also checks that no file has changed.
func (b *bench) refuses(want string, work func() error) {
	b.Helper()
	before := b.snapshot()
	if err := work(); err == nil || !strings.Contains(err.Error(), want) {
		b.Errorf("got %v, want an error with %q", err, want)
	}
	b.equal("the project after "+want, b.snapshot(), before)
}

func (b *bench) refusesToAdd(want string, references ...string) {
	b.Helper()
	b.refuses(want, func() error { return b.Add(b.Context(), references, Options{}) })
}

func (b *bench) git(dir string, args ...string) string {
	b.Helper()
	cmd := exec.Command("git", append([]string{"-C", dir, "-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	output, err := cmd.Output()
	b.check(err)
	return strings.TrimSpace(string(output))
}

// commit returns the repository's URL.
func (b *bench) commit(dir, tag string, content files) string {
	b.Helper()
	b.git(b.write(dir, content), "init", "--initial-branch=main")
	b.git(dir, "add", ".")
	b.git(dir, "commit", "--message=Change")
	if tag != "" {
		b.git(dir, "tag", tag)
	}
	return "file://" + filepath.ToSlash(dir)
}

// plugin is a package whose plugin has its version for a description. More is JSON for its package.json.
func plugin(name, version, more, code string) files {
	return files{
		"package.json": fmt.Sprintf(`{"name": %q, "version": %q, "type": "module", "main": "index.js"%s}`, name, version, more),
		"index.js":     fmt.Sprintf("%s\nexport default {name: %q, description: %q};", code, name, version),
	}
}

// npmRegistry answers the two reads of npm's registry API.
type npmRegistry struct {
	url      string
	mutex    sync.Mutex
	packages map[string][]release
}

type release struct {
	manifest map[string]any
	tarball  []byte
}

func pack(content files) []byte {
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	for name, text := range content { // Memory takes every write.
		_ = archive.WriteHeader(&tar.Header{Name: "package/" + name, Mode: 0o644, Size: int64(len(text))})
		_, _ = archive.Write([]byte(text))
	}
	_, _ = archive.Close(), zipped.Close()
	return packed.Bytes()
}

// publish returns the package's integrity. The last version to be published is the latest.
func (b *bench) publish(content files) string {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	r := release{tarball: pack(content)}
	b.check(json.Unmarshal([]byte(content["package.json"]), &r.manifest))
	name, sum := r.manifest["name"].(string), sha512.Sum512(r.tarball)
	integrity := "sha512-" + base64.StdEncoding.EncodeToString(sum[:])
	r.manifest["dist"] = map[string]string{"integrity": integrity, "tarball": fmt.Sprintf("%s/%s/-/%d.tgz", b.url, name, len(b.packages[name]))}
	r.manifest["hasInstallScript"] = r.manifest["scripts"] != nil
	b.packages[name] = append(b.packages[name], r)
	return integrity
}

func (n *npmRegistry) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	name, file, isTarball := strings.Cut(r.URL.Path[1:], "/-/")
	versions, latest := map[string]any{}, ""
	for i, release := range n.packages[name] {
		if file == fmt.Sprint(i, ".tgz") {
			_, _ = w.Write(release.tarball)
			return
		}
		latest = release.manifest["version"].(string)
		versions[latest] = release.manifest
	}
	if isTarball || latest == "" {
		http.NotFound(w, r)
		return
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"name": name, "versions": versions, "dist-tags": map[string]string{"latest": latest}})
}
