package cli

import (
	"context"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/elizago/elizago/internal/tooling/install"
)

func (f *pluginFlags) listingFlags(cmd *cobra.Command) *cobra.Command {
	f.registryFlags(cmd)
	cmd.Flags().BoolVar(&f.asJSON, "json", false, "print JSON")
	return cmd
}

func (f *pluginFlags) listCommand() *cobra.Command {
	var available bool
	cmd := &cobra.Command{
		Use: "list", Aliases: []string{"ls"}, Short: "List the project's plugins and the built-in ones", Args: cobra.NoArgs,
		RunE: f.run(func(ctx context.Context, p install.Project, _ []string) error {
			if available || len(f.registries) > 0 {
				return f.search(ctx, p, nil)
			}
			all, err := p.List()
			if err != nil {
				return err
			} else if f.asJSON {
				return writeJSON(os.Stdout, all)
			}
			rows := [][]string{{"NAME", "VERSION", "STATUS", "LISTED IN", "SOURCE"}}
			for _, info := range all {
				rows = append(rows, []string{info.Name, info.Version, string(info.Status), strings.Join(info.Characters, ", "), info.Source})
			}
			if len(p.Registries.Places) > 0 {
				defer p.Console.Say("With --available, this lists what the registries have.")
			}
			return writeTable(os.Stdout, rows)
		}),
	}
	cmd.Flags().BoolVar(&available, "available", false, "list what the registries have instead, as --registry does")
	return f.listingFlags(cmd)
}

func (f *pluginFlags) searchCommand() *cobra.Command {
	return f.listingFlags(&cobra.Command{
		Use: "search [WORD...]", Short: "Search the registries by name, description and topic",
		ValidArgsFunction: cobra.NoFileCompletions, RunE: f.run(f.search),
	})
}

func (f *pluginFlags) search(ctx context.Context, p install.Project, words []string) error {
	found, err := p.Search(ctx, strings.Join(words, " "))
	switch {
	case err != nil:
		return err
	case f.asJSON:
		return writeJSON(os.Stdout, found)
	case len(found) == 0:
		p.Console.Say("No plugin in the registries matches.")
		return nil
	}
	const width = 70
	rows := [][]string{{"NAME", "COMPATIBILITY", "DESCRIPTION"}}
	for _, entry := range found {
		if text := []rune(entry.Description); len(text) > width {
			entry.Description = string(text[:width-1]) + "…"
		}
		rows = append(rows, []string{entry.Name, string(entry.Compatibility), entry.Description})
	}
	return writeTable(os.Stdout, rows)
}

func (f *pluginFlags) infoCommand() *cobra.Command {
	return f.listingFlags(&cobra.Command{
		Use: "info PLUGIN", Short: "Describe a plugin, installed or not, without running it",
		Args: cobra.ExactArgs(1), ValidArgsFunction: f.completeAvailable,
		RunE: f.run(func(ctx context.Context, p install.Project, args []string) error {
			info, err := p.Info(ctx, args[0])
			if err != nil {
				return err
			} else if f.asJSON {
				return writeJSON(os.Stdout, info)
			}
			return writeTable(os.Stdout, infoRows(info))
		}),
	})
}

func infoRows(info install.Info) [][]string {
	rows := slices.DeleteFunc([][]string{
		{"Name", info.Name}, {"Version", info.Version}, {"Description", info.Description}, {"Status", string(info.Status)},
		{"Compatibility", string(info.Compatibility)}, {"Listed in", strings.Join(info.Characters, ", ")},
		{"Source", info.Source}, {"Follows", info.Follows}, {"Revision", info.Revision}, {"Checksum", info.Checksum}, {"Core", info.Core},
		{"Asks to", install.DescribePaths(info.Asks)}, {"May", install.DescribePaths(info.Allowed)},
		{"Homepage", info.Homepage}, {"Topics", strings.Join(info.Topics, ", ")}, {"Registry", info.Registry},
	}, func(row []string) bool { return row[1] == "" })
	if info.Stars > 0 {
		rows = append(rows, []string{"Stars", strconv.Itoa(info.Stars)})
	}
	if info.Scripts {
		rows = append(rows, []string{"Scripts", "allowed"})
	}
	heading := "Parameters"
	for _, parameter := range info.Parameters {
		if parameter.Required && parameter.Default == "" {
			parameter.Name += " (required)"
		}
		rows, heading = append(rows, []string{heading, parameter.Name, parameter.Description}), ""
	}
	return rows
}

// completeOwn offers the plugins that can be removed or updated. A broken project offers none.
func (f *pluginFlags) completeOwn(cmd *cobra.Command, given []string, _ string) (names []string, _ cobra.ShellCompDirective) {
	p, _ := f.project()
	all, _ := p.List()
	for _, info := range all {
		if !slices.Contains(given, info.Name) && (info.Source != "" || len(info.Characters) > 0 && cmd.Name() != "update") {
			names = append(names, info.Name)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// completeAvailable never waits for the network. Where it offers nothing, the shell offers paths.
func (f *pluginFlags) completeAvailable(cmd *cobra.Command, _ []string, start string) (names []string, _ cobra.ShellCompDirective) {
	p, _ := f.project()
	p.Registries.Offline, p.Registries.Warn = true, func(string, ...any) {}
	own, _ := p.List()
	entries, _ := p.Search(cmd.Context(), "")
	for _, info := range own {
		entries = append(entries, info.Entry)
	}
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name, start) {
			names = append(names, entry.Name)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names))), cobra.ShellCompDirectiveDefault
}
