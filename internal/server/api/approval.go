package api

import (
	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/approvals"
)

// ApprovalEvent is the name under which streams and sockets get an [ApprovalView].
const ApprovalEvent = "approval"

// ApprovalView is a request for approval as clients get it.
type ApprovalView struct {
	elizago.Approval
	AgentID  elizago.ID `json:"agentId"`
	ArgsText string     `json:"argsText" jsonschema:"args for a person to read: no number is rounded, and no character is invisible"`
}

// ViewApproval describes a request of an agent.
func ViewApproval(agent elizago.ID, approval elizago.Approval) ApprovalView {
	return ApprovalView{approval, agent, string(approvals.Visible(approval.Args))}
}

// ApprovalIn returns the request that a message makes or settles, or nil.
func ApprovalIn(message elizago.Memory) *ApprovalView {
	if message.Content.Approval == nil {
		return nil
	}
	return new(ViewApproval(message.EntityID, *message.Content.Approval))
}
