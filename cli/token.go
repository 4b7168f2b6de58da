package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/elizago/elizago/internal/server/tokens"
	"github.com/elizago/elizago/internal/store"
)

// issuer is the command "token".
type issuer struct {
	client
	user, agent, lifetime string
	asJSON                bool
}

func tokenCommand() *cobra.Command {
	i := &issuer{}
	cmd := &cobra.Command{
		Use: "token --user ID", Aliases: []string{"tokens"},
		Short:   "Issue a token with which one person can talk to one agent of a running server",
		Example: "  elizago token --user ann@example.com --agent Ada --lifetime 12h",
		Args:    cobra.NoArgs, RunE: i.issue,
	}
	i.register(cmd)
	cmd.PersistentFlags().StringVarP(&i.user, "user", "u", "", "the person's user `id`, as your app knows them")
	cmd.PersistentFlags().BoolVarP(&i.asJSON, "json", "j", false, "print the result as JSON")
	cmd.Flags().StringVarP(&i.agent, "agent", "a", "", "the agent's `name` or id (default: the only one)")
	cmd.Flags().StringVar(&i.lifetime, "lifetime", "24h", "`time` until it expires, such as 15m, 12h or 30d")
	cmd.AddCommand(
		&cobra.Command{Use: "list", Aliases: []string{"ls"}, Short: "List the tokens that hold", Args: cobra.NoArgs, RunE: i.list},
		&cobra.Command{Use: "revoke [ID | TOKEN]", Short: "Revoke one token, or with --user all of a person's, JWTs too", Args: cobra.MaximumNArgs(1), RunE: i.revoke},
	)
	return cmd
}

func (i *issuer) issue(cmd *cobra.Command, _ []string) error {
	if i.user == "" {
		return errors.New("say whom the token is for, with --user")
	}
	agent, err := i.chooseAgent(cmd.Context())
	if err != nil {
		return err
	}
	var issued tokens.Issued
	body := map[string]string{"agentId": string(agent.ID), "userId": i.user, "lifetime": i.lifetime}
	if err := i.call(cmd.Context(), http.MethodPost, "/api/tokens", body, &issued); err != nil {
		return err
	}
	if i.asJSON {
		return writeJSON(cmd.OutOrStdout(), issued)
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), issued.Secret)
	return err
}

func (i *issuer) chooseAgent(ctx context.Context) (listed, error) {
	if i.agent != "" {
		return i.find(ctx, i.agent)
	}
	agents, err := i.agents(ctx)
	if err != nil {
		return listed{}, err
	} else if len(agents) != 1 {
		return listed{}, fmt.Errorf("the server has %d agents; name one with --agent", len(agents))
	}
	return agents[0], nil
}

func (i *issuer) list(cmd *cobra.Command, _ []string) error {
	all := []store.Token{}
	for more := true; more; {
		var page tokens.List
		query := url.Values{"userId": {i.user}, "limit": {"1000"}, "offset": {strconv.Itoa(len(all))}}
		if err := i.call(cmd.Context(), http.MethodGet, "/api/tokens?"+query.Encode(), nil, &page); err != nil {
			return err
		}
		all, more = append(all, page.Tokens...), page.HasMore
	}
	switch {
	case i.asJSON:
		return writeJSON(cmd.OutOrStdout(), all)
	case len(all) == 0:
		cmd.PrintErrln("There are no tokens.")
		return nil
	}
	names, err := i.agentNames(cmd.Context())
	if err != nil {
		return err
	}
	rows := [][]string{{"ID", "USER", "AGENT", "EXPIRES"}}
	for _, token := range all {
		rows = append(rows, []string{token.ID, token.UserID, names[token.AgentID], token.ExpiresAt.Local().Format(time.RFC3339)})
	}
	return writeTable(cmd.OutOrStdout(), rows)
}

func (i *issuer) revoke(cmd *cobra.Command, args []string) error {
	path := "/api/tokens?" + url.Values{"userId": {i.user}}.Encode()
	if (len(args) == 1) == (i.user != "") {
		return errors.New("give either a token or its id, or a person with --user; elizago token list shows them")
	} else if len(args) == 1 {
		path = "/api/tokens/" + url.PathEscape(tokens.ID(args[0])) // A proxy would log the token itself.
	}
	var result tokens.Revocation
	if err := i.call(cmd.Context(), http.MethodDelete, path, nil, &result); err != nil {
		return err
	}
	if i.asJSON {
		return writeJSON(cmd.OutOrStdout(), result)
	}
	if result.Revoked == 0 {
		cmd.PrintErrf("No token was issued to %q, so only JWTs of theirs are revoked. If you expected one, check the spelling with elizago token list.\n", i.user)
	}
	_, err := fmt.Fprintln(cmd.OutOrStdout(), "Tokens revoked:", result.Revoked)
	return err
}
