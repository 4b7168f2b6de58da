package sandbox

import (
	"errors"
	"os/exec"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/elizago/elizago/internal/remote/sandbox/kernel"
)

// tether keeps a process, and all that it starts, from outliving this one. They are in a
// job, which Windows ends when its last handle closes: at the latest when this process does.
type tether struct {
	job   windows.Handle
	close sync.Once
}

func (t *tether) start(cmd *exec.Cmd, _ *kernel.Family, _ string) (err error) {
	t.job, err = windows.CreateJobObject(nil, nil)
	if err != nil {
		return err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err = windows.SetInformationJobObject(t.job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return err
	}
	// Its own group keeps the console's Ctrl-C from it.
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
	if err := cmd.Start(); err != nil {
		return err
	}
	var assigned error
	err = cmd.Process.WithHandle(func(handle uintptr) { assigned = windows.AssignProcessToJobObject(t.job, windows.Handle(handle)) })
	if err = errors.Join(err, assigned); err != nil {
		return errors.Join(err, cmd.Process.Kill(), cmd.Wait())
	}
	return nil
}

// terminate has no gentler means here.
func (t *tether) terminate() { t.kill() }

func (t *tether) kill() { t.close.Do(func() { _ = windows.CloseHandle(t.job) }) }
