package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/fleet"
	"github.com/elizago/elizago/internal/fleet/catalog"
	"github.com/elizago/elizago/internal/format/envfile"
	"github.com/elizago/elizago/internal/platform/secret"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/tooling/ui"
)

func envCommand(available catalog.Catalog) *cobra.Command {
	cmd := group("env", "List and edit the settings in .env")
	cmd.AddCommand(envListCommand(), envSetCommand(), envUnsetCommand(), envMissingCommand(available))
	return cmd
}

// harmless is all that list shows, as a key can be anywhere else: in a URL, or under any name.
var harmless = regexp.MustCompile(`(?i)^(|true|false|\d{1,5})$`)

func isSecretName(name string) bool { return settings.New(elizago.Character{}, nil).IsSecret(name) }

func envListCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: "list", Short: "List the variables of .env, with their values masked", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			file, err := envfile.Read(envfile.Name)
			if err != nil {
				return err
			}
			for _, warning := range file.Warnings {
				ui.New().Warn("%s", warning)
			}
			variables := file.Variables
			for name, value := range variables {
				warnIfOverridden(name, value)
				if !harmless.MatchString(value) || value != "" && isSecretName(name) {
					variables[name] = secret.Mask
				}
			}
			if asJSON {
				return writeJSON(cmd.OutOrStdout(), variables)
			}
			for _, name := range slices.Sorted(maps.Keys(variables)) {
				fmt.Fprintf(cmd.OutOrStdout(), "%s=%s\n", name, variables[name])
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON object")
	return cmd
}

func warnIfOverridden(name, value string) {
	if other, ok := os.LookupEnv(name); ok && other != value {
		ui.New().Warn("%s has another value in the environment, which wins over %s", name, envfile.Name)
	}
}

func envSetCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "set NAME [VALUE]",
		Short: "Set a variable in .env",
		Long: "Set a variable in .env. Without a value it asks, with no echo, or reads standard input,\n" +
			"which keeps a secret out of the shell's history.",
		Example:           "  elizago env set OPENAI_API_KEY\n  elizago env set LOG_LEVEL debug",
		Args:              cobra.RangeArgs(1, 2),
		ValidArgsFunction: completeVariables,
		RunE: func(_ *cobra.Command, args []string) (err error) {
			name, value, given := strings.Cut(args[0], "=")
			switch {
			case given && len(args) == 2:
				return errors.New("there are two values; put one with spaces in quotes")
			case len(args) == 2:
				value, given = args[1], true
			case !given:
				value, err = readValue(name)
				if err != nil {
					return err
				}
			}
			if err := envfile.Update(envfile.Name, map[string]*string{name: &value}); err != nil {
				return err
			}
			ui.New().Pass("Set %s in %s", name, envfile.Name)
			if given && isSecretName(name) {
				ui.New().Warn("the value may be in your shell's history; leave it out to be asked for it")
			}
			warnIfOverridden(name, value)
			return nil
		},
	}
}

func readValue(name string) (value string, err error) {
	if term.IsTerminal(int(os.Stdin.Fd())) {
		value, err = ui.New().AskSecret(name)
	} else {
		var piped []byte
		piped, err = io.ReadAll(io.LimitReader(os.Stdin, envfile.MaxBytes+1)) // More is then refused.
		value = strings.TrimRight(strings.TrimPrefix(string(piped), "\uFEFF"), "\r\n")
	}
	if err == nil && value == "" {
		err = fmt.Errorf("no value was given, so nothing has changed; to remove %s, use elizago env unset", name)
	}
	return value, err
}

func envUnsetCommand() *cobra.Command {
	return &cobra.Command{
		Use: "unset NAME...", Short: "Remove variables from .env", Args: cobra.MinimumNArgs(1), ValidArgsFunction: completeVariables,
		RunE: func(_ *cobra.Command, names []string) error {
			file, err := envfile.Read(envfile.Name)
			if err != nil {
				return err
			}
			changes := map[string]*string{}
			for _, name := range names {
				if _, ok := file.Variables[name]; !ok {
					return fmt.Errorf("%s has no %s, so nothing has changed; elizago env list shows what it has", envfile.Name, name)
				}
				changes[name] = nil
			}
			if err := envfile.Update(envfile.Name, changes); err != nil {
				return err
			}
			ui.New().Pass("Removed %s from %s", strings.Join(names, ", "), envfile.Name)
			return nil
		},
	}
}

func completeVariables(cmd *cobra.Command, given []string, _ string) ([]string, cobra.ShellCompDirective) {
	file, _ := envfile.Read(envfile.Name) // A broken file offers none.
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(file.Variables)), func(name string) bool {
		return slices.Contains(given, name) || cmd.Name() == "set" && len(given) > 0
	})
	return names, cobra.ShellCompDirectiveNoFileComp
}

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
				var rows [][]string
				for _, p := range missing {
					rows = append(rows, []string{p.Name, p.Plugin + ", for " + p.Agent, p.Description})
				}
				err = writeTable(cmd.OutOrStdout(), rows)
			}
			if len(missing) > 0 {
				return errors.Join(err, fmt.Errorf("required parameters have no value; begin with elizago env set %s", missing[0].Name))
			}
			ui.New().Pass("No required parameter is missing")
			return err
		},
	}
	flags.register(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON list")
	return cmd
}

// addEdits gives the blueprints what has been set over the API.
func addEdits(ctx context.Context, blueprints []fleet.Blueprint, config fleet.Config) error {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	data, err := config.ExamineData(ctx)
	for i := 0; i < len(blueprints) && err == nil; i++ {
		blueprints[i], err = blueprints[i].WithEdits(data)
	}
	return err
}

// findMissing also returns the names of the plugins that are not there to be asked.
func findMissing(cmd *cobra.Command, flags agentFlags) (missing []missingParameter, absent []string, err error) {
	on, blueprints, err := scratchOf(flags)
	if err != nil {
		return nil, nil, err
	}
	if err := addEdits(cmd.Context(), blueprints, fleet.Config{Env: on.Env, DataDir: flags.data}); err != nil {
		ui.New().Warn("what was set over the API is left out: %v", err)
	}
	on.Dir, err = os.MkdirTemp("", "elizago-env-")
	if err != nil {
		return nil, nil, err
	}
	defer os.RemoveAll(on.Dir)
	missing = []missingParameter{}
	err = ui.New().Step("Loading the plugins", func() error {
		return on.Each(cmd.Context(), blueprints, func(trial *fleet.ScratchAgent) {
			for _, p := range trial.Unset() {
				missing = append(missing, missingParameter{p.Name, p.Plugin, trial.Blueprint.Character.Name, p.Description})
			}
			absent = append(absent, trial.Children.Missing...)
		})
	})
	return missing, absent, err
}
