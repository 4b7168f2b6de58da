//go:build linux && (amd64 || arm64)

package kernel

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/elizago/elizago/internal/remote/sandbox/access"
)

// self works even after this program's file has been replaced.
const self = "/proc/self/exe"

// Probe finds the system's means by trying them.
func Probe() Features { return probed() }

var probed = sync.OnceValue(func() Features {
	if _, err := os.Stat(self); err != nil {
		return Features{}
	}
	// A container may forbid a filter, and a process can have only one supervisor.
	f := Features{Landlock: landlockVersion(), Usage: true}
	for _, supervisor := range []bool{true, false} {
		if found, err := try(Features{Landlock: f.Landlock, Usage: true, Filter: true, Supervisor: supervisor}); err == nil {
			return found
		}
	}
	return f
})

func try(f Features) (Features, error) {
	cmd := &exec.Cmd{}
	socket, listener, err := startHelper(cmd, Rules{Features: f, Policy: &access.Policy{}}, cmd.Start)
	if cmd.Process != nil {
		defer cmd.Wait() //nolint:errcheck // It has said all on the socket.
	}
	if err != nil {
		return f, err
	}
	defer socket.Close()
	if listener == nil {
		return f, nil
	}
	defer listener.Close()
	c := call{pid: cmd.Process.Pid}
	if _, err := c.read(0, 1); !errors.Is(err, unix.EFAULT) { // Nothing lies at 0, for one who may look.
		return f, fmt.Errorf("reading a child's memory: %w", err)
	}
	if fd, err := c.borrow(0); err == nil {
		f.Connect = true
		return f, unix.Close(fd)
	}
	return f, nil
}

// Start rewrites cmd to run under the rules, and has start start it. If it fails after that, the caller ends the process.
func Start(cmd *exec.Cmd, rules Rules, start func() error) error {
	if rules.Landlock == 0 && !rules.Filter {
		return start()
	}
	socket, listener, err := startHelper(cmd, rules, start)
	if err != nil {
		return err
	}
	defer socket.Close()
	if listener != nil {
		go supervise(listener, rules)
	}
	return complaint(socket, nil)
}

// startHelper returns once the helper has confined itself. The listener is nil without a supervisor.
func startHelper(cmd *exec.Cmd, rules Rules, start func() error) (socket, listener *os.File, err error) {
	o := order{Ruleset: rules.Landlock > 0, Supervisor: rules.Supervisor, Path: cmd.Path, Args: cmd.Args, Env: cmd.Environ()}
	if rules.Filter {
		if o.Filter, err = newFilter(rules.Features); err != nil {
			return nil, nil, err
		}
	}
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_STREAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	socket, theirs := os.NewFile(uintptr(pair[0]), "helper"), os.NewFile(uintptr(pair[1]), "server")
	paths := rules.Policy.Rules()
	if isBun(cmd.Path) {
		paths = append(paths, access.Rule{Path: "/", Split: true})
	}
	// The child's variables, such as LD_PRELOAD, must not steer the helper, which is not yet confined.
	cmd.Path, cmd.Args, cmd.Env = self, []string{helperName, strconv.Itoa(3 + len(cmd.ExtraFiles))}, []string{}
	err = startWith(cmd, theirs, rules.Features, paths, start)
	if err == nil {
		// With no newline after it: if the helper left that unread, its exec would reset the socket.
		doc, _ := json.Marshal(o) // It has only text and numbers.
		_, err = socket.Write(doc)
	}
	if err == nil {
		listener, err = awaitReady(socket)
	}
	if err != nil {
		return nil, nil, errors.Join(err, socket.Close())
	}
	return socket, listener, nil
}

func startWith(cmd *exec.Cmd, socket *os.File, f Features, paths []access.Rule, start func() error) error {
	defer socket.Close()
	cmd.ExtraFiles = append(cmd.ExtraFiles, socket)
	if f.Landlock > 0 {
		ruleset, err := newRuleset(f, paths)
		if err != nil {
			return err
		}
		defer ruleset.Close()
		cmd.ExtraFiles = append(cmd.ExtraFiles, ruleset)
	}
	return start()
}

func awaitReady(socket *os.File) (listener *os.File, err error) {
	first, control := make([]byte, 1), make([]byte, unix.CmsgSpace(4))
	length, controlLength := 0, 0
	for err = unix.EINTR; errors.Is(err, unix.EINTR); {
		length, controlLength, _, _, err = unix.Recvmsg(int(socket.Fd()), first, control, unix.MSG_CMSG_CLOEXEC)
	}
	switch {
	case err != nil || length == 0:
		return nil, errors.Join(errors.New("it ended while its sandbox was set up"), err)
	case first[0] != ready:
		return nil, fmt.Errorf("setting up its sandbox: %w", complaint(socket, first))
	case controlLength == 0:
		return nil, nil
	}
	messages, err := unix.ParseSocketControlMessage(control[:controlLength])
	if err != nil {
		return nil, err
	}
	fds, err := unix.ParseUnixRights(&messages[0])
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fds[0]), "listener"), nil
}

// complaint returns nil if the socket closes in silence, as it does when exec succeeds.
func complaint(socket io.Reader, start []byte) error {
	rest, err := io.ReadAll(socket)
	if text := string(start) + string(rest); text != "" {
		return errors.New(text)
	}
	return err
}
