//go:build linux && (amd64 || arm64)

package kernel

import (
	"errors"
	"os"
	"unsafe"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sys/unix"
)

// notification, response and newFile are the kernel's seccomp_notif, seccomp_notif_resp and seccomp_notif_addfd.
type (
	notification struct {
		id      uint64
		pid, _  uint32
		call, _ int32
		_       uint64
		args    [6]uint64
	}
	response struct {
		id    uint64
		value int64
		errno int32
		flags uint32
	}
	newFile struct {
		id                   uint64
		_, fd, _, childFlags uint32
	}
)

// answer is what the child's call comes to.
//
// To proceed is never a way to allow something: the child could change the call's
// memory after we have read it. It only leaves the decision to Landlock.
type answer struct {
	proceeds bool
	err      error
	// later is for work that may block. It returns the call's error.
	later func() error
	// opened is a descriptor for the child, which it gets with childFlags.
	opened     *os.File
	childFlags int
}

var proceed = answer{proceeds: true}

func done(err error) answer { return answer{err: err} }

type handler func(*call) answer

// handlers has the calls that the supervisor is asked about.
func handlers(f Features) map[int]handler {
	chmodAt := func(c *call) answer { return c.chmod(c.pathAt(0, 1), c.int(2)) }
	follows := func(c *call, flags int) bool { return c.int(flags)&unix.AT_SYMLINK_NOFOLLOW == 0 }
	all := legacyHandlers()
	all[unix.SYS_OPENAT] = func(c *call) answer { return c.open(c.pathAt(0, 1), c.int(2), c.int(3)) }
	all[unix.SYS_MKDIRAT] = func(c *call) answer { return c.mkdir(c.pathAt(0, 1), c.int(2)) }
	all[unix.SYS_UNLINKAT] = func(c *call) answer { return c.unlink(c.pathAt(0, 1), c.int(2)) }
	all[unix.SYS_RENAMEAT] = func(c *call) answer { return c.rename(c.pathAt(0, 1), c.pathAt(2, 3), 0) }
	all[unix.SYS_RENAMEAT2] = func(c *call) answer { return c.rename(c.pathAt(0, 1), c.pathAt(2, 3), c.int(4)) }
	all[unix.SYS_FCHMOD] = func(c *call) answer { return c.chmod(c.file(0), c.int(1)) }
	all[unix.SYS_FCHMODAT], all[unix.SYS_FCHMODAT2] = chmodAt, chmodAt
	all[unix.SYS_FCHOWN] = func(c *call) answer { return c.touch(c.file(0), true) }
	all[unix.SYS_FCHOWNAT] = func(c *call) answer { return c.touch(c.pathOrFile(0, 1), follows(c, 4)) }
	all[unix.SYS_UTIMENSAT] = func(c *call) answer { return c.touch(c.pathOrFile(0, 1), follows(c, 3)) }
	all[unix.SYS_EXECVE] = func(c *call) answer { return c.exec(c.path(0)) }
	all[unix.SYS_CONNECT] = (*call).connect
	all[unix.SYS_SETSID] = func(c *call) answer { return c.joinGroup(0, 0) }
	all[unix.SYS_SETPGID] = func(c *call) answer { return c.joinGroup(c.int(0), c.int(1)) }
	if f.Landlock < landlockScopes {
		for _, number := range []int{unix.SYS_KILL, unix.SYS_TKILL, unix.SYS_TGKILL, unix.SYS_RT_SIGQUEUEINFO, unix.SYS_RT_TGSIGQUEUEINFO} {
			all[number] = (*call).signal
		}
	}
	return all
}

// maxBlocked is how many of a child's calls may wait at once. Each takes a thread of ours.
const maxBlocked = 64

// supervise answers the calls of a child and of all that it starts, until the last of them has ended.
func supervise(listener *os.File, rules Rules) {
	defer listener.Close()
	var blocked errgroup.Group
	blocked.SetLimit(maxBlocked)
	defer blocked.Wait() //nolint:errcheck // None fails.
	all, fd := handlers(rules.Features), int(listener.Fd())
	_ = unix.IoctlSetInt(fd, unix.SECCOMP_IOCTL_NOTIF_SET_FLAGS, unix.SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP) // It only saves time.
	for {
		polled := []unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}
		if _, err := unix.Poll(polled, -1); err == nil && polled[0].Revents&unix.POLLHUP != 0 {
			return
		}
		if polled[0].Revents&unix.POLLIN == 0 {
			continue // A signal has come.
		}
		var n notification
		if _, err := ioctl(fd, unix.SECCOMP_IOCTL_NOTIF_RECV, &n); err != nil {
			continue // The caller has been interrupted.
		}
		c := &call{Rules: &rules, pid: int(n.pid), args: n.args}
		if a := all[int(n.call)](c); a.later != nil {
			blocked.Go(func() error { respond(fd, n.id, done(a.later())); c.release(); return nil })
		} else {
			respond(fd, n.id, a)
			c.release()
		}
	}
}

func respond(listener int, id uint64, a answer) {
	r := response{id: id}
	if a.opened != nil {
		// Not in one step with the response: a signal in between would answer the call with 0.
		r.value, a.err = ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_ADDFD, &newFile{id: id, fd: uint32(a.opened.Fd()), childFlags: uint32(a.childFlags)})
		_ = a.opened.Close()
	}
	if errno, ok := errors.AsType[unix.Errno](a.err); ok {
		r.errno = -int32(errno)
	} else if a.err != nil {
		r.errno = -int32(unix.EIO)
	} else if a.proceeds {
		r.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
	}
	_, _ = ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_SEND, &r) // The caller may have been killed.
}

func ioctl[T any](fd int, request uintptr, argument *T) (int64, error) {
	for {
		switch result, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), request, uintptr(unsafe.Pointer(argument))); errno {
		case 0:
			return int64(result), nil
		case unix.EINTR:
		default:
			return 0, errno
		}
	}
}
