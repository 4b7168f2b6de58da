package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"slices"
	"syscall"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/fleet"
	"github.com/elizago/elizago/internal/fleet/catalog"
	"github.com/elizago/elizago/internal/frontend/mcpserver"
	"github.com/elizago/elizago/internal/server/api"
)

type mcpFlags struct {
	startFlags
	conversation, user, dir string
	// output carries the protocol.
	output io.WriteCloser
}

func mcpCommand(available catalog.Catalog) *cobra.Command {
	var flags mcpFlags
	flags.available = available
	cmd := &cobra.Command{
		Use:     "mcp",
		Short:   "Offer an agent and its actions to an MCP client",
		Long:    "Speak the Model Context Protocol on stdin and stdout, with an agent and its plugins' actions as the tools.\nThis is a command for an MCP client to run.",
		Example: "  elizago mcp --dir /home/ada/agent --character ada.json",
		Args:    cobra.NoArgs,
		RunE:    interruptible(func(ctx context.Context, _ *cobra.Command, _ []string) error { return flags.run(ctx) }),
	}
	flags.agentFlags.register(cmd)
	flags.given = cmd.Flags().Changed
	cmd.Flags().StringVar(&flags.conversation, "conversation", "main", "`name` of the conversation in which the calls are made")
	cmd.Flags().StringVar(&flags.user, "user", "", "`id` of the person who makes the calls, whose conversations then recall each other")
	cmd.Flags().StringVar(&flags.dir, "dir", ".", "`folder` to work in, since many clients start a command anywhere")
	_ = cmd.MarkFlagDirname("dir") // The flag exists.
	cmd.Flags().IntVarP(&flags.port, "port", "p", 0, "also serve the HTTP API on this `port`, so that calls can be approved there")
	return cmd
}

func (f *mcpFlags) run(ctx context.Context) error {
	if len(f.characters) > 1 {
		return errors.New("mcp offers one agent; give one --character")
	}
	if err := os.Chdir(f.dir); err != nil {
		return fmt.Errorf("%w; give --dir the project's folder", err)
	}
	// What a linked plugin prints must not pass for the protocol.
	f.output, os.Stdout = os.Stdout, os.Stderr
	env, err := readEnvironment()
	if err != nil {
		return err
	}
	handler, err := newLogHandler(env, os.Stderr, slog.HandlerOptions{})
	if err != nil {
		return err
	}
	// A client that has died takes its pipes along, and the agent should still stop in order. It
	// is the end of stdin that says so, since any child or socket that breaks raises this signal.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	if f.given("port") {
		f.host = "127.0.0.1"
		return f.serve(ctx, env, handler, f.launchBesideAPI)
	}
	logger := slog.New(handler)
	return f.runOne(ctx, env, logger, elizago.Plugin{Name: "stdio"}, func(agent *engine.Agent) error {
		if slices.ContainsFunc(agent.Actions(), func(action elizago.Action) bool { return action.NeedsApproval }) {
			logger.Warn("some actions need approval, which nobody can give while this runs; add --port, and use elizago approvals")
		}
		return f.speak(ctx, agent)
	})
}

func (f *mcpFlags) launchBesideAPI(ctx context.Context, host *api.Host, frontEnd fleet.FrontEnd, address string) error {
	agent, err := host.Fleet.LaunchOne(ctx, frontEnd)
	if err != nil {
		return err
	}
	host.Logger.Info("serving the API", "address", address)
	go func() {
		defer host.Stop()
		if err := f.speak(ctx, agent); err != nil {
			host.Logger.Error("the MCP connection failed", "error", err)
		}
	}()
	return nil
}

// speak returns once the client has hung up, the agent has stopped or ctx has ended.
func (f *mcpFlags) speak(ctx context.Context, agent *engine.Agent) error {
	server, err := mcpserver.New(ctx, agent, version())
	if err != nil {
		return err
	}
	transport := &sdk.IOTransport{Reader: os.Stdin, Writer: f.output, MaxLineLength: mcpserver.MaxMessageBytes}
	session, err := server.Connect(mcpserver.InConversation(ctx, f.conversation, f.user), transport, nil)
	if err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- session.Wait() }()
	select {
	case err = <-ended:
	case <-server.Life.Done():
	case <-ctx.Done():
	}
	return err
}
