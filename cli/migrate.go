package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/elizago/elizago/internal/fleet/catalog"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/tooling/migrate"
	"github.com/elizago/elizago/internal/tooling/migrate/verify"
	"github.com/elizago/elizago/internal/tooling/ui"
)

// errWorkLeft ends the program with status 2, to tell a migration that needs a hand from one that was refused.
var errWorkLeft = errors.New("the migration is not complete; see the report")

type migrateFlags struct {
	request          migrate.Request
	noVerify, asJSON bool
}

// migrateCommand has two names: migrate, and ElizaOS's plugins upgrade.
func migrateCommand(name string, available catalog.Catalog) *cobra.Command {
	var flags migrateFlags
	cmd := &cobra.Command{
		Use:   name + " [FOLDER | CHARACTER]",
		Short: "Turn an ElizaOS 0.x plugin or character into one for 1.x",
		Long: "Rewrite a 0.x plugin's code, tests and project files for 1.x, on a new branch. Then install it with scripts off,\n" +
			"check its types, build it and load it. What is left to do by hand is reported with file and line.\n" +
			"The exit status is 0 if nothing is left, 2 if something is, and 1 if nothing could be done.",
		Example: "  elizago migrate --dry-run\n  elizago migrate ../plugin-tides\n  elizago migrate characters/maren.json",
		Args:    cobra.MaximumNArgs(1),
		RunE: interruptible(func(ctx context.Context, cmd *cobra.Command, args []string) error {
			flags.request.Path = append(args, ".")[0]
			if !flags.noVerify {
				flags.request.Verifier = &verify.Verifier{Console: ui.New(), Env: settings.FromProcess(), Provided: available.Provided()}
			}
			report, err := migrate.Run(ctx, flags.request)
			if err != nil {
				return errors.New(ui.Text(err.Error()))
			}
			if err := flags.print(cmd, report); err != nil || !report.NeedsWork() {
				return err
			}
			return errWorkLeft
		}),
	}
	cmd.Flags().BoolVarP(&flags.request.DryRun, "dry-run", "d", false, "print the changes as a diff, and write nothing")
	cmd.Flags().BoolVarP(&flags.request.Force, "force", "f", false, "migrate although there are changes that are not committed")
	cmd.Flags().StringVar(&flags.request.Branch, "branch", "1.x", "`name` of the git branch to make; empty to stay on this one")
	cmd.Flags().BoolVar(&flags.noVerify, "no-verify", false, "do not install, type-check, build or load the plugin")
	cmd.Flags().BoolVar(&flags.asJSON, "json", false, "print the report as JSON")
	return cmd
}

func (f migrateFlags) print(cmd *cobra.Command, report *migrate.Report) error {
	out := cmd.OutOrStdout()
	if f.asJSON {
		return writeJSON(out, report)
	}
	// The diff has standard output to itself, so that it can be applied.
	if f.request.DryRun {
		if _, err := fmt.Fprint(out, report.Diff); err != nil {
			return err
		}
		out = cmd.ErrOrStderr()
	}
	_, err := fmt.Fprint(out, report)
	return err
}
