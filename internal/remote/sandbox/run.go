package sandbox

import (
	"context"
	"os/exec"
	"time"

	"github.com/elizago/elizago/internal/remote/sandbox/kernel"
)

// exitGrace is how long a program has to exit once it has been asked to.
const exitGrace = time.Second

// Run runs a program until it exits, or until ctx ends. Nothing that it has started outlives the call.
func (s *Sandbox) Run(ctx context.Context, cmd *exec.Cmd, program Program) error {
	cmd.WaitDelay = exitGrace / 4 // What it leaves behind may hold its output open.
	p, err := s.Start(cmd, program)
	if err != nil {
		return err
	}
	defer p.Kill()
	defer context.AfterFunc(ctx, func() {
		p.tether.terminate()
		time.AfterFunc(exitGrace, p.Kill)
	})()
	if err := wait(ctx, cmd); p.Exceeded() == nil {
		return err
	}
	return p.Exceeded()
}

// RunTethered runs a command of the operator's own, outside any sandbox, so that
// neither it nor what it starts outlives ctx or this process.
func RunTethered(ctx context.Context, cmd *exec.Cmd) error {
	cmd.WaitDelay = exitGrace
	var t tether
	defer t.kill()
	if err := t.start(cmd, &kernel.Family{}, ""); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, t.kill)()
	return wait(ctx, cmd)
}

func wait(ctx context.Context, cmd *exec.Cmd) error {
	switch err := cmd.Wait(); {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case cmd.ProcessState.Success():
		return nil
	default:
		return err
	}
}
