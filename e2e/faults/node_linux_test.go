//go:build long

package faults

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/elizago/elizago/e2e/program"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func buildLedger(t *testing.T, flags ...string) string {
	path := filepath.Join(t.TempDir(), "ledger")
	check(t, program.Build(path, "e2e/faults/ledger", flags...))
	check(t, os.Link(path, path+"-child"))
	return path
}

// node is one server, across its restarts.
type node struct {
	*testing.T
	program, dir string
	env          []string
	log          strings.Builder // read it only while no process runs
	process      *exec.Cmd
	url          atomic.Value
}

func newNode(t *testing.T, program, dir string, env []string) *node {
	n := &node{T: t, program: program, dir: dir, env: env}
	t.Cleanup(func() {
		n.end(syscall.SIGKILL)
		if log := n.log.String(); t.Failed() || strings.Contains(log, "panic") {
			t.Errorf("the end of a node's log:\n%s", log[max(0, len(log)-*logBytes):])
		}
	})
	n.start()
	return n
}

func (n *node) start() {
	n.process = exec.Command(n.program, "start", "--port", "0", "--plugin", n.program+"-child")
	n.process.Dir, n.process.Env, n.process.Stderr = n.dir, n.env, &n.log
	n.process.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	stdout, err := n.process.StdoutPipe()
	check(n.T, err)
	check(n.T, n.process.Start())
	url, err := bufio.NewReader(stdout).ReadString('\n')
	check(n.T, err)
	n.url.Store(strings.TrimSpace(url))
}

func (n *node) signal(signal syscall.Signal) { check(n.T, n.process.Process.Signal(signal)) }

func (n *node) end(signal syscall.Signal) {
	_ = n.process.Process.Signal(signal)
	_ = n.process.Wait()
}

// startWithWrongKey expects a refusal.
func (n *node) startWithWrongKey(env ...string) {
	ctx, giveUp := context.WithTimeout(n.Context(), time.Minute)
	defer giveUp()
	process := exec.CommandContext(ctx, n.program, "start", "--port", "0")
	process.Dir, process.Env = n.dir, slices.Concat(n.env, env)
	if output, err := process.CombinedOutput(); err == nil || ctx.Err() != nil || !strings.Contains(string(output), "SECRET_SALT") {
		n.Errorf("a start with the wrong key gave %v: %s", err, output)
	}
}

// peakMemory is the most that the server has had resident, in MB.
func (n *node) peakMemory() (mb int) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", n.process.Process.Pid))
	check(n.T, err)
	_, line, _ := strings.Cut(string(status), "VmHWM:")
	_, err = fmt.Sscan(line, &mb)
	check(n.T, err)
	return mb >> 10
}

// withFailingWrites makes every write to a file fail in a process and its children.
func withFailingWrites(pid int, meanwhile func()) {
	limit := func(bytes uint64) {
		children, _ := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", pid))
		for each := range strings.FieldsSeq(fmt.Sprint(pid, " ", string(children))) {
			var pid int
			_, _ = fmt.Sscan(each, &pid)
			_ = unix.Prlimit(pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil) // It may have ended.
		}
	}
	limit(0)
	meanwhile()
	limit(unix.RLIM_INFINITY)
}
