package cli

import (
	"context"
	"errors"
	"log/slog"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/fleet/catalog"
	"github.com/elizago/elizago/internal/frontend/terminal"
	"github.com/elizago/elizago/internal/platform/settings"
)

type chatFlags struct {
	agentFlags
	message, conversation string
}

func chatCommand(available catalog.Catalog) *cobra.Command {
	flags := chatFlags{agentFlags: agentFlags{available: available}}
	cmd := &cobra.Command{
		Use:   "chat",
		Short: "Talk to an agent in the terminal",
		Long: "Talk to an agent in the terminal, or pipe in one message a line.\n" +
			"A line such as /GET_FORECAST city=Oslo runs an action without the model.",
		Example: "  elizago chat --character ada.json\n  elizago chat --message 'What is a flywheel?'",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			switch {
			case len(flags.characters) > 1:
				return errors.New("chat talks to one agent; give one --character")
			case cmd.Flags().Changed("message") && strings.TrimSpace(flags.message) == "":
				return errors.New("--message is empty; give it something to say")
			}
			return flags.chat(cmd.Context())
		},
	}
	flags.register(cmd)
	cmd.Flags().StringVarP(&flags.message, "message", "m", "", "send this `text`, print the reply and exit")
	cmd.Flags().StringVar(&flags.conversation, "conversation", "main", "`name` of the conversation to begin or go on with")
	return cmd
}

func (f *chatFlags) chat(ctx context.Context) error {
	env, err := readEnvironment()
	if err != nil {
		return err
	}
	screen := newScreen(f.message == "", env)
	handler, err := chatLogHandler(env, screen)
	if err != nil {
		return err
	}

	ctx, unhook := signal.NotifyContext(ctx, syscall.SIGTERM)
	defer unhook()
	chat := terminal.NewChat(screen)
	return f.runOne(ctx, env, slog.New(handler), chat.Plugin(), func(agent *engine.Agent) error {
		if err := chat.Join(ctx, agent, f.conversation); err != nil {
			return err
		}
		if f.message != "" {
			return chat.Say(ctx, strings.TrimSpace(f.message))
		}
		return chat.Converse(ctx)
	})
}

func newScreen(interactive bool, env settings.Environment) *terminal.Screen {
	return terminal.NewScreen(interactive, env["NO_COLOR"] == "" && env["TERM"] != "dumb")
}

func chatLogHandler(env settings.Environment, screen *terminal.Screen) (slog.Handler, error) {
	handler, err := newLogHandler(env, screen, slog.HandlerOptions{Level: slog.LevelWarn, ReplaceAttr: withoutTime})
	if env["LOG_LEVEL"] == "" {
		handler = withoutEchoes{handler}
	}
	return handler, err
}

func withoutTime(groups []string, attr slog.Attr) slog.Attr {
	if attr.Key == slog.TimeKey && len(groups) == 0 {
		return slog.Attr{}
	}
	return attr
}

// withoutEchoes drops the log lines about failures that the chat shows itself.
// One with a stack trace stays.
type withoutEchoes struct{ slog.Handler }

func (h withoutEchoes) Handle(ctx context.Context, record slog.Record) error {
	echo := record.Message == "turn failed" || record.Message == "action failed"
	for attr := range record.Attrs {
		echo = echo && attr.Key != "stack"
	}
	if echo {
		return nil
	}
	return h.Handler.Handle(ctx, record)
}

func (h withoutEchoes) WithAttrs(attrs []slog.Attr) slog.Handler {
	return withoutEchoes{h.Handler.WithAttrs(attrs)}
}
