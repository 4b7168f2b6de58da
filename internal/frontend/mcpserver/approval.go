package mcpserver

import (
	"context"
	"errors"
	"fmt"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/elizago/elizago"
)

type approvalArgs struct {
	ID elizago.ID `json:"id" jsonschema:"the id of the approval, from the result of the call"`
}

// approvalTool only reads: no tool can decide.
func (s *Server) approvalTool() tool {
	return ownTool(s, sdk.Tool{
		Name:        approvalTool,
		Description: "See whether a person has decided on a call that awaited approval, and get its result. Do not repeat the call to find out.",
		Annotations: &sdk.ToolAnnotations{ReadOnlyHint: true},
	}, s.checkApproval)
}

func (s *Server) checkApproval(ctx context.Context, _ *sdk.CallToolRequest, args approvalArgs) (elizago.Outcome, error) {
	approval, err := s.agent.Approvals().Get(ctx, args.ID)
	switch {
	case errors.Is(err, elizago.ErrNotFound), err == nil && approval.EntityID != s.caller():
		return elizago.Outcome{}, fmt.Errorf("no call that was made over MCP has the approval %.64q", args.ID)
	case err != nil:
		return elizago.Outcome{}, err
	case approval.Status == elizago.ApprovalPending:
		waiting := elizago.Content{Text: "Nobody has decided yet.", Approval: &approval}
		return elizago.Outcome{Status: elizago.StatusAwaitingApproval, Replies: []elizago.Memory{{Content: waiting}}}, nil
	}
	for _, run := range s.agent.OpenRuns(approval.RoomID) {
		if run.Message().ID == approval.ID {
			if _, err := run.Wait(ctx); err != nil {
				return elizago.Outcome{}, err
			}
		}
	}
	return s.agent.Admin().Outcome(ctx, approval.ID)
}
