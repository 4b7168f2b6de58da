package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/fleet"
	"github.com/elizago/elizago/internal/fleet/catalog"
	"github.com/elizago/elizago/internal/tooling/testrun"
	"github.com/elizago/elizago/internal/tooling/ui"
)

// testTypes has ElizaOS's component and e2e too.
var testTypes = map[string][]testrun.Kind{
	"all":       {testrun.Unit, testrun.Suite, testrun.Scenario},
	"unit":      {testrun.Unit},
	"suite":     {testrun.Suite},
	"scenario":  {testrun.Scenario},
	"component": {testrun.Unit},
	"e2e":       {testrun.Suite, testrun.Scenario},
}

type testFlags struct {
	config      testrun.Config
	kind, junit string
}

func testCommand(available catalog.Catalog) *cobra.Command {
	var flags testFlags
	cmd := &cobra.Command{
		Use:   "test [PATH]",
		Short: "Run the tests of a plugin or a project",
		Long: "Run the unit tests of the plugin or the project in a folder, its test suites inside an agent,\n" +
			"and the conversations in scenarios/*.yaml. It succeeds only if a test has passed and none has failed.",
		Example:           "  elizago test\n  elizago test ../weather --type scenario --name forecast --junit report.xml",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs),
		RunE: interruptible(func(ctx context.Context, cmd *cobra.Command, args []string) (err error) {
			flags.config.Kinds = testTypes[flags.kind]
			if flags.config.Kinds == nil {
				return fmt.Errorf("--type is unit, suite, scenario, e2e or all, not %q", flags.kind)
			}
			if flags.config.Timeout <= 0 {
				return errors.New("--timeout must be positive, such as 30s")
			}
			if flags.junit != "" {
				flags.junit, err = filepath.Abs(flags.junit)
				if err != nil {
					return err
				}
			}
			if len(args) == 1 {
				if err := os.Chdir(args[0]); err != nil {
					return fmt.Errorf("%w; name the folder of a plugin or a project", err)
				}
			}
			return flags.test(ctx, cmd, available)
		}),
	}
	cmd.Flags().StringVarP(&flags.kind, "type", "t", "all", "`kind` of tests to run: unit, suite, scenario, e2e (the last two) or all")
	cmd.Flags().StringVar(&flags.config.Name, "name", "", "run only the tests with this `text` in their names")
	cmd.Flags().BoolVar(&flags.config.Live, "live", false, "use the model that the settings choose, not the scripted one")
	cmd.Flags().DurationVar(&flags.config.Timeout, "timeout", 2*time.Minute, "`time` allowed for each suite test, scenario, Go package and test script")
	cmd.Flags().StringVar(&flags.junit, "junit", "", "write a JUnit report to this `file`")
	for _, name := range []string{"skip-build", "skip-type-check"} { // ElizaOS's, for steps that there are not.
		cmd.Flags().Bool(name, false, "")
		cmd.Flag(name).Hidden = true
	}
	_ = errors.Join(cmd.MarkFlagFilename("junit", "xml"), // Both flags exist.
		cmd.RegisterFlagCompletionFunc("type", cobra.FixedCompletions(slices.Sorted(maps.Keys(testTypes)), cobra.ShellCompDirectiveNoFileComp)))
	return cmd
}

func (f *testFlags) test(ctx context.Context, cmd *cobra.Command, available catalog.Catalog) (err error) {
	config := f.config
	config.Out, config.Console = cmd.OutOrStdout(), ui.New()
	config.Scratch, config.Blueprints, err = scratchOf(agentFlags{available: available})
	if err != nil {
		// An earlier run's report must not stand for this one.
		return errors.Join(err, f.report([]testrun.Result{{Kind: config.Kinds[0], Name: "reading the project", Failure: err.Error()}}))
	}
	if config.Blueprints[0].Default {
		config.Blueprints[0].Character = elizago.Character{Name: "Tester"}
	}
	results, err := testrun.Run(ctx, config)
	if err := errors.Join(err, f.report(results)); err != nil {
		return err
	}
	passed, failed, skipped := testrun.Count(results)
	fmt.Fprintf(config.Out, "%d passed, %d failed, %d skipped\n", passed, failed, skipped)
	switch {
	case failed > 0:
		return fmt.Errorf("%d of %d tests failed", failed, len(results))
	case passed > 0:
		return nil
	case skipped > 0:
		return errors.New("every test was skipped")
	case config.Name != "":
		return fmt.Errorf("no test has %q in its name; run without --name to see them all", config.Name)
	case f.kind != "all":
		return fmt.Errorf("there are no tests of the type %s; run without --type to see them all", f.kind)
	}
	return errors.New("there are no tests here; go to a plugin's folder, or add unit tests, a suite or scenarios/NAME.yaml")
}

func (f *testFlags) report(results []testrun.Result) error {
	if f.junit == "" {
		return nil
	}
	doc, err := testrun.JUnit(results)
	if err := errors.Join(err, os.MkdirAll(filepath.Dir(f.junit), 0o750)); err != nil {
		return err
	}
	return os.WriteFile(f.junit, doc, 0o644) //nolint:gosec // CI reads it, perhaps as another user.
}

// scratchOf gathers the agents that start would run with these flags.
func scratchOf(f agentFlags) (fleet.Scratch, []fleet.Blueprint, error) {
	quiet := slog.New(slog.DiscardHandler)
	env, badEnv := readEnvironment()
	blueprints, err := f.readBlueprints(quiet)
	return fleet.Scratch{Catalog: f.available, Plugins: f.pluginNames(), CharacterFiles: f.characterFiles(), Env: env, Logger: quiet}, blueprints, errors.Join(badEnv, err)
}
