package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/planner"
	"github.com/elizago/elizago/internal/store"
)

var (
	errIgnored = errors.New("the message needs no answer")
	errTooSlow = errors.New("the turn ran out of time (TURN_TIMEOUT_MS)")
)

const firstRewrite, slowestRewrite = 50 * time.Millisecond, 2 * time.Second

// turn is the work of answering one message. Only the goroutine of its room
// touches it; plugins get snapshots.
type turn struct {
	*run
	progress
	message elizago.Memory
	// composed is nil until the providers have run.
	composed *composition
	// clearance is set for a turn that follows an approval.
	clearance *clearance
}

// execute takes a run from the front of its queue to its recorded end.
func (r *run) execute() {
	if <-r.accepted; r.refusal != nil || r.isDone() {
		return
	}
	a, t := r.agent, &turn{run: r, message: r.incoming.Message}
	receive(a.life, a.ready)
	if s := a.seat.Load(); s != nil && !r.reachFront(s) {
		return
	}
	r.leavePacer = a.pacer.enter(r.ctx)
	defer r.leavePacer()
	growStack()
	ctx, cancel := context.WithTimeoutCause(r.ctx, a.limits.turn, errTooSlow)
	defer cancel()

	err := elizago.ErrStopped
	if !r.isAbandoned() {
		r.live.Store(true)
		err = t.answer(ctx)
		r.closeOutbox()
		if errors.Is(context.Cause(r.ctx), errCancelled) {
			r.awaitDeliveries()
		}
	}
	failed := err != nil && !errors.Is(err, errAwaiting)
	if failed && !errors.Is(err, errIgnored) && r.isAbandoned() {
		r.finish(elizago.Outcome{Status: elizago.StatusQueued, Replies: r.outbox.replies}, elizago.ErrStopped)
		return
	}
	if failed && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	t.end(context.WithoutCancel(ctx), err)
}

func (t *turn) answer(ctx context.Context) error {
	if t.settled() != nil {
		return t.followDecision(ctx)
	}
	if err := t.begin(ctx); err != nil {
		return err
	}
	switch {
	case t.Round > 0: // It is resumed in mid-plan.
	case t.incoming.Call != nil:
		t.Round, t.Pending = 1, []planner.Call{{Call: *t.incoming.Call}}
	default:
		if err := t.gate(ctx); err != nil {
			return err
		}
	}
	if err := t.readAttachments(ctx); err != nil {
		return err
	}
	return t.work(ctx)
}

// work acts and plans until the message has its answer.
func (t *turn) work(ctx context.Context) error {
	if err := t.compose(ctx); err != nil {
		return err
	}
	for {
		if err := t.act(ctx); err != nil {
			return err
		}
		switch {
		case t.incoming.Call != nil:
			return t.reportDirectCall(ctx)
		case t.Settled && (!t.Chained || t.Round >= t.agent.limits.rounds):
			return t.interruption()
		case t.Round >= t.agent.limits.rounds:
			return fmt.Errorf("the model gave no answer in %d rounds (MAX_MULTISTEP_ITERATIONS)%s", t.Round, t.lastFailure())
		}
		if err := t.plan(ctx); err != nil {
			return err
		}
	}
}

// begin moves the message into the conversation. One that had to wait is dated
// now, so that it follows the replies to those ahead of it.
func (t *turn) begin(ctx context.Context) error {
	t.tracing.start()
	var replies []elizago.Memory
	stored := false
	if t.recovered != nil {
		_, err := t.agent.store.Memory(ctx, t.id)
		stored = err == nil
		if replies, err = t.storedReplies(ctx); err != nil {
			return err
		}
	}
	if !stored {
		if t.waited {
			t.message.CreatedAt = now()
		}
		// A cancelled message was still acknowledged, so it is still kept.
		write := MessageWrite{TurnRef: TurnRef{t.agent, t.room, t.message}, Redated: t.waited}
		put := func() error { return t.agent.storeMessage(context.WithoutCancel(ctx), write) }
		if err := t.insist(ctx, "a message", put); err != nil {
			return fmt.Errorf("storing the message: %w", err)
		}
	}
	t.outbox.open(replies, t.message.CreatedAt)
	t.announce(ctx, elizago.Event{Type: elizago.EventRunStarted})
	if !stored {
		t.announce(ctx, elizago.Event{Type: elizago.EventMessageReceived})
	}
	if t.recovered != nil {
		return t.resume(ctx, replies)
	}
	return ctx.Err()
}

