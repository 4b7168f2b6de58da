//go:build linux && (amd64 || arm64)

package kernel

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Members lists the family's processes, and forgets the groups that have none, as their ids will be used again.
func (f *Family) Members() (members []int) {
	groups, alive := f.Groups(), map[int]bool{}
	dir, err := os.Open("/proc")
	if err != nil {
		return nil
	}
	defer dir.Close()
	names, _ := dir.Readdirnames(0) // Those that were read will do.
	for _, name := range names {
		if pid, err := strconv.Atoi(name); err == nil {
			if group, err := unix.Getpgid(pid); err == nil && slices.Contains(groups, group) {
				members = append(members, pid)
				alive[group], alive[pid] = true, true // It may be about to found a group.
			}
		}
	}
	f.edit(func(now []int) []int {
		// A member that was born during the look is found by the signal.
		return slices.DeleteFunc(now, func(group int) bool {
			return slices.Contains(groups, group) && !alive[group] && unix.Kill(-group, 0) != nil
		})
	})
	return members
}

func (f *Family) has(pid int) bool {
	group, err := unix.Getpgid(pid)
	return err == nil && slices.Contains(f.Groups(), group)
}

// Memory returns the bytes that processes hold, apart from the files that they map.
func Memory(pids []int) (bytes int64) {
	for _, pid := range pids {
		bytes += int64(status(pid, "RssAnon", "RssShmem", "VmSwap")) << 10
	}
	return bytes
}

// status adds up numbers from a process's status. One that has ended has none.
func status(pid int, keys ...string) (sum int) {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	for line := range strings.Lines(string(text)) {
		if key, value, _ := strings.Cut(line, ":"); slices.Contains(keys, key) {
			number, _ := strconv.Atoi(strings.TrimSpace(strings.TrimSuffix(value, "kB\n")))
			sum += number
		}
	}
	return sum
}
