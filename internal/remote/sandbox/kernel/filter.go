//go:build linux && (amd64 || arm64)

package kernel

import (
	"maps"
	"math"
	"slices"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// verdict is what the filter answers to a system call whose arguments pass all the tests.
type verdict struct {
	call   int
	action uint32
	tests  []test
}

// test compares the low half of an argument.
type test struct {
	arg         int
	mask, value uint32
	differs     bool
}

func is(arg int, value uint32) test { return test{arg, math.MaxUint32, value, false} }
func firstIsNot(value uint32) test  { return test{0, math.MaxUint32, value, true} }

func refuse(call int, errno unix.Errno, tests ...test) verdict {
	return verdict{call, unix.SECCOMP_RET_ERRNO | uint32(errno), tests}
}

// truncatesForReading matches the one way of opening that changes a file without the right to write it.
func truncatesForReading(flags int) test {
	return test{flags, unix.O_ACCMODE | unix.O_TRUNC, unix.O_TRUNC, false}
}

// verdicts lists what no child may do, and then what the supervisor decides. The first that matches counts.
func verdicts(f Features) []verdict {
	fastOpen := func(flags int) test { return test{flags, unix.MSG_FASTOPEN, unix.MSG_FASTOPEN, false} }
	list := append(legacyVerdicts(),
		// These would do what other calls do, unseen. Programs fall back when they are missing.
		refuse(unix.SYS_IO_URING_SETUP, unix.ENOSYS), refuse(unix.SYS_OPENAT2, unix.ENOSYS),
		refuse(unix.SYS_SETXATTRAT, unix.ENOSYS), refuse(unix.SYS_REMOVEXATTRAT, unix.ENOSYS), refuse(unix.SYS_FILE_SETATTR, unix.ENOSYS),
		refuse(unix.SYS_SENDTO, unix.EOPNOTSUPP, fastOpen(3)), refuse(unix.SYS_SENDMSG, unix.EOPNOTSUPP, fastOpen(2)), refuse(unix.SYS_SENDMMSG, unix.EOPNOTSUPP, fastOpen(3)),
		refuse(unix.SYS_SOCKET, unix.EAFNOSUPPORT, firstIsNot(unix.AF_UNIX), firstIsNot(unix.AF_INET), firstIsNot(unix.AF_INET6), firstIsNot(unix.AF_NETLINK)),
		refuse(unix.SYS_OPENAT, unix.EACCES, truncatesForReading(2)),
		// Attributes include the lists of who may read a file.
		refuse(unix.SYS_SETXATTR, unix.EOPNOTSUPP), refuse(unix.SYS_LSETXATTR, unix.EOPNOTSUPP), refuse(unix.SYS_FSETXATTR, unix.EOPNOTSUPP),
		refuse(unix.SYS_REMOVEXATTR, unix.EOPNOTSUPP), refuse(unix.SYS_LREMOVEXATTR, unix.EOPNOTSUPP), refuse(unix.SYS_FREMOVEXATTR, unix.EOPNOTSUPP),
		// The user's keyring, and other processes' memory, files and limits. A limit on CPU time ends a process.
		refuse(unix.SYS_KEYCTL, unix.ENOSYS), refuse(unix.SYS_ADD_KEY, unix.ENOSYS), refuse(unix.SYS_REQUEST_KEY, unix.ENOSYS),
		refuse(unix.SYS_PTRACE, unix.EPERM), refuse(unix.SYS_PROCESS_VM_READV, unix.EPERM), refuse(unix.SYS_PROCESS_VM_WRITEV, unix.EPERM),
		refuse(unix.SYS_PIDFD_GETFD, unix.EPERM), refuse(unix.SYS_PRLIMIT64, unix.EPERM, firstIsNot(0)),
	)
	if f.Landlock < landlockTruncate {
		list = append(list, refuse(unix.SYS_TRUNCATE, unix.EACCES))
	}
	if f.Landlock < landlockSockets { // A datagram can be sent to any socket without connecting.
		const typeMask = 0xf
		for _, call := range []int{unix.SYS_SOCKET, unix.SYS_SOCKETPAIR} {
			list = append(list, refuse(call, unix.EACCES, is(0, unix.AF_UNIX), test{1, typeMask, unix.SOCK_STREAM, true}, test{1, typeMask, unix.SOCK_SEQPACKET, true}))
		}
	}
	if f.Landlock < landlockScopes {
		list = append(list, refuse(unix.SYS_PIDFD_SEND_SIGNAL, unix.ENOSYS), refuse(unix.SYS_FCNTL, unix.EPERM, is(1, unix.F_SETSIG)),
			// Go sends this one to its own threads all the time, and it ends nothing.
			verdict{unix.SYS_TGKILL, unix.SECCOMP_RET_ALLOW, []test{is(2, uint32(unix.SIGURG))}})
	}
	if f.Supervisor {
		for _, call := range slices.Sorted(maps.Keys(handlers(f))) {
			list = append(list, verdict{call, unix.SECCOMP_RET_USER_NOTIF, nil})
		}
	}
	return list
}

// Where seccomp's description of a call has its parts.
const (
	offsetCall, offsetArch, offsetArgs = 0, 4, 16
	// x32 marks the calls of another numbering.
	x32 = 0x40000000
)

func newFilter(f Features) ([]bpf.RawInstruction, error) {
	load := func(offset int) bpf.Instruction { return bpf.LoadAbsolute{Off: uint32(offset), Size: 4} }
	program := []bpf.Instruction{
		load(offsetArch), bpf.JumpIf{Cond: bpf.JumpNotEqual, Val: architecture, SkipTrue: 2},
		load(offsetCall), bpf.JumpIf{Cond: bpf.JumpLessThan, Val: x32, SkipTrue: 1},
		bpf.RetConstant{Val: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)},
	}
	const testLength = 3
	for _, v := range verdicts(f) {
		rest := uint8(testLength*len(v.tests) + 1)
		program = append(program, load(offsetCall), bpf.JumpIf{Cond: bpf.JumpNotEqual, Val: uint32(v.call), SkipTrue: rest})
		for _, t := range v.tests {
			rest -= testLength
			fails := bpf.JumpNotEqual
			if t.differs {
				fails = bpf.JumpEqual
			}
			program = append(program, load(offsetArgs+8*t.arg), bpf.ALUOpConstant{Op: bpf.ALUOpAnd, Val: t.mask}, bpf.JumpIf{Cond: fails, Val: t.value, SkipTrue: rest})
		}
		program = append(program, bpf.RetConstant{Val: v.action})
	}
	return bpf.Assemble(append(program, bpf.RetConstant{Val: unix.SECCOMP_RET_ALLOW}))
}
