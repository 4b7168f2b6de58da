package verify

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"os"
	"os/exec"

	"github.com/elizago/elizago/internal/remote/sandbox"
	"github.com/elizago/elizago/internal/remote/sandbox/access"
)

// run runs one of the plugin's tools in the sandbox, as it may be a stranger's. After a failure its output ends with what it was refused.
func (v *verification) run(ctx context.Context, program string, args ...string) (string, error) {
	scratch, err := os.MkdirTemp("", "elizago-migrate")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	box, err := sandbox.New(sandbox.Server{DataDir: scratch}, "migration", v.Env.Get)
	if err != nil {
		return "", err
	}
	var output bytes.Buffer
	cmd := exec.CommandContext(context.WithoutCancel(ctx), program, args...) //nolint:gosec // The arguments are our own.
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.Env = v.dir, &output, &output, []string{"NO_COLOR=1", "NPM_CONFIG_UPDATE_NOTIFIER=false"}
	for _, name := range []string{"PATH", "NODE_OPTIONS", "SYSTEMROOT", "COMSPEC", "PATHEXT"} {
		cmd.Env = append(cmd.Env, name+"="+os.Getenv(name))
	}
	err = box.Run(ctx, cmd, sandbox.Program{
		Name: program, Wants: access.Wants{Code: []string{v.dir}, Asked: access.Paths{Write: []string{v.dir}}},
		Logger: func() *slog.Logger { return slog.New(slog.DiscardHandler) },
	})
	for _, refusal := range box.Refusals() {
		if err != nil && refusal.Setting != "" {
			fmt.Fprintf(&output, "\nThe sandbox refused %s, which %s can grant.", refusal.Path, refusal.Setting)
		}
	}
	return output.String(), err
}
