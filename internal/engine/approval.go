package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/approvaltext"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/store"
)

// A call that needs approval takes two turns. This file ends the first, decide.go
// and expiry.go open the second, and settled.go carries it out.

var errAwaiting = errors.New("a call awaits approval")

// refusedRequest is why a call cannot be put to anyone. The model gets to see it.
type refusedRequest struct{ error }

// heldTurn is what the turn after a decision starts from. It is stored encrypted,
// because unlike the journal's progress it must keep any secret in the arguments.
type heldTurn struct {
	Message elizago.Memory `json:"message"`
	// Progress has the call first among its pending ones.
	Progress progress `json:"progress"`
	Direct   bool     `json:"direct,omitempty"`
}

// approvalID is derived, so that a turn finds its request again after a crash. It makes at most one.
func (r *run) approvalID() elizago.ID {
	return elizago.ScopedID(r.agent.id, string(r.id)+"-approval")
}

// requestApproval stores the first pending call, asks the room, and returns errAwaiting.
func (t *turn) requestApproval(ctx context.Context, found action, call elizago.Call) error {
	a, start := t.agent, now()
	approval := elizago.Approval{
		ID: t.approvalID(), Status: elizago.ApprovalPending,
		Call:   elizago.Call{Action: call.Action, Args: a.redactor.JSON(call.Args)},
		RoomID: t.room.ID, MessageID: t.message.ID, EntityID: t.message.EntityID,
		CreatedAt: start.UTC(), ExpiresAt: start.Add(a.limits.approvalTimeout).UTC(),
	}
	if len(found.item.Schema) == 0 {
		approval.MessageText = a.Redact(t.message.Content.Text)
	}
	if size := len(approval.Args) + len(approval.MessageText); size > maxApprovalBytes {
		return refusedRequest{fmt.Errorf("it needs approval, and %d bytes are too many to show to a person; the limit is %d", size, maxApprovalBytes)}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx, release := t.untilAbandoned(ctx) // Once the request exists, the room has to hear of it.
	defer release()
	t.Pending[0].Call = call
	approval, err := t.hold(ctx, approval)
	if err != nil {
		return err
	}
	t.tracing.add(start, time.Since(start), Span{Kind: SpanAction, Name: call.Action, Args: call.Args, Note: "awaits approval " + string(approval.ID)})
	if t.isApproved() && len(t.said()) == 0 {
		_, _ = t.reply(ctx, t.result()) // A failure to send shows again just below.
	}
	return t.putToRoom(ctx, approval)
}

// hold stores a request, or returns the one that is pending already for the same call,
// so that whoever insists does not get it made twice.
func (t *turn) hold(ctx context.Context, approval elizago.Approval) (elizago.Approval, error) {
	a := t.agent
	a.approvals.mu.Lock()
	defer a.approvals.mu.Unlock()
	pending, err := a.Approvals(ctx, store.ApprovalQuery{Status: elizago.ApprovalPending})
	if err != nil {
		return approval, err
	}
	inRoom := slices.DeleteFunc(slices.Clone(pending), func(other elizago.Approval) bool { return other.RoomID != approval.RoomID })
	for _, other := range inRoom {
		if other.EntityID == approval.EntityID && other.MessageText == approval.MessageText &&
			sameCall(other.Call, approval.Call) && time.Now().Before(other.ExpiresAt) {
			return other, nil
		}
	}
	if len(inRoom) >= maxRoomApprovals || len(pending) >= maxAgentApprovals {
		return approval, refusedRequest{errors.New("it needs approval, and too many requests are waiting; an owner or an admin has to decide those first")}
	}

	held, err := jsonx.Marshal(heldTurn{t.message, t.storable(), t.incoming.Call != nil})
	if err == nil {
		err = a.journal.AddApproval(ctx, approval, a.keys.Seal(held, string(approval.ID)))
	}
	if err != nil {
		return approval, fmt.Errorf("storing the request for approval: %w", err)
	}
	if _, ok := a.sender(t.room.Source); !ok && t.incoming.Deliver != nil {
		a.approvals.callbacks.Store(approval.ID, t.incoming.Deliver)
	}
	a.expireAt(approval.ExpiresAt)
	a.logger.Info("a call awaits approval", "action", approval.Action, "approval", approval.ID)
	a.publishApproval(approval)
	return approval, nil
}

func (t *turn) putToRoom(ctx context.Context, approval elizago.Approval) error {
	_, err := t.reply(ctx, elizago.Content{Text: approvaltext.Request(approval), Approval: &approval, InReplyTo: t.message.ID})
	return t.awaiting(err)
}

// awaiting ends the turn. A request that did not reach the room can still be decided by the operator.
func (t *turn) awaiting(undelivered error) error {
	if undelivered != nil && t.isAbandoned() {
		return undelivered
	} else if undelivered != nil {
		t.agent.logger.Warn("a request for approval did not reach its room; elizago approvals list shows it", "error", undelivered)
	}
	return errAwaiting
}

// resumeRequest returns errAwaiting for a recovered turn that had come as far as a
// request. Its call belongs to that request now, whatever has been decided since.
func (t *turn) resumeRequest(ctx context.Context, replies []elizago.Memory) error {
	if len(replies) > 0 {
		if last := replies[len(replies)-1]; last.Content.Approval != nil && last.Content.Approval.Status == elizago.ApprovalPending {
			return t.awaiting(t.deliverReply(ctx, last))
		}
	}
	switch approval, err := t.agent.Approval(ctx, t.approvalID()); {
	case errors.Is(err, elizago.ErrNotFound):
		return nil
	case err != nil:
		return err
	case approval.Status != elizago.ApprovalPending:
		return errAwaiting
	default:
		return t.putToRoom(ctx, approval)
	}
}

// Approvals lists requests, those that were made or settled last first.
func (a *Agent) Approvals(ctx context.Context, query store.ApprovalQuery) ([]elizago.Approval, error) {
	return a.journal.Approvals(ctx, query)
}

// Approval returns one request.
func (a *Agent) Approval(ctx context.Context, id elizago.ID) (elizago.Approval, error) {
	if id != "" {
		switch found, err := a.Approvals(ctx, store.ApprovalQuery{ID: id}); {
		case err != nil:
			return elizago.Approval{}, err
		case len(found) > 0:
			return found[0], nil
		}
	}
	return elizago.Approval{}, fmt.Errorf("approval %s: %w", id, elizago.ErrNotFound)
}
