package remote

import (
	"context"
	"os/exec"
	"time"
)

// RunTethered runs any command so that neither it nor what it starts outlives ctx or this process.
func RunTethered(ctx context.Context, cmd *exec.Cmd) error {
	cmd.WaitDelay = time.Second // What it leaves behind may hold its output open.
	killAll, err := startTethered(cmd)
	if err != nil {
		return err
	}
	defer killAll()
	defer context.AfterFunc(ctx, killAll)()
	switch err := cmd.Wait(); {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case cmd.ProcessState.Success():
		return nil
	default:
		return err
	}
}
