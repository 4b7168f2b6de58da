package publish

import (
	"bytes"
	"context"
	"image"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/tooling/github/githubtest"
	"github.com/elizago/elizago/internal/tooling/ui"
)

// Git gets no configuration and no identity from the machine.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{
		"GIT_CONFIG_GLOBAL": os.DevNull, "GIT_CONFIG_NOSYSTEM": "1",
		"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "user.useConfigOnly", "GIT_CONFIG_VALUE_0": "true",
	} {
		_ = os.Setenv(name, value)
	}
	m.Run()
}

const manifestText = `{
  "name": "plugin-tide", "version": "1.0.0", "description": "Tells the tides",
  "agentConfig": {"pluginType": "elizaos:plugin:1.0.0", "pluginParameters": {"TIDE_PORT": {"description": "Where", "sensitive": true}}}
}`

// author has a plugin that passes the checklist, and an account on a GitHub.
type author struct {
	*testing.T
	Request
	github *githubtest.Server
}

func newAuthor(t *testing.T) *author {
	if testing.Short() {
		t.Skip("-short leaves out the tests that need git")
	}
	t.Parallel()
	a := &author{T: t, github: githubtest.New(t)}
	a.Request = Request{
		Dir:  t.TempDir(),
		Env:  settings.Environment{"GITHUB_API_URL": a.github.API, "GITHUB_TOKEN": githubtest.Token},
		Test: func(context.Context) (string, error) { return "3 passed", nil },
	}
	a.write("plugin.json", manifestText)
	a.write("go.mod", "module github.com/author/plugin-tide\n")
	a.write("plugin.go", "package tide\n")
	a.write("README.md", "Set TIDE_PORT.\n")
	a.write(".gitignore", ".env\n")
	a.write(".env", "TIDE_PORT=Bergen\n")
	a.write("images/logo.png", goodLogo)
	a.write("images/banner.png", goodBanner)
	return a
}

var goodLogo, goodBanner = picture(400, 400), picture(1280, 640)

func picture(width, height int) string {
	var file bytes.Buffer
	_ = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&file, image.NewGray(image.Rect(0, 0, width, height)))
	return file.String()
}

func (a *author) check(err error) {
	a.Helper()
	if err != nil {
		a.Fatal(err)
	}
}

func (a *author) write(name, text string) {
	a.Helper()
	path := filepath.Join(a.Dir, name)
	a.check(os.MkdirAll(filepath.Dir(path), 0o750))
	a.check(os.WriteFile(path, []byte(text), 0o600))
}

func (a *author) remove(name string) { a.check(os.RemoveAll(filepath.Join(a.Dir, name))) }

func (a *author) editManifest(old, replacement string) {
	a.write("plugin.json", strings.Replace(manifestText, old, replacement, 1))
}

func (a *author) git(dir string, args ...string) string {
	a.Helper()
	output, err := exec.Command("git", append([]string{"-C", dir, "-c", "user.name=Author", "-c", "user.email=author@example.com"}, args...)...).CombinedOutput()
	if err != nil {
		a.Fatalf("git %s: %v: %s", args, err, output)
	}
	return strings.TrimSpace(string(output))
}

func (a *author) commit() {
	a.git(a.Dir, "init", "--initial-branch=main")
	a.git(a.Dir, "add", ".")
	a.git(a.Dir, "commit", "--allow-empty", "-m", "Work")
}

func (a *author) bare() string {
	dir := a.TempDir()
	a.git(dir, "init", "--bare", "--initial-branch=trunk")
	return dir
}

// seed commits one file to the default branch of a bare repository.
func (a *author) seed(bare, name, text string) {
	clone := &author{T: a.T, Request: Request{Dir: a.TempDir()}}
	a.git(clone.Dir, "clone", bare, ".")
	clone.write(name, text)
	a.git(clone.Dir, "add", ".")
	a.git(clone.Dir, "commit", "-m", "Seed")
	a.git(clone.Dir, "push", "origin", "HEAD")
}

const (
	indexBefore = "{\n   \"plugin-abacus\": \"github:acme/abacus\",\n   \"plugin-zebra\": \"github:acme/zebra\"\n}"
	indexAfter  = "{\n   \"plugin-abacus\": \"github:acme/abacus\",\n   \"plugin-tide\": \"github:author/plugin-tide\",\n   \"plugin-zebra\": \"github:acme/zebra\"\n}"
)

func (a *author) useGitHubRegistry(owner string) *githubtest.Repository {
	registry := a.github.Add(owner, "registry")
	a.seed(registry.Dir, "index.json", indexBefore)
	a.Registry = "github:" + owner + "/registry"
	return registry
}

// publish returns all that is shown, with the error last.
func (a *author) publish() (string, error) {
	var shown strings.Builder
	a.Out, a.Console = &shown, ui.To(&shown)
	err := Run(a.Context(), a.Request)
	if err != nil {
		shown.WriteString(err.Error())
	}
	return shown.String(), err
}

func (a *author) succeeds(fragments ...string) string {
	a.Helper()
	return a.ends(false, fragments)
}

func (a *author) fails(fragments ...string) string {
	a.Helper()
	return a.ends(true, fragments)
}

func (a *author) ends(inFailure bool, fragments []string) string {
	a.Helper()
	shown, err := a.publish()
	for _, fragment := range append(fragments, "") {
		if (err != nil) != inFailure || !strings.Contains(shown, fragment) {
			a.Fatalf("want failure: %t, with %q; got:\n%s", inFailure, fragment, shown)
		}
	}
	return shown
}

func (a *author) equal(what string, got, want any) {
	a.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		a.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
