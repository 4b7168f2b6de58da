// Package cli is Elizago's whole command line, for a binary with plugins of your
// own linked in.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/elizago/elizago"
)

// Main runs the command line and exits.
//
// A character, or the flag --plugin, chooses among the plugins by name, and each
// one's [elizago.Loading] says when it loads unnamed. Bootstrap and the plugins of
// package standard are always there; one of yours with the same name replaces a vendor.
func Main(plugins ...elizago.Plugin) {
	ballast := tuneCollector()
	available := newCatalog(plugins)
	root := &cobra.Command{
		Use:           "elizago",
		Short:         "Run ElizaOS agents from one binary",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(
		startCommand(available), chatCommand(available), mcpCommand(available), checkCommand(available), doctorCommand(available),
		agentCommand(), approvalsCommand(), tokenCommand(), usageCommand(), peopleCommand(), knowledgeCommand(), backupCommand(), restoreCommand(), importCommand(),
		withEnvironment(createCommand(available)), withEnvironment(buildCommand()), withEnvironment(tidyCommand()),
		devCommand(available), testCommand(available), envCommand(available),
		pluginsCommand(available), publishCommand(available), withEnvironment(migrateCommand("migrate", available)), versionCommand(),
	)
	root.SetFlagErrorFunc(seeHelp)
	explainArguments(root)
	if err := root.ExecuteContext(context.Background()); err != nil {
		fmt.Fprintln(os.Stderr, "elizago:", err)
		if errors.Is(err, errWorkLeft) {
			os.Exit(2)
		}
		os.Exit(1)
	}
	runtime.KeepAlive(ballast)
	os.Exit(0)
}

// group returns a command that only holds others.
func group(name, short string) *cobra.Command {
	return &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() }}
}

func seeHelp(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
}

// explainArguments adds a remedy to what cmd, and each command below it, says of wrong arguments.
func explainArguments(cmd *cobra.Command) {
	if check := cmd.Args; check != nil {
		cmd.Args = func(cmd *cobra.Command, args []string) error {
			if err := check(cmd, args); err != nil {
				return seeHelp(cmd, err)
			}
			return nil
		}
	}
	for _, below := range cmd.Commands() {
		explainArguments(below)
	}
}

// tuneCollector lets the heap grow by 32 MiB and a quarter between collections.
// By default it doubles, which is too little for a live heap of a few megabytes,
// and too much for that of thousands of conversations. The ballast makes the heap
// seem larger. It is never touched, and so takes no memory.
func tuneCollector() (ballast [][]byte) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return nil
	}
	// It is in pieces, as Go clears all of an allocation that covers any used page.
	debug.SetGCPercent(-1)
	for range 128 {
		ballast = append(ballast, make([]byte, 1<<20))
	}
	debug.SetGCPercent(25)
	return ballast
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "elizago %s %s %s/%s\n", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
			return err
		},
	}
}

// version is that of this module, also in a binary whose main module is another.
func version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(info.Deps, &info.Main) {
			if module.Path == "github.com/elizago/elizago" {
				return module.Version
			}
		}
	}
	return "(devel)"
}
