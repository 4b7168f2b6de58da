//go:build linux && (amd64 || arm64)

package kernel

import (
	"fmt"
	"os"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/elizago/elizago/internal/remote/sandbox/access"
)

const (
	readRights = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_READ_DIR
	// A device that a child made would open the disk to it.
	writeRights = allRights &^ (unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK | unix.LANDLOCK_ACCESS_FS_MAKE_CHAR)
	allRights   = unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX<<1 - 1
	fileRights  = unix.LANDLOCK_ACCESS_FS_EXECUTE | unix.LANDLOCK_ACCESS_FS_READ_FILE | unix.LANDLOCK_ACCESS_FS_WRITE_FILE |
		unix.LANDLOCK_ACCESS_FS_TRUNCATE | unix.LANDLOCK_ACCESS_FS_IOCTL_DEV | unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX
)

var rightsSince = map[uint64]int{
	unix.LANDLOCK_ACCESS_FS_REFER: landlockRefer, unix.LANDLOCK_ACCESS_FS_TRUNCATE: landlockTruncate,
	unix.LANDLOCK_ACCESS_FS_IOCTL_DEV: landlockIoctl, unix.LANDLOCK_ACCESS_FS_RESOLVE_UNIX: landlockSockets,
}

func landlockVersion() int {
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 {
		return 0
	}
	return int(version)
}

// newRuleset makes the system calls itself, as go-landlock can restrict only its own process, and follows links.
func newRuleset(f Features, rules []access.Rule) (*os.File, error) {
	handled := unix.LandlockRulesetAttr{Handled_access_fs: allRights}
	for right, since := range rightsSince {
		if f.Landlock < since {
			handled.Handled_access_fs &^= right
		}
	}
	if f.Landlock >= landlockScopes {
		handled.Scoped = unix.LANDLOCK_SCOPE_SIGNAL | unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET
	}
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&handled)), unsafe.Sizeof(handled), 0)
	if errno != 0 {
		return nil, os.NewSyscallError("landlock_create_ruleset", errno)
	}
	ruleset := os.NewFile(fd, "ruleset")
	for _, rule := range rules {
		rights := uint64(readRights)
		switch {
		case rule.Split && f.Supervisor: // It opens the folder for the child.
			continue
		case rule.Split: // This shows the names beneath it too, as nothing less lets it be listed.
			rights = unix.LANDLOCK_ACCESS_FS_READ_DIR
		case rule.Mode == access.Write:
			rights = writeRights
		}
		if err := allow(fd, rule.Path, rights&handled.Handled_access_fs); err != nil {
			_ = ruleset.Close()
			return nil, fmt.Errorf("allowing %s: %w", rule.Path, err)
		}
	}
	return ruleset, nil
}

// allow passes over a path that has gone, or has become a link since the policy was made.
func allow(ruleset uintptr, path string, rights uint64) error {
	fd, err := unix.Openat2(unix.AT_FDCWD, path, &unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_SYMLINKS})
	if err != nil {
		return nil
	}
	defer unix.Close(fd)
	var info unix.Stat_t
	if err := unix.Fstat(fd, &info); err != nil {
		return err
	}
	if info.Mode&unix.S_IFMT != unix.S_IFDIR {
		rights &= fileRights
	}
	if rights == 0 {
		return nil
	}
	rule := unix.LandlockPathBeneathAttr{Allowed_access: rights, Parent_fd: int32(fd)}
	if _, _, errno := unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, ruleset, unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0); errno != 0 {
		return os.NewSyscallError("landlock_add_rule", errno)
	}
	return nil
}
