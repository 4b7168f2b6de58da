package kernel

import "golang.org/x/sys/unix"

const architecture = unix.AUDIT_ARCH_X86_64

// This processor has older forms of the calls, which take no folder to start from.

func legacyVerdicts() []verdict {
	return []verdict{refuse(unix.SYS_OPEN, unix.EACCES, truncatesForReading(1))}
}

func legacyHandlers() map[int]handler {
	touch := func(c *call) answer { return c.touch(c.path(0), true) }
	return map[int]handler{
		unix.SYS_OPEN:   func(c *call) answer { return c.open(c.path(0), c.int(1), c.int(2)) },
		unix.SYS_CREAT:  func(c *call) answer { return c.open(c.path(0), unix.O_CREAT|unix.O_WRONLY|unix.O_TRUNC, c.int(1)) },
		unix.SYS_MKDIR:  func(c *call) answer { return c.mkdir(c.path(0), c.int(1)) },
		unix.SYS_UNLINK: func(c *call) answer { return c.unlink(c.path(0), 0) },
		unix.SYS_RMDIR:  func(c *call) answer { return c.unlink(c.path(0), unix.AT_REMOVEDIR) },
		unix.SYS_RENAME: func(c *call) answer { return c.rename(c.path(0), c.path(1), 0) },
		unix.SYS_CHMOD:  func(c *call) answer { return c.chmod(c.path(0), c.int(1)) },
		unix.SYS_LCHOWN: func(c *call) answer { return c.touch(c.path(0), false) },
		unix.SYS_CHOWN:  touch, unix.SYS_UTIME: touch, unix.SYS_UTIMES: touch,
		unix.SYS_FUTIMESAT: func(c *call) answer { return c.touch(c.pathOrFile(0, 1), true) },
	}
}
