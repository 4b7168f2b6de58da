//go:build linux && (amd64 || arm64)

package kernel

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// call is a system call of a child's that waits for its answer. Its methods here read its arguments.
type call struct {
	*Rules
	// pid is that of the calling thread.
	pid  int
	args [6]uint64
	// held are descriptors to close once it is answered.
	held []int
}

func (c *call) release() {
	for _, fd := range c.held {
		_ = unix.Close(fd)
	}
}

func (c *call) int(arg int) int { return int(int32(c.args[arg])) }

// read may return less than size, where the child's memory ends.
func (c *call) read(address uint64, size int) ([]byte, error) {
	data := make([]byte, size)
	local := []unix.Iovec{{Base: &data[0], Len: uint64(size)}}
	length, err := unix.ProcessVMReadv(c.pid, local, []unix.RemoteIovec{{Base: uintptr(address), Len: size}}, 0)
	return data[:max(length, 0)], err
}

// borrow returns our own descriptor for one of the child's.
func (c *call) borrow(fd int) (int, error) {
	process, err := unix.PidfdOpen(status(c.pid, "Tgid"), 0)
	if err != nil {
		return -1, err
	}
	defer unix.Close(process)
	return unix.PidfdGetfd(process, fd, 0)
}

// file returns the path of the file or folder that an argument has open. Like the
// other paths it is absolute, and empty if it cannot be read.
func (c *call) file(arg int) string { return c.opened(c.int(arg)) }

func (c *call) opened(fd int) string {
	link := fmt.Sprintf("/proc/%d/fd/%d", c.pid, fd)
	if fd == unix.AT_FDCWD {
		link = fmt.Sprintf("/proc/%d/cwd", c.pid)
	}
	if path, err := os.Readlink(link); err == nil && filepath.IsAbs(path) {
		return path
	}
	return ""
}

func (c *call) path(arg int) string { return c.from(unix.AT_FDCWD, c.text(arg)) }

func (c *call) pathAt(folder, arg int) string { return c.from(c.int(folder), c.text(arg)) }

// pathOrFile is for a call that means the folder argument itself when its path is missing.
func (c *call) pathOrFile(folder, arg int) string {
	if c.text(arg) == "" {
		return c.file(folder)
	}
	return c.pathAt(folder, arg)
}

func (c *call) text(arg int) string {
	data, _ := c.read(c.args[arg], unix.PathMax) // The kernel will refuse a bad address.
	if text, _, ends := bytes.Cut(data, []byte{0}); ends {
		return string(text)
	}
	return ""
}

// from does not clean the path, as ".." after a link leads elsewhere than it seems to.
func (c *call) from(folder int, path string) string {
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	if base := c.opened(folder); base != "" {
		return base + "/" + path
	}
	return ""
}

// place is a file that we hold on to, so that it cannot be swapped between a check and its use.
type place struct {
	// path has no links.
	path string
	// fd has the file itself if name is empty, and else the folder in which it has that name.
	fd   int
	name string
	kind uint32
}

// ours is a path to the file of fd, which works in this process.
func (p place) ours() string { return fmt.Sprintf("/proc/self/fd/%d", p.fd) }

// find returns a file that exists. It refuses the files of /proc, which would be ours and not the child's.
func (c *call) find(path string, follow bool) (place, error) {
	how := unix.OpenHow{Flags: unix.O_PATH | unix.O_CLOEXEC, Resolve: unix.RESOLVE_NO_MAGICLINKS}
	if !follow {
		how.Flags |= unix.O_NOFOLLOW
	}
	fd, err := unix.Openat2(unix.AT_FDCWD, path, &how)
	if err != nil {
		return place{}, err
	}
	c.held = append(c.held, fd)
	found := place{fd: fd}
	found.path, err = os.Readlink(found.ours())
	var (
		info   unix.Stat_t
		volume unix.Statfs_t
	)
	// The path of a file that has just been deleted is not its own.
	if err != nil || unix.Fstat(fd, &info) != nil || info.Nlink == 0 || unix.Fstatfs(fd, &volume) != nil || volume.Type == unix.PROC_SUPER_MAGIC {
		return place{}, unix.EACCES
	}
	found.kind = info.Mode & unix.S_IFMT
	return found, nil
}

// findEntry returns a name in a folder. Its kind is 0 if nothing has that name.
func (c *call) findEntry(path string) (place, error) {
	folder, name := filepath.Split(strings.TrimRight(path, "/"))
	if name == "" || name == "." || name == ".." {
		return place{}, unix.EINVAL
	}
	found, err := c.find(folder, true)
	if err != nil {
		return place{}, err
	}
	var info unix.Stat_t
	_ = unix.Fstatat(found.fd, name, &info, unix.AT_SYMLINK_NOFOLLOW)
	return place{filepath.Join(found.path, name), found.fd, name, info.Mode & unix.S_IFMT}, nil
}
