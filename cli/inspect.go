package cli

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/elizago/elizago"
)

func (m *manager) listCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: "list", Aliases: []string{"ls"}, Short: "List the agents", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			agents, err := m.agents(cmd.Context())
			if err != nil {
				return err
			} else if asJSON {
				return writeJSON(cmd.OutOrStdout(), agents)
			}
			rows := [][]string{{"#", "NAME", "ID", "STATUS"}}
			for i, agent := range agents {
				rows = append(rows, []string{strconv.Itoa(i), agent.Name, string(agent.ID), agent.Status})
			}
			return writeTable(cmd.OutOrStdout(), rows)
		},
	}
	cmd.Flags().BoolVarP(&asJSON, "json", "j", false, "print the list as JSON")
	return cmd
}

// byOwnName stands for the file of an --output that has no value.
const byOwnName = "NAME.json"

func (m *manager) getCommand() *cobra.Command {
	var (
		asJSON bool
		output string
	)
	cmd := m.about(&cobra.Command{
		Use: "get", Aliases: []string{"g"}, Short: "Show an agent's character, with its secrets masked",
		// The value of a flag that may go without one arrives as an argument.
		Args: func(cmd *cobra.Command, args []string) error {
			if output == byOwnName && len(args) == 1 {
				output, args = args[0], nil
			}
			return onlyFlags(cmd, args)
		},
	}, func(cmd *cobra.Command, agent listed) error {
		var c elizago.Character
		if err := m.call(cmd.Context(), http.MethodGet, agent.path(), nil, &c); err != nil {
			return err
		}
		c = asFile(c)
		switch {
		case output != "":
			return save(cmd, c, output)
		case asJSON:
			return writeJSON(cmd.OutOrStdout(), c)
		}
		return describe(cmd.OutOrStdout(), agent, c)
	})
	cmd.Flags().BoolVarP(&asJSON, "json", "j", false, "print the character as JSON")
	cmd.Flags().StringVarP(&output, "output", "o", "", "save the character to a `file`")
	cmd.Flag("output").NoOptDefVal = byOwnName
	return cmd
}

// asFile leaves out what the server adds to a character.
func asFile(c elizago.Character) elizago.Character {
	for _, key := range []string{"enabled", "server_id", "status", "createdAt", "updatedAt"} {
		delete(c.Extra, key)
	}
	if c.Secrets != nil {
		delete(c.Settings, "secrets")
	}
	if c.ID == elizago.DeriveID(c.Name) {
		c.ID = ""
	}
	return c
}

func save(cmd *cobra.Command, c elizago.Character, path string) error {
	flags := os.O_WRONLY | os.O_CREATE | os.O_TRUNC
	if path == byOwnName {
		// The server chose this name. It may well be that of the file with the real secrets.
		path, flags = strings.NewReplacer("/", "_", `\`, "_", ":", "_").Replace(c.Name), flags|os.O_EXCL
	}
	path = strings.TrimSuffix(path, ".json") + ".json"
	file, err := os.OpenFile(path, flags, 0o600)
	if err != nil {
		return fmt.Errorf("%w; name another file with --output", err)
	}
	if err := errors.Join(writeJSON(file, c), file.Close()); err != nil {
		return err
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), "Saved", path)
	return err
}

func describe(out io.Writer, agent listed, c elizago.Character) error {
	var rows [][]string
	row := func(label string, values ...string) {
		for line := range strings.Lines(strings.Join(values, "\n")) {
			rows, label = append(rows, []string{label, line}), ""
		}
	}
	row("Name", c.Name)
	row("ID", string(agent.ID))
	row("Status", agent.Status)
	row("Username", c.Username)
	row("System", c.System)
	row("Bio", c.Bio...)
	row("Topics", strings.Join(c.Topics, ", "))
	row("Plugins", c.Plugins...)
	row("Settings", assignments(c.Settings)...)
	row("Secrets", assignments(c.Secrets)...)
	return writeTable(out, rows)
}

func assignments[V any](values map[string]V) (lines []string) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		lines = append(lines, name+"="+elizago.Setting{Value: values[name]}.String())
	}
	return lines
}
