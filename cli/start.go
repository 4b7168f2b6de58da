package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/elizago/elizago/internal/fleet"
	"github.com/elizago/elizago/internal/fleet/catalog"
	"github.com/elizago/elizago/internal/platform/logbook"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/remote/sandbox/kernel"
	"github.com/elizago/elizago/internal/server"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/server/telemetry"
)

type startFlags struct {
	agentFlags
	host  string
	port  int
	given func(flag string) bool
}

func startCommand(available catalog.Catalog) *cobra.Command {
	flags := startFlags{agentFlags: agentFlags{available: available}}
	cmd := &cobra.Command{
		Use:     "start",
		Short:   "Serve agents over HTTP",
		Long:    "Serve one agent for each --character, or each of the project in this folder, over ElizaOS's HTTP API.",
		Example: "  elizago start --character ada.json --character bob.json",
		Args:    cobra.NoArgs,
		RunE: interruptible(func(ctx context.Context, _ *cobra.Command, _ []string) error {
			env, err := readEnvironment()
			if err != nil {
				return err
			}
			handler, err := newLogHandler(env, os.Stderr, slog.HandlerOptions{})
			if err != nil {
				return err
			}
			return flags.serve(ctx, env, handler, launch)
		}),
	}
	flags.register(cmd)
	return cmd
}

func (f *startFlags) register(cmd *cobra.Command) {
	f.agentFlags.register(cmd)
	f.given = cmd.Flags().Changed
	cmd.Flags().StringVar(&f.host, "host", "127.0.0.1", "`address` to listen on; any but loopback needs ELIZA_SERVER_AUTH_TOKEN")
	cmd.Flags().IntVarP(&f.port, "port", "p", 3000, "`port` to listen on; 0 takes a free one")
}

// untilSignal lets a second signal end the process at once.
func untilSignal(ctx context.Context, signals ...os.Signal) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(ctx, signals...)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

// interruptible gives a command a context that ends at Ctrl-C, so that it can clean up.
func interruptible(run func(context.Context, *cobra.Command, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		ctx, stop := untilSignal(cmd.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		return run(ctx, cmd, args)
	}
}

// launcher starts a server's agents, and says where they are.
type launcher func(ctx context.Context, host *api.Host, frontEnd fleet.FrontEnd, address string) error

func launch(ctx context.Context, host *api.Host, frontEnd fleet.FrontEnd, address string) error {
	if err := host.Fleet.Launch(ctx, frontEnd); err != nil {
		return err
	}
	for _, agent := range host.Fleet.Running() {
		agent.Logger().Info("ready", "id", agent.AgentID())
	}
	fmt.Println(address)
	return nil
}

func (f *startFlags) serve(ctx context.Context, env settings.Environment, handler slog.Handler, launch launcher) (err error) {
	if !f.given("host") {
		f.host = cmp.Or(env["SERVER_HOST"], f.host)
	}
	if !f.given("port") {
		f.port, err = settings.Between(env.Get("SERVER_PORT"), f.port, 0, 65535)
		if err != nil {
			return err
		}
	}
	host := &api.Host{Env: env, Token: env["ELIZA_SERVER_AUTH_TOKEN"], Logbook: &logbook.Book{}, Version: version(), Started: time.Now()}
	host.Logger = slog.New(host.Logbook.Handler(handler))
	if host.Token == "" && !api.IsLoopback(f.host) {
		return fmt.Errorf("anyone who reaches %q could drive the agents; set ELIZA_SERVER_AUTH_TOKEN, or listen on 127.0.0.1", f.host)
	}
	host.MaxMessageLength, err = settings.Between(env.Get("MAX_MESSAGE_LENGTH"), 4000, 1, 250_000)
	if err != nil {
		return err
	}

	reports, err := telemetry.New(env, host.Version, host.Logger)
	if err != nil {
		return err
	}
	defer reports.Close()

	ctx, host.Stop = context.WithCancel(ctx)
	defer host.Stop()
	host.Fleet, err = f.open(ctx, env, host.Logger)
	if err != nil {
		return err
	}
	host.Data = host.Fleet.Installation()
	defer func() { err = errors.Join(err, host.Fleet.Stop(), host.Fleet.Close()) }()

	listener, err := net.Listen("tcp", net.JoinHostPort(f.host, strconv.Itoa(f.port)))
	if err != nil {
		return fmt.Errorf("%w; choose another --port or --host", err)
	}
	defer listener.Close()
	if host.Token == "" { // Another command, such as plugins add, may run a stranger's code meanwhile.
		defer kernel.ClosePort(listener.Addr().(*net.TCPAddr).Port)()
	}
	frontEnd, err := server.New(ctx, host, listener.Addr(), reports)
	if err != nil {
		return err
	}
	if err := launch(ctx, host, frontEnd.ForAgents(), "http://"+listener.Addr().String()); err != nil {
		return err
	}
	return frontEnd.Serve(ctx, listener.(*net.TCPListener))
}
