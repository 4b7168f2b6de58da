package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/elizago/elizago/internal/fleet"
	"github.com/elizago/elizago/internal/fleet/catalog"
	"github.com/elizago/elizago/internal/fleet/loader"
	"github.com/elizago/elizago/internal/format/character"
)

func checkCommand(available catalog.Catalog) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "check FILE...",
		Short: "Validate character files",
		Long:  "Validate character files of ElizaOS 1.x or 0.x, and list what is converted or left unread.",
		Args:  cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			failed := 0
			for _, path := range paths {
				if err := checkFile(cmd, available, path, asJSON); err != nil {
					cmd.PrintErrln(err)
					failed++
				}
			}
			if failed > 0 {
				return fmt.Errorf("%d of %d files cannot be used", failed, len(paths))
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print each character in the 1.x form, with its secrets masked")
	return cmd
}

func checkFile(cmd *cobra.Command, available catalog.Catalog, path string, asJSON bool) error {
	c, notices, err := character.Load(path)
	for _, notice := range notices {
		cmd.PrintErrf("%s:%s\n", path, notice)
	}
	if err != nil {
		return err
	}
	for _, name := range available.Unlinked(c.Plugins) {
		if err := loader.Check(name, c); err != nil {
			cmd.PrintErrf("%s: plugins: %q: %v\n", path, name, err)
		}
	}
	if !asJSON {
		_, err := fmt.Fprintf(cmd.OutOrStdout(), "%s: ok (%s)\n", path, c.Name)
		return err
	}
	return writeJSON(cmd.OutOrStdout(), fleet.MaskedFile(c, available))
}
