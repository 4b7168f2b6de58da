package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/approvaltext"
	"github.com/elizago/elizago/internal/engine/planner"
	"github.com/elizago/elizago/internal/format/jsonx"
)

// clearance is the one call that a turn may make without asking.
type clearance struct {
	call elizago.Call
	// step is the call's place among the turn's steps.
	step int
}

// settled returns the request whose decision began this run, or nil. Submit lets no message have one.
func (r *run) settled() *elizago.Approval { return r.incoming.Message.Content.Approval }

// isApproved reports whether the turn carries out an approved call.
func (t *turn) isApproved() bool { return t.clearance != nil }

// isCleared reports whether that call is the next to be made.
func (t *turn) isCleared() bool { return t.isApproved() && len(t.Steps) == t.clearance.step }

// said returns the turn's replies, without the notice of a decision.
func (t *turn) said() []elizago.Memory {
	replies := t.outbox.sent()
	if t.settled() != nil && len(replies) > 0 {
		return replies[1:]
	}
	return replies
}

// followDecision is answer for the turn after a decision. To plugins, and to the
// model, it is the rest of the turn that asked.
func (t *turn) followDecision(ctx context.Context) error {
	t.tracing.start()
	held, err := t.openHeld()
	if err != nil {
		return err
	}
	replies, err := t.storedReplies(context.WithoutCancel(ctx))
	if err != nil {
		return err
	}
	t.message = held.Message
	t.outbox.open(replies, t.incoming.Message.CreatedAt)
	t.announce(ctx, elizago.Event{Type: elizago.EventRunStarted})
	if t.settled().Status != elizago.ApprovalApproved {
		return t.tellDecision(ctx, replies)
	}

	t.takeUp(held)
	if left := t.recovered; left != nil && (left.Running || len(left.Steps) > t.clearance.step) {
		err = t.resume(ctx, replies)
	} else {
		err = t.prepareCall(ctx, replies)
	}
	if err == nil {
		err = t.work(ctx)
	}
	return t.tellResult(ctx, err)
}

func (t *turn) openHeld() (held heldTurn, err error) {
	doc, err := t.agent.keys.Open(t.held, string(t.id))
	if err == nil {
		err = jsonx.Unmarshal(doc, &held)
	}
	if err != nil {
		return held, fmt.Errorf("reading the call that awaited approval: %w", err)
	}
	return held, nil
}

func (t *turn) takeUp(held heldTurn) {
	t.progress = held.Progress
	t.Delivered, t.Recoveries, t.CutOff = 0, 0, ""
	t.clearance = &clearance{t.Pending[0].Call, len(t.Steps)}
	if held.Direct {
		t.incoming.Call = &t.clearance.call
	}
	t.horizon.Store(new(t.message.CreatedAt.Add(time.Millisecond)))
}

// prepareCall comes before an approved call that has not been started yet.
func (t *turn) prepareCall(ctx context.Context, replies []elizago.Memory) error {
	// A room that cannot be reached is no reason to overrule the decision. The outbox fails the turn afterwards.
	if err := t.tellDecision(ctx, replies); err != nil && !errors.Is(err, errUndelivered) {
		return err
	}
	if t.recovered == nil {
		return ctx.Err()
	}
	t.Recoveries = t.recovered.Recoveries
	if err := t.resumable(); err != nil {
		return fmt.Errorf("%w: %w", errInterrupted, err)
	}
	t.Recoveries++
	return t.save(ctx, false)
}

func (t *turn) tellDecision(ctx context.Context, stored []elizago.Memory) error {
	if len(stored) > 0 {
		return t.deliverReply(ctx, stored[0])
	}
	approval, decider := t.settled(), "the operator"
	if approval.DecidedBy != "" {
		entity, _ := t.agent.store.Entity(ctx, approval.DecidedBy) // One that is unknown has no name.
		decider = cmp.Or(entity.Name(), "an approver")
	}
	_, err := t.reply(ctx, elizago.Content{Text: approvaltext.Decision(*approval, decider), Approval: approval, InReplyTo: t.message.ID})
	return err
}

// tellResult says how the approved call went, if the turn ends badly or without a
// word on it. It returns the cause of the turn's end.
func (t *turn) tellResult(ctx context.Context, cause error) error {
	if errors.Is(cause, errAwaiting) || cause == nil && len(t.said()) > 0 || cause != nil && t.isAbandoned() {
		return cause
	}
	if t.isCleared() {
		problem := "it was not run: " + t.agent.errorText(cmp.Or(context.Cause(ctx), cause))
		if t.Running {
			problem = cutOff
		}
		t.Pending = []planner.Call{{Call: t.clearance.call}}
		t.record(planner.Step{Step: elizago.Step{Call: t.clearance.call, Error: problem}, Round: t.Round}, true)
	}
	// Once the room has been told, no restart may go on with the plan.
	ctx, release := t.untilAbandoned(ctx)
	defer release()
	t.Pending, t.Settled, t.Chained = nil, true, false
	err := t.save(ctx, false)
	if err == nil {
		_, err = t.reply(ctx, t.result())
	}
	return cmp.Or(cause, err)
}

func (t *turn) result() elizago.Content {
	return elizago.Content{Text: approvaltext.Result(t.Steps[t.clearance.step].Step), InReplyTo: t.message.ID}
}

// Memories ends the conversation, for an approved turn, at the message that it answers.
// An action that reads its details from there is not steered by what was said since.
func (s runtimeStore) Memories(ctx context.Context, query elizago.MemoryQuery) ([]elizago.Memory, error) {
	if r := s.agent.scopeOf(ctx).run; r.isLive() && cmp.Or(query.Table, elizago.TableMessages) == elizago.TableMessages {
		if horizon := r.horizon.Load(); horizon != nil && (query.Before.IsZero() || query.Before.After(*horizon)) {
			query.Before = *horizon
		}
	}
	return s.Store.Memories(ctx, query)
}
