package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/fleet/catalog"
	"github.com/elizago/elizago/internal/format/manifest"
	"github.com/elizago/elizago/internal/frontend/terminal"
	"github.com/elizago/elizago/internal/tooling/install"
	"github.com/elizago/elizago/internal/tooling/registry"
	"github.com/elizago/elizago/internal/tooling/ui"
)

// pluginFlags are those of all commands under plugins.
type pluginFlags struct {
	available  catalog.Catalog
	registries []string
	offline    bool
	characters []string
	all        bool
	asJSON     bool
	options    install.Options
}

func pluginsCommand(available catalog.Catalog) *cobra.Command {
	f := &pluginFlags{available: available}
	cmd := group("plugins", "Find, add, update and remove plugins")
	cmd.AddCommand(f.listCommand(), f.searchCommand(), f.infoCommand(), f.addCommand(), f.installCommand(), f.updateCommand(), f.removeCommand())
	cmd.AddCommand(migrateCommand("upgrade", available))
	return cmd
}

func (f *pluginFlags) registryFlags(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.registries, "registry", nil, "`URL`, folder or git repository of a registry, in place of "+registry.Setting+"; may be repeated")
	cmd.Flags().BoolVar(&f.offline, "offline", false, "use the cached copies of registries and npm packages")
}

func (f *pluginFlags) characterFlag(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.characters, "character", nil, "character `file` to edit; may be repeated (default: character.json and characters/*.json)")
	_ = cmd.MarkFlagFilename("character", "json") // The flag exists.
}

func (f *pluginFlags) installFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.options.Scripts, "allow-scripts", false, "run the install scripts of the plugin and its dependencies, outside the sandbox")
	cmd.Flags().BoolVar(&f.options.Paths, "allow-paths", false, "let the plugin reach the paths that its manifest asks for")
	cmd.Flags().StringVar(&f.options.Core, "core", "", "`version` of @elizaos/core (default: the first that the plugin can import)")
}

func (f *pluginFlags) project() (p install.Project, err error) {
	p = install.Project{Catalog: f.available, Console: ui.New(), Characters: new(agentFlags).characterFiles(), Chosen: f.characters}
	if len(p.Chosen) == 0 {
		p.Chosen = p.Characters
	}
	p.Env, err = readEnvironment()
	if err != nil {
		return p, err
	}
	p.Registries = registry.Sources{Places: f.registries, Offline: f.offline, Warn: p.Console.Warn}
	if len(f.registries) == 0 {
		p.Registries.Places = registry.Configured(p.Env)
	}
	if cache, err := os.UserCacheDir(); err == nil {
		p.Registries.CacheDir = filepath.Join(cache, "elizago", "registries")
	}
	p.Dir, err = os.Getwd()
	return p, err
}

// run gives a command the project in the working folder.
func (f *pluginFlags) run(work func(ctx context.Context, p install.Project, args []string) error) func(*cobra.Command, []string) error {
	return interruptible(func(ctx context.Context, _ *cobra.Command, args []string) error {
		p, err := f.project()
		if err != nil {
			return err
		}
		if p.Console.CanAsk() {
			p.Ask = func(parameter elizago.Parameter) (string, error) { return askForParameter(ctx, p.Console, parameter) }
			p.Confirm = func(question string) (bool, error) {
				answer, err := terminal.Await(ctx, func() (string, error) { return p.Console.Choose(question, "no", "yes") })
				return answer == "yes", err
			}
		}
		return work(ctx, p, args)
	})
}

func askForParameter(ctx context.Context, out *ui.UI, parameter elizago.Parameter) (string, error) {
	before, err := term.GetState(int(os.Stdin.Fd()))
	if err != nil {
		return "", err
	}
	out.Say("%s", strings.TrimSpace(parameter.Description+" (required; Enter leaves it for later)"))
	value, err := terminal.Await(ctx, func() (string, error) {
		if parameter.Sensitive {
			return out.AskSecret(parameter.Name)
		}
		return out.Ask(parameter.Name, "")
	})
	if ctx.Err() != nil { // The echo may be off.
		return "", errors.Join(ctx.Err(), term.Restore(int(os.Stdin.Fd()), before))
	}
	return value, err
}

func (f *pluginFlags) addCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "add PLUGIN...",
		Short: "Install plugins, and list them in the character",
		Long: "Install plugins, check that they load, pin them in " + manifest.LockName + " and list them in the character.\n" +
			"If any step fails, nothing changes. A plugin runs in a sandbox, and is given more only if you agree.",
		Example: `  elizago plugins add pdf                              # a registry's name
  elizago plugins add @elizaos/plugin-pdf@1.0.2        # an npm package
  elizago plugins add github.com/you/plugin-tides      # a Go module
  elizago plugins add github:you/plugins#main:tides    # a repository, branch and folder
  elizago plugins add ../plugin-tides                  # a path`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: f.completeAvailable,
		RunE:              f.run(f.add),
	}
	f.addFlags(cmd)
	return cmd
}

func (f *pluginFlags) addFlags(cmd *cobra.Command) {
	f.registryFlags(cmd)
	f.characterFlag(cmd)
	f.installFlags(cmd)
	cmd.Flags().BoolVar(&f.all, "all", false, "list the plugins in every character of the project")
	cmd.Flags().BoolVar(&f.options.Copy, "copy", false, "install a folder as it is now, rather than running it where it lies")
	cmd.MarkFlagsMutuallyExclusive("all", "character")
}

func (f *pluginFlags) add(ctx context.Context, p install.Project, references []string) error {
	if len(f.characters) == 0 && len(p.Characters) > 1 && !f.all {
		return fmt.Errorf("there are %d characters here; choose one, as with --character %s, or use --all", len(p.Characters), p.Characters[0])
	}
	return p.Add(ctx, references, f.options)
}

func (f *pluginFlags) installCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "install [PLUGIN...]",
		Short:             "Install what " + manifest.LockName + " pins; with names, the same as add",
		ValidArgsFunction: f.completeAvailable,
		RunE: f.run(func(ctx context.Context, p install.Project, references []string) error {
			if len(references) > 0 {
				return f.add(ctx, p, references)
			}
			return p.Restore(ctx)
		}),
	}
	f.addFlags(cmd)
	return cmd
}

func (f *pluginFlags) updateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "update [PLUGIN...]",
		Short:             "Move plugins, or all, to the newest version of what they follow",
		ValidArgsFunction: f.completeOwn,
		RunE: f.run(func(ctx context.Context, p install.Project, names []string) error {
			return p.Update(ctx, names, f.options)
		}),
	}
	f.installFlags(cmd)
	return cmd
}

func (f *pluginFlags) removeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "remove PLUGIN...", Aliases: []string{"rm", "delete"},
		Short:             "Take plugins out of the characters, and uninstall them",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: f.completeOwn,
		RunE:              f.run(func(ctx context.Context, p install.Project, names []string) error { return p.Remove(ctx, names) }),
	}
	f.characterFlag(cmd)
	return cmd
}
