package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/approvals"
	"github.com/elizago/elizago/internal/engine/planner"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/store"
)

var errAwaiting = errors.New("a call awaits approval")

// approvalFlow is the turn's side of an approval: it ends the turn that asks, and
// begins the one that follows the decision. To plugins, and to the model, the two are one turn.
type approvalFlow struct{ turn *turn }

// heldTurn is what the turn after a decision starts from. It is stored encrypted,
// because unlike the journal's progress it must keep any secret in the arguments.
type heldTurn struct {
	Message elizago.Memory `json:"message"`
	// Progress has the call first among its pending ones.
	Progress progress `json:"progress"`
	Direct   bool     `json:"direct,omitempty"`
	store.Standing
}

// clearance is the one call that a turn may make without asking.
type clearance struct {
	call elizago.Call
	// step is the call's place among the turn's steps.
	step int
}

// isCleared reports whether the approved call is the next to be made.
func (t *turn) isCleared() bool { return t.clearance != nil && len(t.Steps) == t.clearance.step }

// requestID is derived, so that a turn finds its request again after a crash. It makes at most one.
func (f approvalFlow) requestID() elizago.ID {
	return elizago.ScopedID(f.turn.agent.id, string(f.turn.ID)+"-approval")
}

// request stores the first pending call, asks the room, and returns errAwaiting.
func (f approvalFlow) request(ctx context.Context, action elizago.Action, call elizago.Call) error {
	t, a, start := f.turn, f.turn.agent, time.Now()
	approval := elizago.Approval{
		ID: f.requestID(), Call: elizago.Call{Action: call.Action, Args: a.redactor.JSON(call.Args)},
		RoomID: t.Room.ID, MessageID: t.message.ID, EntityID: t.message.EntityID,
	}
	if len(action.Schema) == 0 {
		approval.MessageText = a.Redact(t.message.Content.Text)
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	ctx, release := t.untilAbandoned(ctx) // Once the request exists, the room has to be told.
	defer release()
	t.Pending[0].Call = call
	held, err := jsonx.Marshal(heldTurn{t.message, t.storable(), t.Incoming.Call != nil, t.standing()})
	if err != nil {
		return fmt.Errorf("storing the request for approval: %w", err)
	}
	deliver := t.Incoming.Deliver
	if _, ok := a.registry.sender(t.Room.Source); ok {
		deliver = nil
	}
	asked, sealed := approval, a.installation.keys.Seal(held, string(approval.ID))
	err = t.retry(ctx, "a request for approval", isOutage, func() (err error) {
		approval, err = a.approvals.Request(ctx, asked, t.Person != "", sealed, deliver)
		return err
	})
	if err != nil {
		return err
	}
	t.tracing.add(start, time.Since(start), Span{Kind: SpanAction, Name: call.Action, Args: call.Args, Note: "awaits approval " + string(approval.ID)})
	if t.clearance != nil && len(t.said()) == 0 {
		_, _ = t.outbox.reply(ctx, f.result()) // A failure to send shows again just below.
	}
	return f.askRoom(ctx, approval)
}

func (f approvalFlow) askRoom(ctx context.Context, approval elizago.Approval) error {
	_, err := f.turn.outbox.reply(ctx, elizago.Content{Text: approvals.RequestText(approval), Approval: &approval, InReplyTo: f.turn.message.ID})
	return f.awaiting(err)
}

// awaiting ends the turn. A request that did not reach the room can still be decided by the operator.
func (f approvalFlow) awaiting(undelivered error) error {
	if undelivered != nil && f.turn.isAbandoned() {
		return undelivered
	} else if undelivered != nil {
		f.turn.agent.logger.Warn("a request for approval did not reach its room; elizago approvals list shows it", "error", undelivered)
	}
	return errAwaiting
}

// resumeRequest returns errAwaiting for a recovered turn that had come as far as a
// request. Its call belongs to that request now, whatever has been decided since.
func (f approvalFlow) resumeRequest(ctx context.Context, replies []elizago.Memory) error {
	if len(replies) > 0 {
		if last := replies[len(replies)-1]; last.Content.Approval != nil && last.Content.Approval.Status == elizago.ApprovalPending {
			return f.awaiting(f.turn.outbox.deliver(ctx, last))
		}
	}
	switch approval, err := f.turn.agent.approvals.Get(ctx, f.requestID()); {
	case errors.Is(err, elizago.ErrNotFound):
		return nil
	case err != nil:
		return err
	case approval.Status != elizago.ApprovalPending:
		return errAwaiting
	default:
		return f.askRoom(ctx, approval)
	}
}

// followDecision is the whole of the turn after a decision.
func (f approvalFlow) followDecision(ctx context.Context) error {
	t := f.turn
	held, err := f.openHeld()
	if err != nil {
		return err
	}
	replies, err := t.agent.admin.Replies(context.WithoutCancel(ctx), t.ID)
	if err != nil {
		return err
	}
	t.message = held.Message
	t.restored.Store(&held.Standing)
	t.outbox.open(replies, t.Incoming.Message.CreatedAt)
	t.announce(ctx, elizago.Event{Type: elizago.EventRunStarted})
	if t.decision().Status != elizago.ApprovalApproved {
		t.keepResults(ctx, append(held.Progress.publicSteps(), elizago.Step{
			Call: held.Progress.Pending[0].Call, Error: strings.TrimSpace(fmt.Sprintf("it was not run, as the request for approval ended as %s. %s", t.decision().Status, t.decision().Reason)),
		}))
		return f.reportDecision(ctx, replies)
	}

	f.restore(held)
	switch left, unreadable := (recovery{t}).saved(); {
	case unreadable != nil: // So the call may have been made.
		t.Running, err = true, unreadable
	case left.Running || len(left.Steps) > t.clearance.step:
		err = recovery{t}.resume(ctx, replies)
	default:
		t.Recoveries = left.Recoveries
		err = f.prepareCall(ctx, replies)
	}
	if err == nil {
		err = t.work(ctx)
	}
	return f.reportResult(ctx, err)
}

func (f approvalFlow) openHeld() (held heldTurn, err error) {
	doc, err := f.turn.agent.installation.keys.Open(f.turn.HeldTurn, string(f.turn.ID))
	if err == nil {
		err = jsonx.Unmarshal(doc, &held)
	}
	if err != nil {
		return held, fmt.Errorf("reading the call that awaited approval: %w", err)
	}
	return held, nil
}

func (f approvalFlow) restore(held heldTurn) {
	t := f.turn
	t.progress = held.Progress
	t.Delivered, t.Recoveries, t.CutOff = 0, 0, ""
	t.clearance = &clearance{t.Pending[0].Call, len(t.Steps)}
	if held.Direct {
		t.Incoming.Call = &t.clearance.call
	}
	t.historyEnd.Store(new(t.message.CreatedAt.Add(time.Millisecond)))
}

// prepareCall comes before an approved call that has not been started yet.
func (f approvalFlow) prepareCall(ctx context.Context, replies []elizago.Memory) error {
	t := f.turn
	// A room that cannot be reached is no reason to overrule the decision. The outbox fails the turn afterwards.
	if err := f.reportDecision(ctx, replies); err != nil && !errors.Is(err, errUndelivered) {
		return err
	}
	if !t.Recovered {
		return ctx.Err()
	}
	if err := (recovery{t}).check(); err != nil {
		return err
	}
	t.Recoveries++
	return t.save(ctx, false)
}

func (f approvalFlow) reportDecision(ctx context.Context, stored []elizago.Memory) error {
	t := f.turn
	if len(stored) > 0 {
		return t.outbox.deliver(ctx, stored[0])
	}
	approval, decider := t.decision(), "the operator"
	if approval.DecidedBy != "" {
		entity, _ := t.agent.store.Entity(ctx, approval.DecidedBy) // One that is unknown has no name.
		decider = cmp.Or(entity.Name(), "an approver")
	}
	_, err := t.outbox.reply(ctx, elizago.Content{Text: approvals.DecisionText(*approval, decider), Approval: approval, InReplyTo: t.message.ID})
	return err
}

// reportResult says how the approved call went, if the turn ends badly or without a
// word on it. It returns the cause of the turn's end.
func (f approvalFlow) reportResult(ctx context.Context, cause error) error {
	t := f.turn
	if errors.Is(cause, errAwaiting) || cause == nil && len(t.said()) > 0 || cause != nil && t.isAbandoned() {
		return cause
	}
	if t.isCleared() {
		step := elizago.Step{Call: t.clearance.call, Error: notRun + ": " + t.agent.errorText(cmp.Or(context.Cause(ctx), cause))}
		if t.Running {
			step = cutOffByRestart(step.Call)
		}
		t.Pending = []planner.Call{{Call: step.Call}}
		t.record(planner.Step{Step: step, Round: t.Round}, true)
	}
	// Once the room has been told, no restart may go on with the plan.
	ctx, release := t.untilAbandoned(ctx)
	defer release()
	t.Pending, t.Settled, t.Chained = nil, true, false
	err := t.save(ctx, false)
	if err == nil {
		_, err = t.outbox.reply(ctx, f.result())
	}
	return cmp.Or(cause, err)
}

func (f approvalFlow) result() elizago.Content {
	t := f.turn
	return elizago.Content{Text: t.resultText(t.Steps[t.clearance.step].Step), InReplyTo: t.message.ID}
}
