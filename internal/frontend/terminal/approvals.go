package terminal

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/approvals"
	"github.com/elizago/elizago/internal/store"
)

const nothingPending = "no call waits for approval"

// pending has the requests of all the agent's rooms, since the operator may decide any.
func (c *Chat) pending(ctx context.Context) ([]elizago.Approval, error) {
	return c.agent.Approvals().List(ctx, store.ApprovalQuery{Status: elizago.ApprovalPending})
}

func (c *Chat) mentionApprovals(ctx context.Context) {
	if c.agent == nil {
		return
	}
	if pending, _ := c.pending(ctx); len(pending) > 0 { // /approvals reports a fault of the store.
		c.screen.greet(fmt.Sprintf("Calls that wait for approval: %d. /approvals shows them.", len(pending)))
	}
}

// askForDecision follows a turn that ended on a request.
func (c *Chat) askForDecision(replies []elizago.Memory) {
	for _, reply := range replies {
		if approval := reply.Content.Approval; approval != nil && approval.Status == elizago.ApprovalPending {
			c.asked = approval.ID
			c.screen.aside(fmt.Sprintf("Answer /approve or /deny [REASON]. Later, name it: /approve %s", approvals.ShortID(approval.ID)))
		}
	}
}

func listApprovals(ctx context.Context, c *Chat, _ string) error {
	pending, err := c.pending(ctx)
	if err != nil {
		return err
	}
	for _, approval := range slices.Backward(pending) {
		c.screen.print(approvals.Entry(approval))
	}
	c.asked = ""
	switch len(pending) {
	case 0:
		c.screen.aside("(" + nothingPending + ")")
	case 1:
		c.asked = pending[0].ID
	}
	return nil
}

func approve(ctx context.Context, c *Chat, id string) error {
	return c.decide(ctx, id, elizago.Decision{Approve: true})
}

func deny(ctx context.Context, c *Chat, args string) error {
	if id, reason, _ := strings.Cut(args, " "); approvals.IsID(id) {
		return c.decide(ctx, id, elizago.Decision{Reason: reason})
	}
	return c.decide(ctx, "", elizago.Decision{Reason: args})
}

func (c *Chat) decide(ctx context.Context, id string, decision elizago.Decision) (err error) {
	decision.ApprovalID, err = c.choose(ctx, id)
	if err != nil {
		return err
	}
	return c.takeTurn(ctx, false, func() (elizago.Run, error) { return c.agent.Approvals().DecideAsOperator(ctx, decision) })
}

// choose needs no id only for the request that the operator has just been shown.
// After another turn, what looks like a request might be the model's imitation of one.
func (c *Chat) choose(ctx context.Context, id string) (elizago.ID, error) {
	if id == "" && c.asked != "" {
		return c.asked, nil
	}
	switch pending, err := c.pending(ctx); {
	case err != nil:
		return "", err
	case len(pending) == 0:
		return "", errors.New(nothingPending)
	case id == "":
		return "", errors.New("say which call: /approvals shows each with its id")
	default:
		approval, err := approvals.Pick(pending, id)
		return approval.ID, err
	}
}
