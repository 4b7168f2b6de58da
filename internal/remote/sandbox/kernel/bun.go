//go:build linux && (amd64 || arm64)

package kernel

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/elizago/elizago/internal/platform/disk"
)

// Bun lists every folder above its code, and fails if it cannot.

func isBun(program string) bool { return strings.HasPrefix(filepath.Base(program), "bun") }

// listAbove opens such a folder for Bun. One that has no packages for it to find is shown empty.
func (c *call) listAbove(folder place, flags int) (_ answer, applies bool) {
	if folder.kind != unix.S_IFDIR || !c.Policy.IsAbove(folder.path) {
		return answer{}, false
	}
	if program, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", c.pid)); !isBun(program) {
		return answer{}, false
	}
	if !disk.Exists(folder.path, "node_modules") && !disk.Exists(folder.path, "package.json") {
		return emptyFolder(flags), true
	}
	return openFolder(folder.ours(), flags), true
}
