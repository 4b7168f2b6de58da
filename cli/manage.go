package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"github.com/tailscale/hujson"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/character"
)

// manager is the command "agent". Its flags and aliases are ElizaOS's.
type manager struct {
	client
	name string
}

func agentCommand() *cobra.Command {
	m := &manager{}
	cmd := group("agent", "Manage the agents of a running server")
	m.register(cmd)
	cmd.AddCommand(m.listCommand(), m.getCommand(), m.startCommand(), m.stopCommand(), m.setCommand(), m.removeCommand(), m.clearCommand())
	return cmd
}

// about completes a command that is about the agent which --name names.
func (m *manager) about(cmd *cobra.Command, run func(*cobra.Command, listed) error) *cobra.Command {
	cmd.Flags().StringVarP(&m.name, "name", "n", "", "the agent's `name`, id, or number in the list")
	if cmd.Args == nil {
		cmd.Args = onlyFlags
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if m.name == "" {
			return seeHelp(cmd, errors.New("say which agent with --name"))
		}
		agent, err := m.find(cmd.Context(), m.name)
		if err != nil {
			return err
		}
		return run(cmd, agent)
	}
	return cmd
}

func onlyFlags(_ *cobra.Command, args []string) error {
	if len(args) > 0 {
		return fmt.Errorf("%q follows no flag; name an agent with --name", args[0])
	}
	return nil
}

// report tells what was done to an agent, unless it failed.
func report(cmd *cobra.Command, done string, agent listed, err error) error {
	if err == nil {
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s %s (%s)\n", done, agent.Name, agent.ID)
	}
	return err
}

func (m *manager) startCommand() *cobra.Command {
	var path, address string
	start := func(cmd *cobra.Command, agent listed) error {
		return report(cmd, "Started", agent, m.call(cmd.Context(), http.MethodPost, agent.path()+"/start", nil, nil))
	}
	cmd := m.about(&cobra.Command{
		Use: "start", Aliases: []string{"s"}, Short: "Start an agent, or create one from a character and start it",
		Example: "  elizago agent start --name Ada\n  elizago agent start --path ada.json",
	}, start)
	cmd.Flags().StringVar(&path, "path", "", "character `file`, which is read here and sent to the server")
	cmd.Flags().StringVar(&address, "remote-character", "", "`URL` of a character, which is fetched here and sent to the server")
	cmd.MarkFlagsOneRequired("name", "path", "remote-character")
	cmd.MarkFlagsMutuallyExclusive("name", "path", "remote-character")
	byName := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if path+address == "" {
			return byName(cmd, args)
		}
		c, err := readCharacter(cmd.Context(), path, address)
		if err != nil {
			return err
		}
		agent, err := m.create(cmd, c)
		if err != nil {
			return err
		}
		return start(cmd, agent)
	}
	return cmd
}

func readCharacter(ctx context.Context, path, address string) (c elizago.Character, err error) {
	if path != "" {
		c, _, err = character.Load(path)
	} else {
		c, _, err = character.Fetch(ctx, address)
	}
	return c, err
}

func (m *manager) create(cmd *cobra.Command, c elizago.Character) (listed, error) {
	agents, err := m.agents(cmd.Context())
	if err != nil {
		return listed{}, err
	}
	if at := slices.IndexFunc(agents, func(a listed) bool { return a.ID == c.AgentID() }); at >= 0 {
		cmd.PrintErrf("The server has %s already, and keeps its own character; change that with elizago agent set --file.\n", agents[at].Name)
		return agents[at], nil
	}
	agent := listed{Name: c.Name}
	err = m.call(cmd.Context(), http.MethodPost, "/api/agents", map[string]elizago.Character{"characterJson": c}, &agent)
	return agent, err
}

func (m *manager) stopCommand() *cobra.Command {
	var all bool
	stop := func(cmd *cobra.Command, agent listed) error {
		return report(cmd, "Stopped", agent, m.call(cmd.Context(), http.MethodPost, agent.path()+"/stop", nil, nil))
	}
	cmd := m.about(&cobra.Command{Use: "stop", Aliases: []string{"st"}, Short: "Stop an agent once its turns have ended"}, stop)
	cmd.Flags().BoolVar(&all, "all", false, "stop every agent that runs; the server goes on")
	cmd.MarkFlagsMutuallyExclusive("name", "all")
	byName := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !all {
			return byName(cmd, args)
		}
		agents, err := m.agents(cmd.Context())
		for _, agent := range agents {
			if agent.Status == "active" {
				err = errors.Join(err, stop(cmd, agent))
			}
		}
		return err
	}
	return cmd
}

func (m *manager) setCommand() *cobra.Command {
	var config, file string
	cmd := m.about(&cobra.Command{
		Use: "set", Short: "Change an agent's character",
		Long:    "Change an agent's character. Settings and secrets are merged, other fields are replaced, and null removes.",
		Example: `  elizago agent set --name Ada --config '{"system": "Be brief."}'`,
	}, func(cmd *cobra.Command, agent listed) error {
		changes, err := readChanges(config, file)
		if err != nil {
			return err
		}
		err = m.call(cmd.Context(), http.MethodPatch, agent.path(), changes, &agent)
		return report(cmd, "Changed", agent, err)
	})
	cmd.Flags().StringVarP(&config, "config", "c", "", "the fields to change, as `JSON`")
	cmd.Flags().StringVarP(&file, "file", "f", "", "`file` with the fields to change")
	cmd.MarkFlagsOneRequired("config", "file")
	cmd.MarkFlagsMutuallyExclusive("config", "file")
	return cmd
}

// readChanges allows comments and trailing commas, as in a character file.
func readChanges(config, file string) (changes map[string]json.RawMessage, err error) {
	doc, source := []byte(config), "--config"
	if file != "" {
		source = file
		doc, err = os.ReadFile(file)
	}
	if err != nil {
		return nil, err
	}
	doc, err = hujson.Standardize(doc)
	if err != nil {
		return nil, fmt.Errorf("%s is not valid JSON: %w", source, err)
	}
	if json.Unmarshal(doc, &changes) != nil {
		return nil, fmt.Errorf(`%s must hold an object, such as {"system": "Be brief."}`, source)
	}
	return changes, nil
}

func (m *manager) removeCommand() *cobra.Command {
	return m.about(&cobra.Command{Use: "remove", Aliases: []string{"rm"}, Short: "Stop an agent, and delete all of its data"},
		func(cmd *cobra.Command, agent listed) error {
			return report(cmd, "Removed", agent, m.call(cmd.Context(), http.MethodDelete, agent.path(), nil, nil))
		})
}

func (m *manager) clearCommand() *cobra.Command {
	return m.about(&cobra.Command{Use: "clear-memories", Aliases: []string{"clear"}, Short: "Delete all memories of an agent"},
		func(cmd *cobra.Command, agent listed) error {
			var cleared struct{ Deleted int }
			err := m.call(cmd.Context(), http.MethodDelete, "/api/memory/"+string(agent.ID)+"/memories", nil, &cleared)
			return report(cmd, fmt.Sprintf("Deleted %d memories of", cleared.Deleted), agent, err)
		})
}
