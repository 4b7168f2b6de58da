package cli

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/people"
	"github.com/elizago/elizago/internal/server/api"
)

// peopleClient is the command "people".
type peopleClient struct{ client }

func peopleCommand() *cobra.Command {
	p := &peopleClient{}
	cmd := group("people", "Find, link, export and erase the people whom a running server's agents know")
	p.register(cmd)
	cmd.AddCommand(p.listCommand(), p.showCommand(), p.linkCommand(), p.unlinkCommand(), p.exportCommand(), p.eraseCommand())
	return cmd
}

// personPath is that of a user id, which may hold any character.
func personPath(id string) string { return "/api/people/" + pathSegment(id) }

func pathSegment(id string) string {
	if id == "." || id == ".." { // A router would resolve these.
		return string(elizago.PersonID(id))
	}
	return url.PathEscape(id)
}

// wantPeople checks that there are count ids.
func wantPeople(count int, what string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) != count || args[0] == "" || args[count-1] == "" {
			return fmt.Errorf("give %s; elizago people list shows them", what)
		}
		return nil
	}
}

func (p *peopleClient) listCommand() *cobra.Command {
	var (
		search, agent string
		limit, page   int
		asJSON        bool
	)
	cmd := &cobra.Command{
		Use: "list [TEXT]", Aliases: []string{"ls", "search"}, Short: "List people, or those with TEXT in a name, a user id or a handle", Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			query := url.Values{"search": {cmp.Or(append(args, search)...)}, "limit": {strconv.Itoa(limit)}, "page": {strconv.Itoa(page)}}
			if agent != "" {
				found, err := p.find(cmd.Context(), agent)
				if err != nil {
					return err
				}
				query.Set("agentId", string(found.ID))
			}
			var list struct {
				People []people.Person
				api.Extent
			}
			if err := p.call(cmd.Context(), http.MethodGet, "/api/people?"+query.Encode(), nil, &list); err != nil {
				return err
			}
			if list.HasMore {
				defer cmd.PrintErrf("These are %d of %d. For more, add --page %d.\n", len(list.People), list.Total, max(page, 1)+1)
			}
			switch {
			case asJSON:
				return writeJSON(cmd.OutOrStdout(), list.People)
			case len(list.People) == 0:
				cmd.PrintErrln("Nobody was found.")
				return nil
			}
			rows := [][]string{profileHeadings()}
			for _, person := range list.People {
				rows = append(rows, profileRow(person.Profile))
			}
			return writeTable(cmd.OutOrStdout(), rows)
		},
	}
	flags := cmd.Flags()
	flags.StringVarP(&search, "search", "s", "", "the `text` to look for")
	flags.StringVarP(&agent, "agent", "a", "", "only those whom the agent of this `name` or id knows")
	flags.IntVar(&limit, "limit", 50, "the `number` of people on a page, up to 500")
	flags.IntVar(&page, "page", 1, "the `number` of the page")
	flags.BoolVarP(&asJSON, "json", "j", false, "print the list as JSON")
	return cmd
}

func profileHeadings() []string {
	return []string{"USER ID", "NAMES", "HANDLES", "SOURCES", "LAST SEEN"}
}

func profileRow(profile people.Profile) []string {
	seen := ""
	if !profile.LastSeenAt.IsZero() {
		seen = profile.LastSeenAt.Local().Format(time.DateTime)
	}
	return []string{profile.UserID, strings.Join(profile.Names, ", "), strings.Join(profile.Handles, ", "), strings.Join(profile.Sources, ", "), seen}
}

func (p *peopleClient) showCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "show ID", Aliases: []string{"get"}, Short: "Show a person's identities", Args: wantPeople(1, "the id of one person")}
	return p.printingPerson(cmd, http.MethodGet, func(ids []string) (string, map[string]string) { return personPath(ids[0]), nil })
}

func (p *peopleClient) linkCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "link ID OTHER", Short: "Make two identities one person", Args: wantPeople(2, "the ids of two identities")}
	return p.printingPerson(cmd, http.MethodPost, func(ids []string) (string, map[string]string) {
		return personPath(ids[0]) + "/links", map[string]string{"userId": ids[1]}
	})
}

func (p *peopleClient) unlinkCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "unlink ID OTHER", Short: "Undo a link", Args: wantPeople(2, "the ids of two identities")}
	return p.printingPerson(cmd, http.MethodDelete, func(ids []string) (string, map[string]string) {
		return personPath(ids[0]) + "/links/" + pathSegment(ids[1]), nil
	})
}

// printingPerson completes a command whose request is answered with a person.
func (p *peopleClient) printingPerson(cmd *cobra.Command, method string, request func(ids []string) (path string, body map[string]string)) *cobra.Command {
	asJSON := cmd.Flags().BoolP("json", "j", false, "print the person as JSON")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		var reply struct{ Person people.Person }
		path, body := request(args)
		if err := p.call(cmd.Context(), method, path, body, &reply); err != nil {
			return err
		} else if *asJSON {
			return writeJSON(cmd.OutOrStdout(), reply.Person)
		}
		agents, err := p.agents(cmd.Context())
		if err != nil {
			return err
		}
		rows := [][]string{append(profileHeadings(), "AGENTS")}
		for _, identity := range reply.Person.Identities {
			var names []string
			for _, agent := range agents {
				if slices.Contains(identity.AgentIDs, agent.ID) {
					names = append(names, agent.Name)
				}
			}
			rows = append(rows, append(profileRow(identity), strings.Join(names, ", ")))
		}
		return writeTable(cmd.OutOrStdout(), rows)
	}
	return cmd
}
