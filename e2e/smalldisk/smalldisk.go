// Package smalldisk gives a test a real disk that it can fill.
package smalldisk

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

// Disk is a file system in memory.
type Disk struct {
	t   testing.TB
	Dir string
}

// Mount makes one that any user may write to, until the test ends. Outside CI it skips a test that may not.
func Mount(t testing.TB, megabytes int) Disk {
	t.Helper()
	dir, err := os.MkdirTemp("", "smalldisk") //nolint:usetesting // Only our own user could reach a test's folder.
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.Remove(dir) })
	if output, err := exec.Command("mount", "-t", "tmpfs", "-o", fmt.Sprintf("size=%dm", megabytes), "tmpfs", dir).CombinedOutput(); err != nil { //nolint:gosec // The folder is ours.
		fail := t.Skipf
		if os.Getenv("CI") != "" {
			fail = t.Fatalf
		}
		fail("run this test as root on Linux, so that it can mount a small disk: %v: %s", err, output)
	}
	t.Cleanup(func() {
		if output, err := exec.Command("umount", "--lazy", dir).CombinedOutput(); err != nil { //nolint:gosec // As above.
			t.Errorf("%v: %s", err, output)
		}
	})
	return Disk{t, dir}
}

// Fill takes up all the space that is left, until free is called.
func (d Disk) Fill() (free func()) {
	d.t.Helper()
	path := filepath.Join(d.Dir, "ballast")
	ballast, err := os.Create(path)
	for block := make([]byte, 1<<20); err == nil; {
		_, err = ballast.Write(block)
	}
	if err := errors.Join(err, ballast.Close()); !errors.Is(err, syscall.ENOSPC) {
		d.t.Fatalf("the disk did not fill: %v", err)
	}
	return func() {
		if err := os.Remove(path); err != nil {
			d.t.Error(err)
		}
	}
}