// end records the one outcome of the run, and only then tells anyone.
func (t *turn) end(ctx context.Context, cause error) {
	a := t.agent
	outcome := elizago.Outcome{Status: t.status(cause), Replies: t.outbox.replies, Steps: t.publicSteps(), Usage: t.tracing.tokens()}
	if outcome.Status == elizago.StatusFailed || outcome.Status == elizago.StatusInterrupted {
		outcome.Err = a.redactor.Error(cause)
	}
	ending := store.Ending{Status: outcome.Status, Error: a.errorText(outcome.Err), Usage: outcome.Usage}
	err := t.insist(a.life, "the end of a turn", func() error { return a.journal.End(ctx, t.id, ending, t.traceJSON()) })
	if err != nil && !errors.Is(err, elizago.ErrNotFound) {
		t.finish(elizago.Outcome{Status: elizago.StatusQueued, Replies: outcome.Replies}, elizago.ErrStopped)
		return
	}
	if outcome.Err != nil {
		a.logger.Error("turn "+string(outcome.Status), "message", t.id, "error", cause)
	}
	t.publishEnd(outcome)
	t.relayEnd(outcome.Steps)
	a.logger.Debug("turn ended", "message", t.id, "status", outcome.Status)
	if errors.Is(cause, errTooSlow) {
		t.announce(ctx, elizago.Event{Type: elizago.EventRunTimeout})
	}
	t.announce(ctx, elizago.Event{Type: elizago.EventRunEnded, Status: ending.Status, Error: ending.Error, Usage: ending.Usage})
	if outcome.Status != elizago.StatusCancelled && t.message.EntityID != a.id && t.settled() == nil {
		t.queueEvaluation()
	}
	t.finish(outcome, nil)
}

// insist repeats a write that must not be lost, such as to a full disk, until ctx ends. The room waits meanwhile.
func (t *turn) insist(ctx context.Context, what string, write func() error) error {
	for pause := firstRewrite; ; pause = min(2*pause, slowestRewrite) {
		err := write()
		if err == nil || errors.Is(err, elizago.ErrNotFound) || t.agent.hasEnded() {
			return err
		}
		if pause == firstRewrite {
			t.agent.logger.Error(what+" could not be stored, and is tried again until it is", "message", t.id, "error", err)
		}
		if _, waited := receive(ctx, time.After(pause)); !waited {
			return err
		}
	}
}

func (t *turn) status(cause error) elizago.Status {
	ignoring := slices.ContainsFunc(t.Steps, func(step planner.Step) bool { return step.Action == planner.Ignore })
	switch {
	case errors.Is(cause, errIgnored), cause == nil && ignoring && len(t.outbox.replies) == 0:
		return elizago.StatusIgnored
	case cause == nil:
		return elizago.StatusCompleted
	case errors.Is(cause, errAwaiting):
		return elizago.StatusAwaitingApproval
	case errors.Is(cause, errCancelled):
		return elizago.StatusCancelled
	case errors.Is(cause, errInterrupted):
		return elizago.StatusInterrupted
	}
	return elizago.StatusFailed
}

func (t *turn) announce(ctx context.Context, event elizago.Event) {
	event.Message, event.Room = t.message, t.room
	t.agent.announce(ctx, event)
}

// view is the turn as plugins see it. Give each of them a snapshot of it.
func (t *turn) view() *elizago.Turn {
	view := &elizago.Turn{Runtime: t.agent, Message: t.message, Room: t.room, Steps: t.publicSteps(), Replies: t.outbox.sent()}
	if t.composed != nil {
		view.State, view.Offered = withResults(t.composed.state, view.Steps), t.composed.offered
	}
	return view
}

func (t *turn) publicSteps() []elizago.Step {
	var steps []elizago.Step
	for _, step := range t.Steps {
		steps = append(steps, step.Step)
	}
	return steps
}

func (t *turn) lastFailure() string {
	if len(t.Steps) == 0 || t.Steps[len(t.Steps)-1].Error == "" {
		return ""
	}
	last := t.Steps[len(t.Steps)-1]
	return "; " + last.Action + " failed: " + last.Error
}
