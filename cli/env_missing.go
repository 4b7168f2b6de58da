package cli

import (
	"errors"
	"fmt"
	"os"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/elizago/elizago/internal/fleet"
	"github.com/elizago/elizago/internal/fleet/catalog"
	"github.com/elizago/elizago/internal/tooling/ui"
)

type missingParameter struct {
	Name        string `json:"name"`
	Plugin      string `json:"plugin"`
	Agent       string `json:"agent"`
	Description string `json:"description"`
}

func envMissingCommand(available catalog.Catalog) *cobra.Command {
	flags, asJSON := agentFlags{available: available}, false
	cmd := &cobra.Command{
		Use:   "missing",
		Short: "List the required parameters that have no value",
		Long:  "List the required parameters that have no value, and fail if there are any. It loads the plugins that start would, but starts none.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			missing, absent, err := findMissing(cmd, flags)
			if err != nil {
				return err
			}
			for _, name := range absent {
				ui.New().Warn("%s is not installed, so its parameters are unknown", name)
			}
			if asJSON {
				err = writeJSON(cmd.OutOrStdout(), missing)
			} else {
				table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
				for _, p := range missing {
					fmt.Fprintf(table, "%s\t%s, for %s\t%s\n", ui.Line(p.Name), ui.Line(p.Plugin), ui.Line(p.Agent), ui.Line(p.Description))
				}
				err = table.Flush()
			}
			if len(missing) > 0 {
				return errors.Join(err, fmt.Errorf("required parameters have no value; begin with elizago env set %s", missing[0].Name))
			}
			ui.New().Pass("No required parameter is missing")
			return err
		},
	}
	flags.register(cmd)
	cmd.Flag("data").Hidden = true // It reads none.
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON list")
	return cmd
}

// findMissing also returns the names of the plugins that are not there to be asked.
func findMissing(cmd *cobra.Command, flags agentFlags) (missing []missingParameter, absent []string, err error) {
	on, blueprints, err := scratchOf(flags)
	if err != nil {
		return nil, nil, err
	}
	if on.Dir, err = os.MkdirTemp("", "elizago-env-"); err != nil {
		return nil, nil, err
	}
	defer os.RemoveAll(on.Dir)
	missing = []missingParameter{}
	err = ui.New().Step("Loading the plugins", func() error {
		return on.Each(cmd.Context(), blueprints, func(trial *fleet.ScratchAgent) {
			for plugin, p := range trial.Unset {
				missing = append(missing, missingParameter{p.Name, plugin, trial.Blueprint.Character.Name, p.Description})
			}
			absent = append(absent, trial.Children.Missing...)
		})
	})
	return missing, absent, err
}
