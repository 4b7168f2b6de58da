// Package oldkernel lets a test start programs as on a system that has no sandbox.
package oldkernel

import (
	"errors"
	"runtime"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Enter hides Landlock and seccomp from all that the calling goroutine starts.
func Enter(t testing.TB) {
	t.Helper()
	runtime.LockOSThread() // The filter is the thread's, which now ends with the goroutine.
	const load, equals, answer = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, unix.BPF_RET | unix.BPF_K
	filter := [...]unix.SockFilter{
		{Code: load}, {Code: equals, K: unix.SYS_LANDLOCK_CREATE_RULESET, Jt: 2}, {Code: equals, K: unix.SYS_SECCOMP, Jt: 1},
		{Code: answer, K: unix.SECCOMP_RET_ALLOW}, {Code: answer, K: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)},
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
	if _, _, errno := unix.Syscall(unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(&program))); errno != 0 { //nolint:gosec // The kernel takes a pointer.
		t.Fatal(errors.Join(err, errno))
	}
}
