//go:build linux && (amd64 || arm64)

package kernel

import (
	"errors"
	"slices"

	"golang.org/x/sys/unix"
)

// These calls have their targets in registers, which the child cannot change after the check.

// joinGroup keeps a process that leaves its group in the family.
func (c *call) joinGroup(pid, group int) answer {
	if pid == 0 {
		pid = status(c.pid, "Tgid")
	}
	switch {
	case !c.Family.has(pid):
		return done(unix.ESRCH)
	case group == 0 || group == pid:
		c.Family.Add(pid)
	case !slices.Contains(c.Family.Groups(), group):
		return done(unix.EPERM)
	}
	return proceed
}

// signal does what later versions of Landlock do.
func (c *call) signal() answer {
	switch target := c.int(0); {
	case target == 0, target > 0 && c.Family.has(target), target < 0 && slices.Contains(c.Family.Groups(), -target):
		return proceed
	case target != -1 && errors.Is(unix.Kill(target, 0), unix.ESRCH):
		return done(unix.ESRCH)
	}
	return done(unix.EPERM)
}
