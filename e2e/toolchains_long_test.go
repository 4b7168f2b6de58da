//go:build long

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/goproxytest"
	"github.com/elizago/elizago/e2e/program"
)

// buildCaches lets a process with a bare environment build Go plugins from this machine's caches alone.
func buildCaches(t *testing.T) []string {
	t.Helper()
	dirs, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	build, modules, _ := strings.Cut(strings.TrimSpace(string(dirs)), "\n")
	return []string{
		"GOCACHE=" + build, "GOMODCACHE=" + modules, "GOPROXY=off", "HOME=" + os.Getenv("HOME"), "XDG_CACHE_HOME=" + os.Getenv("XDG_CACHE_HOME"),
		"GOGC=" + os.Getenv("GOGC"), // CI raises it, which speeds the compiler up.
	}
}

// typeScriptTools returns a node_modules with what a new plugin depends on.
func typeScriptTools(t *testing.T) string {
	installed(t, "npm")
	modules, err := filepath.Abs("../internal/remote/node/node_modules")
	if err == nil {
		_, err = os.Stat(filepath.Join(modules, "typescript"))
	}
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("run npm ci in internal/remote/node to run this test")
	} else if err != nil {
		t.Fatal(err)
	}
	return modules
}

func TestCreateTypeScriptPlugin(t *testing.T) {
	t.Parallel()
	runCreateScript(t, "typescript", "MODULES="+typeScriptTools(t))
}

func TestCreateAndTidyGoPlugin(t *testing.T) {
	t.Parallel()
	// This fills the module cache with the tests' dependencies too, which go mod tidy reads.
	if output, err := exec.Command("go", "mod", "why", "-m", "modernc.org/sqlite").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	runCreateScript(t, "go", append(buildCaches(t), moduleProxy(t)...)...)
}

// moduleProxy serves the modules in testdata, and not Elizago's.
func moduleProxy(t *testing.T) []string {
	return []string{"PROXY=" + goproxytest.NewTestServer(t, "testdata/create/proxy", "127.0.0.1:0").URL, "GOSUMDB=off"}
}

func TestBuildWithoutACompiler(t *testing.T) {
	t.Parallel()
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Dir(installed(t, "elizago")) + string(os.PathListSeparator) + filepath.Join(strings.TrimSpace(string(root)), "bin")
	runCreateScript(t, "build", append(append(buildCaches(t), moduleProxy(t)...), "PATH="+path)...)
}

func TestBuildAProjectWithACompiler(t *testing.T) {
	t.Parallel()
	installed(t, "gcc")
	runCreateScript(t, "build_project", buildCaches(t)...)
}

func TestEVMExample(t *testing.T) {
	t.Parallel()
	node := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if call, _ := io.ReadAll(r.Body); !strings.Contains(string(call), `"eth_getBalance"`) {
			t.Errorf("the node was asked %s", call)
		}
		fmt.Fprint(w, `{"jsonrpc": "2.0", "id": 1, "result": "0x14d1120d7b160000"}`)
	}))
	t.Cleanup(node.Close)
	runCreateScript(t, "evm", "MODULES="+typeScriptTools(t), "NODE_URL="+node.URL)
}

func TestChoosingTests(t *testing.T) {
	t.Parallel()
	installed(t, "node")
	runAuthoringScript(t, "choosing", nil)
}

func TestUnitTestRunners(t *testing.T) {
	t.Parallel()
	installed(t, "node")
	installed(t, "bun")
	runAuthoringScript(t, "runners", nil)
}

func TestTestingAGoPlugin(t *testing.T) {
	testGreeter(t, goGreeter(t))
}

func TestDevReloadsAGoPlugin(t *testing.T) {
	reloadGreeter(t, goGreeter(t))
}

func goGreeter(t *testing.T) greeter {
	return greeter{dir: "testdata/authoring/go", source: "greeter.go", env: buildCaches(t)}
}

func TestAGoPluginsFolderIsBuiltAndRun(t *testing.T) {
	s := newServer(t, os.Environ()...)
	s.args = []string{"--data", s.dir}
	for dir, args := range map[string][]string{"../examples": {"--plugin", "./clock"}, "../examples/clock": nil} {
		chat := s.command(append([]string{"chat", "-m", "/TIME_IN zone=UTC"}, args...)...)
		chat.Dir = dir
		if output, err := chat.CombinedOutput(); err != nil || !strings.Contains(string(output), " in UTC.") {
			t.Errorf("in %s: %v: %s", dir, err, output)
		}
	}
}

// These are the two programs of the README, as they are shipped and with no key.
func TestShippedPrograms(t *testing.T) {
	t.Parallel()
	for folder, test := range map[string]struct{ input, want string }{
		"cmd/elizago":   {"hello\n", "Hello, I am Eliza"},
		"examples/dice": {"/ROLL_DIE sides=1\n", "You rolled 1."},
	} {
		binary := filepath.Join(t.TempDir(), "program")
		if err := program.Build(binary, folder); err != nil {
			t.Fatal(err)
		}
		chat := exec.Command(binary, "chat")
		chat.Dir, chat.Env, chat.Stdin = t.TempDir(), []string{}, strings.NewReader(test.input)
		// The one warning is that there is no model.
		if output, err := chat.CombinedOutput(); err != nil || !strings.Contains(string(output), test.want) || strings.Count(string(output), "WARN") > 1 {
			t.Errorf("%s said %q, %v", folder, output, err)
		}
	}
}

func TestMigrateReportsFailedChecks(t *testing.T) {
	t.Parallel()
	runMigrateScript(t, "checks", "MODULES="+typeScriptTools(t))
}

// This one installs what the new package.json names, with the user's own npm settings.
func TestMigrateVerifies(t *testing.T) {
	t.Parallel()
	installed(t, "npm")
	runMigrateScript(t, "verified", os.Environ()...)
}
