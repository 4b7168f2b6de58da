package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/tooling/ui"
)

// librarian is the command "knowledge".
type librarian struct {
	client
	name, entity, room string
	asJSON             bool

	// These are set once the agent is found.
	agent  listed
	status knowledgeStatus
}

// knowledgeStatus is the part of the plugin's status that its list of documents lacks.
type knowledgeStatus struct {
	Loading  bool `json:"loading"`
	Failures []struct {
		Source string `json:"source"`
		Error  string `json:"error"`
	} `json:"failures"`
	PassedOver      int `json:"passedOver"`
	PassedOverFiles []struct {
		Source string `json:"source"`
		Reason string `json:"reason"`
	} `json:"passedOverFiles"`
}

func knowledgeCommand() *cobra.Command {
	l := &librarian{}
	cmd := group("knowledge", "Add, list, search and remove the documents of an agent on a running server")
	l.register(cmd)
	flags := cmd.PersistentFlags()
	flags.StringVarP(&l.name, "name", "n", "", "the agent's `name`, id, or number in the list (default: the only one that runs)")
	flags.StringVar(&l.entity, "entity", "", "user `id` or UUID of the person whom the documents are limited to")
	flags.StringVar(&l.room, "room", "", "`id` of the room or channel that the documents are limited to")
	flags.BoolVarP(&l.asJSON, "json", "j", false, "print the result as JSON")
	cmd.AddCommand(l.addCommand(), l.listCommand(), l.searchCommand(), l.removeCommand())
	return cmd
}

// withAgent completes a command that needs the agent and its plugin. Its errors may quote a document.
func (l *librarian) withAgent(cmd *cobra.Command, run func(*cobra.Command, []string) error) *cobra.Command {
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		err := l.findLibrary(cmd)
		if err == nil {
			err = run(cmd, args)
		}
		if err != nil {
			return errors.New(ui.Text(err.Error()))
		}
		return nil
	}
	return cmd
}

func (l *librarian) findLibrary(cmd *cobra.Command) (err error) {
	// An empty one, as from an unset variable, must not mean everyone.
	if cmd.Flags().Changed("entity") && l.entity == "" {
		return errors.New("--entity: it is empty; give a person's user id, or their entity's UUID")
	}
	if _, err := elizago.ParseID(l.room); cmd.Flags().Changed("room") && err != nil {
		return fmt.Errorf("--room: %w", err)
	}
	ctx := cmd.Context()
	if l.agent, err = l.findAgent(ctx); err != nil {
		return err
	}
	err = l.call(ctx, http.MethodGet, l.route("/status", url.Values{}), nil, &l.status)
	switch refused, _ := errors.AsType[*refusal](err); {
	case refused == nil || refused.status != http.StatusNotFound:
		return err
	case refused.Code == "AGENT_NOT_FOUND":
		return fmt.Errorf("%s is not running; run elizago agent start --name %q", l.agent.Name, l.agent.Name)
	}
	return fmt.Errorf(`%s does not have the knowledge plugin; add "knowledge" to the plugins of its character, and restart it`, l.agent.Name)
}

func (l *librarian) findAgent(ctx context.Context) (listed, error) {
	if l.name != "" {
		return l.find(ctx, l.name)
	}
	agents, err := l.agents(ctx)
	if err != nil {
		return listed{}, err
	}
	if len(agents) > 1 {
		agents = slices.DeleteFunc(agents, func(a listed) bool { return a.Status != "active" })
	}
	if len(agents) != 1 {
		return listed{}, fmt.Errorf("%d agents are running; say which with --name, from elizago agent list", len(agents))
	}
	return agents[0], nil
}

// route returns the path of one of the plugin's routes, with the flags that limit it.
func (l *librarian) route(path string, query url.Values) string {
	for name, id := range map[string]string{"entityId": l.entity, "roomId": l.room} {
		if id != "" {
			query.Set(name, id)
		}
	}
	return l.agent.path() + "/plugins/knowledge" + path + "?" + query.Encode()
}

type foundPassage struct {
	elizago.Source
	Text string `json:"text"`
}

func (l *librarian) searchCommand() *cobra.Command {
	var limit int
	cmd := l.withAgent(&cobra.Command{
		Use: "search WORDS...", Short: "Print the passages that bear on a question, best first", Args: cobra.MinimumNArgs(1),
	}, func(cmd *cobra.Command, words []string) error {
		passages, err := l.search(cmd.Context(), strings.Join(words, " "), limit)
		if l.status.Loading {
			cmd.PrintErrln("Some documents are still being loaded.")
		}
		switch {
		case err != nil:
			return err
		case l.asJSON:
			return writeJSON(cmd.OutOrStdout(), passages)
		case len(passages) == 0:
			cmd.PrintErrln("No passage matches.")
		}
		for _, passage := range passages {
			fmt.Fprintf(cmd.OutOrStdout(), "%s\n  %s\n\n", ui.Line(passage.String()), strings.ReplaceAll(ui.Text(passage.Text), "\n", "\n  "))
		}
		return nil
	})
	cmd.Flags().IntVar(&limit, "limit", 5, "the most passages to print, up to 100")
	return cmd
}

func (l *librarian) search(ctx context.Context, question string, limit int) ([]foundPassage, error) {
	var found struct {
		Results []struct {
			Content  struct{ Text string }
			Metadata struct {
				elizago.Source
				DocumentTitle string
			}
		}
	}
	err := l.call(ctx, http.MethodGet, l.route("/search", url.Values{"q": {question}, "limit": {strconv.Itoa(limit)}}), nil, &found)
	passages := make([]foundPassage, len(found.Results))
	for i, result := range found.Results {
		passages[i] = foundPassage{result.Metadata.Source, result.Content.Text}
		passages[i].Title = cmp.Or(result.Metadata.DocumentTitle, "unnamed document")
	}
	return passages, err
}

// counted returns such as "1 passage" or "2 passages".
func counted(count int, thing string) string {
	if count == 1 {
		return "1 " + thing
	}
	return fmt.Sprintf("%d %ss", count, thing)
}
