package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"time"

	"github.com/spf13/cobra"

	"github.com/elizago/elizago/internal/fleet"
	"github.com/elizago/elizago/internal/fleet/catalog"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/tooling/doctor"
	"github.com/elizago/elizago/internal/tooling/ui"
)

type doctorFlags struct {
	agentFlags
	asJSON  bool
	timeout time.Duration
}

func doctorCommand(available catalog.Catalog) *cobra.Command {
	flags := doctorFlags{agentFlags: agentFlags{available: available}}
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check the settings, the database, the connectors and the models",
		Long: "Check what start would use: the settings, Node, the database, the connectors' tokens, and each model,\n" +
			"with a short conversation that costs a few thousand tokens. It changes nothing, and prints no secret.",
		Example: "  elizago doctor\n  elizago doctor --character ada.json --json",
		Args:    cobra.NoArgs,
		RunE: interruptible(func(ctx context.Context, cmd *cobra.Command, _ []string) error {
			if flags.timeout <= 0 {
				return errors.New("--timeout must be positive, such as 30s")
			}
			return flags.examine(ctx, cmd.OutOrStdout())
		}),
	}
	flags.register(cmd)
	cmd.Flags().BoolVar(&flags.asJSON, "json", false, "print a JSON object")
	cmd.Flags().DurationVar(&flags.timeout, "timeout", time.Minute, "`time` allowed for each turn, and for each other request")
	return cmd
}

func (f *doctorFlags) examine(ctx context.Context, out io.Writer) error {
	config := doctor.Config{
		Scratch: fleet.Scratch{Catalog: f.available, Plugins: f.pluginNames(), CharacterFiles: f.characterFiles()}, DataDir: f.data, Timeout: f.timeout,
		Console: ui.New(), Out: out,
	}
	if f.asJSON {
		config.Out = io.Discard
	}
	config.Scratch.Env, config.EnvWarnings, config.BadEnv = loadEnvironment()
	config.Blueprints, config.BadCharacters = f.readBlueprints(slog.New(slog.DiscardHandler))
	config.RehearseServer = func(ctx context.Context, dataDir string, log slog.Handler) error {
		return rehearseServer(ctx, f.agentFlags, config.Scratch.Env, dataDir, log)
	}

	report, err := doctor.Run(ctx, config)
	failures := report.Count(doctor.Fail)
	report.OK = err == nil && failures == 0
	if f.asJSON {
		err = errors.Join(err, writeJSON(out, report))
	} else if err == nil {
		fmt.Fprintf(out, "\n%d passed, %d warned, %d failed, %d skipped\n", report.Count(doctor.Pass), report.Count(doctor.Warn), failures, report.Count(doctor.Skip))
	}
	if err == nil && failures > 0 {
		return fmt.Errorf("%d of %d checks failed", failures, len(report.Checks))
	}
	return err
}

// rehearseServer runs start up to its first agent, on other data and a free port, as the real ones may be in use.
func rehearseServer(ctx context.Context, agents agentFlags, env settings.Environment, dataDir string, log slog.Handler) error {
	_, badLog := newLogHandler(env, io.Discard, slog.HandlerOptions{})
	_, badPort := settings.Between(env.Get("SERVER_PORT"), 0, 0, 65535)
	env, agents.data = maps.Clone(env), dataDir
	delete(env, "POSTGRES_URL")
	flags := startFlags{agentFlags: agents, host: "127.0.0.1", given: func(flag string) bool { return flag == "port" }}
	done := errors.New("done")
	err := flags.serve(ctx, env, log, func(context.Context, *api.Host, fleet.FrontEnd, string) error { return done })
	if errors.Is(err, done) {
		err = nil
	}
	return errors.Join(badLog, badPort, err)
}
