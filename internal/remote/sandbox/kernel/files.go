//go:build linux && (amd64 || arm64)

package kernel

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"

	"github.com/elizago/elizago/internal/remote/sandbox/access"
)

// permissions leaves out the bits that make a program run as its owner.
const permissions = 0o777

// may reports a refusal too.
func (c *call) may(mode access.Mode, path string) bool {
	if c.Policy.Mode(path) >= mode {
		return true
	}
	c.Refused(path, mode)
	return false
}

// isLandlocks reports whether a path needs no look: Landlock has a rule for it, or we cannot read it.
func (c *call) isLandlocks(path string, mode access.Mode) bool {
	return path == "" || c.Landlock > 0 && c.Policy.Plainly(filepath.Clean(path), mode)
}

func (c *call) open(path string, flags, perm int) answer {
	mode := access.Read
	if flags&(unix.O_ACCMODE|unix.O_CREAT|unix.O_TRUNC) != 0 {
		mode = access.Write
	}
	if clean := filepath.Clean(path); clean == "/proc/"+strconv.Itoa(os.Getpid())+"/environ" {
		c.Refused(clean, access.None)
		return done(unix.EACCES)
	}
	if flags&unix.O_PATH != 0 || c.isLandlocks(path, mode) {
		return proceed
	}
	found, err := c.find(path, flags&unix.O_NOFOLLOW == 0)
	if errors.Is(err, unix.ENOENT) && flags&unix.O_CREAT != 0 {
		found, err = c.findEntry(path)
	}
	if err == nil && mode == access.Read {
		if listed, applies := c.listAbove(found, flags); applies {
			return listed
		}
	}
	switch {
	case err != nil || found.kind == unix.S_IFLNK:
		return proceed
	case !c.may(mode, found.path):
		// A program that was given a folder to work in walks it, and would fail at the first that it cannot list.
		if mode == access.Read && found.kind == unix.S_IFDIR && c.Policy.Mode(filepath.Dir(found.path)) == access.Write {
			return emptyFolder(flags)
		}
		return done(unix.EACCES)
	case found.kind != 0 && found.kind != unix.S_IFREG && found.kind != unix.S_IFDIR: // Opening a pipe or a device may block.
		return proceed
	}
	var fd int
	if found.name == "" {
		fd, err = unix.Open(found.ours(), flags&^unix.O_NOFOLLOW|unix.O_CLOEXEC, uint32(perm&permissions))
	} else if fd, err = unix.Openat(found.fd, found.name, flags|unix.O_EXCL|unix.O_CLOEXEC, uint32(perm&permissions)); errors.Is(err, unix.EEXIST) {
		return proceed // Something else has just made it.
	}
	if err != nil {
		return done(err)
	}
	return answer{opened: os.NewFile(uintptr(fd), found.path), childFlags: flags & unix.O_CLOEXEC}
}

// emptyFolder opens one that has been deleted, in which nothing can be found or made.
func emptyFolder(flags int) answer {
	empty, err := os.MkdirTemp("", "elizago-")
	if err != nil {
		return done(err)
	}
	defer os.Remove(empty)
	return openFolder(empty, flags)
}

func openFolder(path string, flags int) answer {
	opened, err := os.Open(path)
	return answer{err: err, opened: opened, childFlags: flags & unix.O_CLOEXEC}
}

// exec is only watched, to report a refusal.
func (c *call) exec(path string) answer {
	if found, err := c.find(path, true); err == nil && !c.may(access.Read, found.path) {
		return done(unix.EACCES)
	}
	return proceed
}

func (c *call) mkdir(path string, perm int) answer {
	if c.isLandlocks(path, access.Write) {
		return proceed
	}
	switch found, err := c.findEntry(path); {
	case err != nil || found.kind != 0:
		return proceed
	case !c.Policy.LeadsToWritable(found.path) && !c.may(access.Write, found.path):
		return done(unix.EACCES)
	default:
		return done(unix.Mkdirat(found.fd, found.name, uint32(perm&permissions)))
	}
}

func (c *call) unlink(path string, flags int) answer {
	if c.isLandlocks(path, access.Write) {
		return proceed
	}
	switch found, err := c.findEntry(path); {
	case err != nil || found.kind == 0:
		return proceed
	case !c.may(access.Write, found.path):
		return done(unix.EACCES)
	default:
		return done(unix.Unlinkat(found.fd, found.name, flags))
	}
}

func (c *call) rename(oldPath, newPath string, flags int) answer {
	if c.isLandlocks(oldPath, access.Write) && c.isLandlocks(newPath, access.Write) {
		return proceed
	}
	from, badFrom := c.findEntry(oldPath)
	to, badTo := c.findEntry(newPath)
	switch {
	case badFrom != nil || badTo != nil || from.kind == 0:
		return proceed
	case !c.may(access.Write, from.path) || !c.may(access.Write, to.path):
		return done(unix.EACCES)
	case from.kind == unix.S_IFDIR && (!c.Policy.Movable(from.path) || !c.Policy.Movable(to.path)):
		c.Refused(from.path, access.None)
		return done(unix.EACCES)
	case from.kind != unix.S_IFDIR && from.kind != unix.S_IFREG, flags&^unix.RENAME_NOREPLACE != 0:
		return proceed
	}
	return done(unix.Renameat2(from.fd, from.name, to.fd, to.name, uint(flags)))
}

// chmod never proceeds, as Landlock does not cover it.
func (c *call) chmod(path string, perm int) answer {
	switch found, err := c.find(c.resolveOwn(path), true); {
	case err != nil:
		return done(err)
	case found.kind == unix.S_IFCHR || found.kind == unix.S_IFBLK || !c.may(access.Write, found.path):
		return done(unix.EPERM)
	default:
		return done(unix.Chmod(found.ours(), uint32(perm&permissions)))
	}
}

// touch is for a change of a file's times or group. Landlock does not cover it, but
// a child that swaps the path in time gains nothing that is worth making the call for.
func (c *call) touch(path string, follow bool) answer {
	if found, err := c.find(path, follow); err == nil && !c.may(access.Write, found.path) {
		return done(unix.EPERM)
	}
	return proceed
}

// resolveOwn reads a path of the form /proc/self/fd/3, which the C library uses to change a file that it holds.
func (c *call) resolveOwn(path string) string {
	if folder, name := filepath.Split(path); folder == "/proc/self/fd/" {
		if fd, err := strconv.Atoi(name); err == nil {
			return c.opened(fd)
		}
	}
	return path
}
