//go:build linux && (amd64 || arm64)

package kernel

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"syscall"
	"unsafe"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// helperName is the name under which this program runs as the helper. Go can run no code between fork
// and exec, so a child starts as a copy of the server, which confines itself and then becomes the child.
const helperName = "elizago-sandbox"

// order is what the helper reads from its socket. A ruleset, if there is one, has the next descriptor.
type order struct {
	Ruleset    bool
	Filter     []bpf.RawInstruction
	Supervisor bool
	// Without a Path, the helper only stays until the socket closes.
	Path      string
	Args, Env []string
}

// This is in init so that it works in any program that runs an agent, tests included.
func init() {
	if len(os.Args) != 2 || os.Args[0] != helperName {
		return
	}
	runtime.LockOSThread() // The restrictions are those of the thread that calls exec.
	fd, _ := strconv.Atoi(os.Args[1])
	socket := os.NewFile(uintptr(fd), "server")
	if err := help(socket, fd+1); err != nil {
		fmt.Fprint(socket, err)
	}
	syscall.Exit(1)
}

func help(socket *os.File, ruleset int) error {
	var o order
	if err := json.NewDecoder(socket).Decode(&o); err != nil {
		return err
	}
	fd := int(socket.Fd())
	unix.CloseOnExec(fd)
	// If the machine runs out of memory between two looks at the child, the child goes first.
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0)
	// What it starts stays its descendant, and so ours: with Yama we could not read another's calls.
	err := errors.Join(unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0), unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), dropCapabilities())
	if err != nil {
		return fmt.Errorf("giving up privileges: %w", err)
	}
	if o.Ruleset {
		if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, uintptr(ruleset), 0, 0); errno != 0 {
			return os.NewSyscallError("landlock_restrict_self", errno)
		}
		unix.CloseOnExec(ruleset)
	}
	listener, err := installFilter(o)
	if err == nil {
		err = unix.Sendmsg(fd, []byte{ready}, listener, nil, 0)
	}
	if err != nil {
		return err
	}
	if o.Path == "" {
		_, _ = socket.Read(make([]byte, 1))
		return nil
	}
	return &os.PathError{Op: "exec", Path: o.Path, Err: syscall.Exec(o.Path, o.Args, o.Env)} //nolint:gosec // The operator named it.
}

// ready is the helper's first byte if it has confined itself. All else that it sends is an error.
const ready = 0

// dropCapabilities leaves root only the right to ignore a file's owner, and to listen on a low port.
func dropCapabilities() error {
	header, sets := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, [2]unix.CapUserData{}
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return err
	}
	const kept = 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_NET_BIND_SERVICE
	sets = [2]unix.CapUserData{{Effective: sets[0].Effective & kept, Permitted: sets[0].Permitted & kept}}
	return unix.Capset(&header, &sets[0])
}

// installFilter returns the control message that hands over the supervisor's end, if it has one.
func installFilter(o order) ([]byte, error) {
	if len(o.Filter) == 0 {
		return nil, nil
	}
	flags := unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
	if o.Supervisor { // A signal must not make the child repeat a call that we have made for it.
		flags |= unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV
	}
	program := unix.SockFprog{Len: uint16(len(o.Filter)), Filter: (*unix.SockFilter)(unsafe.Pointer(&o.Filter[0]))}
	listener, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, uintptr(flags), uintptr(unsafe.Pointer(&program)))
	switch {
	case errno != 0:
		return nil, os.NewSyscallError("seccomp", errno)
	case o.Supervisor:
		return unix.UnixRights(int(listener)), nil
	}
	return nil, nil
}
