package cli

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/approvals"
	"github.com/elizago/elizago/internal/engine/people"
	"github.com/elizago/elizago/internal/frontend/terminal"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/tooling/ui"
)

// approver is the command "approvals".
type approver struct{ client }

func approvalsCommand() *cobra.Command {
	a := &approver{}
	cmd := group("approvals", "Approve or deny the calls that wait on a running server")
	a.register(cmd)
	cmd.AddCommand(a.listCommand(), a.decideCommand("approve", "Let a call run, and print what the agent says"), a.decideCommand("deny", "Refuse a call"))
	return cmd
}

func (a *approver) listCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use: "list", Aliases: []string{"ls"}, Short: "List the calls that wait, with their parameters", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var pending struct{ Approvals []api.ApprovalView }
			switch err := a.call(cmd.Context(), http.MethodGet, "/api/approvals", nil, &pending); {
			case err != nil:
				return err
			case asJSON:
				return writeJSON(cmd.OutOrStdout(), pending.Approvals)
			case len(pending.Approvals) == 0:
				cmd.PrintErrln("No call waits for approval.")
				return nil
			}
			names, err := a.agentNames(cmd.Context())
			for _, view := range slices.Backward(pending.Approvals) {
				fmt.Fprint(cmd.OutOrStdout(), terminal.Harmless(names[view.AgentID]+"  "+approvals.Entry(view.Approval)))
				fmt.Fprintln(cmd.OutOrStdout(), "Asked by", ui.Line(a.asker(cmd.Context(), view.EntityID)))
			}
			return err
		},
	}
	cmd.Flags().BoolVarP(&asJSON, "json", "j", false, "print the list as JSON")
	return cmd
}

// asker gives the user id or the handle first, as people choose their own names.
func (a *approver) asker(ctx context.Context, entity elizago.ID) string {
	var found struct{ Person people.Person }
	if a.call(ctx, http.MethodGet, personPath(string(entity)), nil, &found) != nil { // It may be an agent.
		return string(entity)
	}
	known := slices.Concat([]string{found.Person.UserID}, found.Person.Handles)
	for _, name := range found.Person.Names {
		known = append(known, strconv.Quote(name))
	}
	return strings.Join(known, ", ")
}

func (a *approver) decideCommand(verb, short string) *cobra.Command {
	var reason string
	cmd := &cobra.Command{
		Use: verb + " ID", Short: short,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("give the id of one call to %s; elizago approvals list shows them", verb)
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			id, err := a.complete(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			var turn struct {
				Status      elizago.Status
				Text, Error string
			}
			if err := a.call(cmd.Context(), http.MethodPost, "/api/approvals/"+string(id)+"/"+verb, map[string]string{"reason": reason}, &turn); err != nil {
				return err
			}
			fmt.Fprintln(cmd.OutOrStdout(), terminal.Harmless(turn.Text))
			switch {
			case turn.Error != "":
				return fmt.Errorf("the decision stands, and the turn after it ended as %s: %s", turn.Status, terminal.Harmless(turn.Error))
			case turn.Status == elizago.StatusQueued:
				cmd.PrintErrln("The decision is stored. The agent is stopping, and follows it when it starts again.")
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&reason, "reason", "", "`text` that the room is told with the decision")
	return cmd
}

// complete turns the start of a pending request's id into all of it.
func (a *approver) complete(ctx context.Context, prefix string) (elizago.ID, error) {
	var pending struct{ Approvals []elizago.Approval }
	if err := a.call(ctx, http.MethodGet, "/api/approvals", nil, &pending); err != nil {
		return "", err
	}
	approval, err := approvals.Pick(pending.Approvals, prefix)
	return approval.ID, err
}
