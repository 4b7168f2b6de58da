// Package approvals serves the calls that wait for a person's decision.
package approvals

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/engine/approvals"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/store"
)

const noSuchApproval = "no running agent has a request with this id; GET /api/approvals lists them"

type routes struct {
	*api.Host
	feed *Feed
}

// Routes returns the group.
func Routes(host *api.Host, feed *Feed) api.Group {
	r := routes{host, feed}
	return api.Group{Name: "approvals", Routes: []api.Route{
		api.Data("GET /api/approvals", "List the requests for approval, newest first", r.list),
		api.Raw[api.None]("GET /api/approvals/events", "Follow the pending requests, and then each new one and each decision", r.follow).Sending(api.EventStream),
		api.Data("GET /api/approvals/{approvalId}", "Get a request for approval", r.get),
		api.Data("POST /api/approvals/{approvalId}/approve", "Approve a call, and wait for the turn that makes it", r.approve),
		api.Data("POST /api/approvals/{approvalId}/deny", "Deny a call", r.deny),
	}}
}

type listInput struct {
	AgentID elizago.ID `query:"agentId"`
	RoomID  elizago.ID `query:"roomId"`
	Status  string     `query:"status"`
}

type list struct {
	Approvals []api.ApprovalView `json:"approvals"`
}

func (r routes) list(ctx context.Context, in listInput) (list, error) {
	query := store.ApprovalQuery{RoomID: in.RoomID, Status: cmp.Or(elizago.ApprovalStatus(in.Status), elizago.ApprovalPending)}
	switch query.Status {
	case "all":
		query.Status = ""
	case elizago.ApprovalPending, elizago.ApprovalApproved, elizago.ApprovalDenied, elizago.ApprovalExpired:
	default:
		return list{}, api.Invalid("status must be pending, approved, denied, expired or all")
	}
	agents, err := r.Agents(in.AgentID)
	if err != nil {
		return list{}, err
	}
	views := []api.ApprovalView{}
	for _, agent := range agents {
		found, err := agent.Approvals().List(ctx, query)
		if err != nil {
			return list{}, err
		}
		for _, approval := range found {
			views = append(views, api.ViewApproval(agent.AgentID(), approval))
		}
	}
	slices.SortStableFunc(views, func(a, b api.ApprovalView) int { return b.CreatedAt.Compare(a.CreatedAt) })
	return list{views}, nil
}

// inApproval is the input of a route that names a request of any running agent.
type inApproval struct {
	ID       elizago.ID `path:"approvalId"`
	agent    *engine.Agent
	approval elizago.Approval
}

func (in *inApproval) Resolve(ctx context.Context, h *api.Host) error {
	for _, agent := range h.Fleet.Running() {
		if approval, err := agent.Approvals().Get(ctx, in.ID); !errors.Is(err, elizago.ErrNotFound) {
			in.agent, in.approval = agent, approval
			return err
		}
	}
	return api.NotFound(noSuchApproval)
}

type detail struct {
	Approval api.ApprovalView `json:"approval"`
}

func (r routes) get(_ context.Context, in inApproval) (detail, error) {
	return detail{api.ViewApproval(in.agent.AgentID(), in.approval)}, nil
}

type decisionInput struct {
	inApproval
	Body struct {
		Reason string `json:"reason,omitempty" jsonschema:"is told to the room"`
		// EntityID is a pointer so that an empty one is refused, and not taken for the operator.
		EntityID *string `json:"entityId,omitempty" jsonschema:"who decides, and needs the role for it; without one the operator decides"`
	}
}

// decided is a decision that is on disk, whatever became of the turn after it.
type decided struct {
	detail
	Status elizago.Status `json:"status" jsonschema:"of the turn that follows; queued if the agent stopped first, and takes it up at its next start"`
	Error  string         `json:"error,omitempty"`
	Text   string         `json:"text" jsonschema:"all that the agent said in that turn"`
}

func (r routes) approve(ctx context.Context, in decisionInput) (decided, error) {
	return r.decide(ctx, in, true)
}

func (r routes) deny(ctx context.Context, in decisionInput) (decided, error) {
	return r.decide(ctx, in, false)
}

func (r routes) decide(ctx context.Context, in decisionInput, approve bool) (decided, error) {
	decision, decide := elizago.Decision{ApprovalID: in.ID, Approve: approve, Reason: in.Body.Reason}, in.agent.Approvals().DecideAsOperator
	if in.Body.EntityID != nil {
		by, err := elizago.ParseID(*in.Body.EntityID)
		if err != nil {
			return decided{}, api.Invalid("entityId: %v", err)
		}
		decision.By, decide = by, in.agent.Decide
	}
	run, err := decide(ctx, decision)
	if err != nil {
		return decided{}, explain(err)
	}
	outcome, err := r.Watch(run).Wait(ctx)
	if err != nil && !errors.Is(err, elizago.ErrStopped) {
		return decided{}, err
	}
	out := decided{detail: detail{api.ViewApproval(in.agent.AgentID(), *run.Message().Content.Approval)}, Status: outcome.Status, Text: outcome.Text()}
	if outcome.Err != nil {
		out.Error = outcome.Err.Error()
	}
	return out, nil
}

func explain(refusal error) error {
	switch {
	case errors.Is(refusal, elizago.ErrNotApprover):
		return api.Errorf(http.StatusForbidden, "NOT_APPROVER", "%v; give that entity the role in the room's world, or list it in APPROVERS", refusal)
	case errors.Is(refusal, elizago.ErrNotPending):
		return api.Errorf(http.StatusConflict, "NOT_PENDING", "%v", refusal)
	case errors.Is(refusal, approvals.ErrLongReason):
		return api.Invalid("%v", refusal)
	}
	return api.OrNotFound(refusal, noSuchApproval)
}
