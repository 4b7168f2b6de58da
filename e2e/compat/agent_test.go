//go:build long

package compat

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/elizago/elizago"
)

// A first start with PGlite takes seconds of CPU, on a machine that may be busy.
const patience = 3 * time.Minute

var (
	agentID = elizago.DeriveID("Ada")
	userID  = elizago.DeriveID("Ann")
)

// agent is "elizago start" with one published plugin and the driver. Its folder
// is its HOME too, and links to the packages of a folder of testdata.
type agent struct {
	*testing.T
	ctx      context.Context
	dir      string
	plugins  []string
	settings object
	model    *model

	log     output
	url     string
	session string
	roomID  string
}

// newAgent prepares an agent whose own model plugin, Go's, talks to a fake.
func newAgent(t *testing.T, core, plugin string) *agent {
	t.Helper()
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	a := &agent{T: t, ctx: ctx, dir: t.TempDir(), model: newModel(t)}
	a.plugins = []string{"npm:@elizaos/plugin-" + plugin, "openai"}
	a.settings = object{
		"OPENAI_BASE_URL": a.model.URL, "OPENAI_API_KEY": "test-key",
		"PLUGIN_RUNTIME": "node", "STARTUP_TIMEOUT_MS": patience.Milliseconds(), "PROVIDER_TIMEOUT_MS": patience.Milliseconds(),
	}

	a.linkPackages(core)
	return a
}

func (a *agent) linkPackages(core string) {
	_, err := os.Stat(a.testdata(core, "node_modules"))
	need(a.T, err, "run e2e/compat/install")
	for _, name := range []string{"node_modules", "package.json"} {
		a.check(os.Symlink(a.testdata(core, name), filepath.Join(a.dir, name)))
	}
}

// run runs a command in the agent's folder.
func (a *agent) run(args ...string) {
	a.Helper()
	program, err := binary()
	a.check(err)
	command := exec.CommandContext(a.ctx, program, args...)
	command.Dir, command.Env = a.dir, []string{"HOME=" + a.dir}
	if output, err := command.CombinedOutput(); err != nil || bytes.Contains(output, []byte("Warning")) {
		a.Fatalf("%s gave %v: %s", args, err, output)
	}
}

func (a *agent) check(err error) {
	a.Helper()
	if err != nil {
		a.Fatal(err)
	}
}

func (a *agent) testdata(names ...string) string {
	path, err := filepath.Abs(filepath.Join("testdata", filepath.Join(names...)))
	a.check(err)
	return path
}

func (a *agent) write(name string, data []byte) {
	a.Helper()
	path := filepath.Join(a.dir, name)
	a.check(os.MkdirAll(filepath.Dir(path), 0o700))
	a.check(os.WriteFile(path, data, 0o600))
}

// start returns once the agent is up, and Ann has a session with it.
func (a *agent) start() {
	a.Helper()
	runtime := a.settings["PLUGIN_RUNTIME"].(string)
	_, err := exec.LookPath(runtime)
	need(a.T, err, "install "+runtime)
	program, err := binary()
	a.check(err)
	character, err := json.Marshal(object{"name": "Ada", "bio": "A helper.", "plugins": a.plugins, "settings": a.settings})
	a.check(err)
	a.write("ada.json", character)

	server := exec.CommandContext(a.ctx, program, "start", "--port", "0", "--character", "ada.json", "--plugin", a.testdata("driver.mjs"))
	server.Dir, server.Stderr = a.dir, &a.log
	server.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + a.dir}
	// A clean stop ends the child before its folder is removed.
	server.Cancel = func() error { return server.Process.Signal(syscall.SIGTERM) }
	server.WaitDelay = time.Minute
	stdout, err := server.StdoutPipe()
	a.check(err)
	a.check(server.Start())
	a.Cleanup(func() {
		_ = server.Wait()
		if !server.ProcessState.Success() {
			a.Errorf("the server ended with %s", server.ProcessState)
		}
		if a.Failed() {
			a.Logf("the server's log:\n%s", a.log.String())
		}
	})
	address, err := bufio.NewReader(stdout).ReadString('\n')
	a.check(err)
	a.url = strings.TrimSpace(address)
	a.openSession()
}

// awaitLog waits for work that a plugin does in the background and reports only in its log.
func (a *agent) awaitLog(text string) {
	a.Helper()
	for {
		grown := a.log.grown()
		if strings.Contains(a.log.String(), text) {
			return
		}
		select {
		case <-grown:
		case <-a.ctx.Done():
			a.Fatalf("the log never said %q", text)
		}
	}
}

// output collects what a process writes.
type output struct {
	mu      sync.Mutex
	text    bytes.Buffer
	waiting []chan struct{}
}

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, waiter := range o.waiting {
		close(waiter)
	}
	o.waiting = nil
	return o.text.Write(data)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// grown returns a channel that the next write closes.
func (o *output) grown() <-chan struct{} {
	o.mu.Lock()
	defer o.mu.Unlock()
	waiter := make(chan struct{})
	o.waiting = append(o.waiting, waiter)
	return waiter
}
