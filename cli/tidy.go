package cli

import (
	"os"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/elizago/elizago/internal/platform/gotool"
	"github.com/elizago/elizago/internal/tooling/ui"
)

func tidyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "tidy [MODULE@VERSION]...",
		Short: "Update a Go plugin's dependencies",
		Long: "Do the work of go get and go mod tidy in a Go plugin's folder, with Elizago's module taken from this\n" +
			"binary. It also writes the go.work that makes the go command and an editor find that module.",
		Example:           "  elizago tidy\n  elizago tidy golang.org/x/time@v0.16.0",
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, queries []string) error {
			module, err := gotool.FindModule(".")
			if err != nil {
				return err
			}
			ctx, stop := untilSignal(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			return ui.New().Step("Tidying "+module.Path(), func() error { return module.Tidy(ctx, queries) })
		},
	}
}
