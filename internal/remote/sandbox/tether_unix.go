//go:build unix

package sandbox

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/elizago/elizago/internal/remote/sandbox/kernel"
)

// tether keeps a process, and all that it starts, from outliving this one.
//
// Their group's leader is a shell that reads a pipe from us. Each line lists the family's groups, and
// when the pipe closes it kills them. That works after kill -9, and on a child too busy to notice.
type tether struct {
	guard  *exec.Cmd
	family *kernel.Family

	mu     sync.Mutex
	killed bool
}

const guardScript = `trap '' HUP INT TERM
while read line; do groups=$line; done
for group in $groups; do [ $group = $$ ] || kill -s KILL -- -$group; done
[ -z "$1" ] || command -p rm -rf -- "$1"
kill -s KILL 0`

// start starts cmd. The guard removes the folder leftover, unless that is "".
func (t *tether) start(cmd *exec.Cmd, family *kernel.Family, leftover string) error {
	t.family, t.guard = family, exec.Command("/bin/sh", "-c", guardScript, "sh", leftover) //nolint:gosec // The script is a constant.
	t.guard.Env, t.guard.SysProcAttr = []string{}, &syscall.SysProcAttr{Setpgid: true}
	pipe, err := t.guard.StdinPipe()
	if err != nil {
		return err
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if t.guard.Start() != nil { // An image without a shell has only the child's own exit on hang-up.
		if err = cmd.Start(); err == nil {
			family.Add(cmd.Process.Pid)
		}
		return err
	}
	cmd.SysProcAttr.Pgid = t.guard.Process.Pid
	family.Add(t.guard.Process.Pid)
	family.Changed = func(groups []int) {
		_ = pipe.(*os.File).SetWriteDeadline(time.Now().Add(exitGrace)) // A child may have stopped the guard.
		fmt.Fprintln(pipe, strings.Trim(fmt.Sprint(groups), "[]"))
	}
	return cmd.Start()
}

func (t *tether) terminate() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.signal(syscall.SIGTERM)
}

func (t *tether) kill() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.guard != nil && !t.killed {
		t.signal(syscall.SIGKILL)
		t.killed = true
		_ = t.guard.Wait() // Killed, or never started.
	}
}

func (t *tether) signal(signal syscall.Signal) {
	if t.killed { // The ids may be others' by now.
		return
	}
	for _, group := range t.family.Groups() {
		_ = syscall.Kill(-group, signal) // They may all have gone.
	}
}
