package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/attachments"
	"github.com/elizago/elizago/internal/engine/guard"
	"github.com/elizago/elizago/internal/engine/planner"
	"github.com/elizago/elizago/internal/engine/schedule"
	"github.com/elizago/elizago/internal/store"
)

var (
	errIgnored = errors.New("the message needs no answer")
	errTooSlow = errors.New("the turn ran out of time (TURN_TIMEOUT_MS)")
)

// turn is the work of answering one message. Only the goroutine of its room
// touches it; plugins get snapshots. It ends in exactly one recorded outcome, or
// stays open in the journal for the next start.
type turn struct {
	*run
	progress
	message elizago.Memory
	// composed is nil until the providers have run.
	composed *composition
	// clearance is set for a turn that follows an approval.
	clearance *clearance
}

// take goes from the front of the room's queue to the turn's end.
func (t *turn) take() {
	t.leavePacer = t.agent.installation.pacer.Enter(t.Context())
	defer t.leavePacer()
	guard.GrowStack[[24 << 10]byte]()
	ctx, cancel := context.WithTimeoutCause(t.Context(), t.agent.limits.turn, errTooSlow)
	defer cancel()

	err := elizago.ErrStopped
	if !t.isAbandoned() {
		t.live.Store(true)
		err = t.answer(ctx)
		if !errors.Is(err, errAwaiting) && !t.isAbandoned() {
			t.tellOfDoubts(ctx)
		}
		t.outbox.close()
		if t.Cancelled() {
			t.outbox.awaitDeliveries()
		}
	}
	failed := err != nil && !errors.Is(err, errAwaiting)
	if failed && !errors.Is(err, errIgnored) && t.isAbandoned() {
		t.Finish(elizago.Outcome{Status: elizago.StatusQueued, Replies: t.outbox.sent()}, elizago.ErrStopped)
		return
	}
	if failed && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	t.end(context.WithoutCancel(ctx), err)
}

func (t *turn) answer(ctx context.Context) error {
	t.tracing.start()
	if t.decision() != nil {
		return approvalFlow{t}.followDecision(ctx)
	}
	if err := t.begin(ctx); err != nil {
		return err
	}
	switch {
	case t.Round > 0: // It is resumed in mid-plan.
	case t.Incoming.Call != nil:
		t.Round, t.Pending = 1, []planner.Call{{Call: *t.Incoming.Call}}
	default:
		if err := t.checkAllowance(ctx); err != nil {
			return err
		}
		if err := t.gate(ctx); errors.Is(err, errIgnored) { // The next message may ask about its files.
			return cmp.Or(t.readAttachments(ctx, t.agent.attachments.WithoutModels()), err)
		} else if err != nil {
			return err
		}
	}
	if err := t.readAttachments(ctx, t.agent.attachments); err != nil {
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
		case t.Incoming.Call != nil:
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
func (t *turn) begin(ctx context.Context) (err error) {
	var replies []elizago.Memory
	stored := false
	if t.Recovered {
		_, missing := t.agent.store.Memory(ctx, t.ID)
		stored = missing == nil
		replies, err = t.agent.admin.Replies(ctx, t.ID)
		if err != nil {
			return err
		}
	}
	if !stored {
		if t.Waited {
			t.message.CreatedAt = store.Now()
		}
		// A cancelled message was still acknowledged, so it is still kept.
		write := MessageWrite{TurnRef: TurnRef{t.agent, t.Room, t.message}, Redated: t.Waited}
		put := func() error { return t.agent.hooks.store(context.WithoutCancel(ctx), write) }
		if err := t.retry(ctx, "a message", unlessGone, put); err != nil {
			return fmt.Errorf("storing the message: %w", err)
		}
	}
	t.outbox.open(replies, t.message.CreatedAt)
	t.announce(ctx, elizago.Event{Type: elizago.EventRunStarted})
	if !stored {
		t.announce(ctx, elizago.Event{Type: elizago.EventMessageReceived})
	}
	if t.Recovered {
		return recovery{t}.resume(ctx, replies)
	}
	return ctx.Err()
}

// readAttachments comes before the providers run.
func (t *turn) readAttachments(ctx context.Context, reader attachments.Reader) error {
	given := t.message.Content.Attachments
	if len(given) == 0 {
		return nil
	}
	reader.Read(ctx, &t.message)
	if ctx.Err() != nil || slices.Equal(t.message.Content.Attachments, given) {
		return ctx.Err()
	}
	write := MessageWrite{TurnRef: TurnRef{t.agent, t.Room, t.message}, Described: true}
	return t.retry(ctx, "what the attachments say", isOutage, func() error { return t.agent.hooks.store(ctx, write) })
}

func (t *turn) compose(ctx context.Context) error {
	t.composed = t.agent.composer.compose(ctx, t.view(), elizago.Compose{Include: t.MoreContext}, t.Withheld)
	return ctx.Err()
}

// end records the one outcome of the run, and only then lets anyone know.
func (t *turn) end(ctx context.Context, cause error) {
	a := t.agent
	outcome := elizago.Outcome{Status: t.status(cause), Replies: t.outbox.sent(), Steps: t.publicSteps(), Usage: t.tracing.tokens()}
	switch outcome.Status {
	case elizago.StatusFailed:
		outcome.Err = a.redactor.Error(cause)
	case elizago.StatusInterrupted, elizago.StatusCancelled:
		outcome.Err = a.redactor.Error(t.withDoubt(cause))
	}
	ending := store.Ending{Status: outcome.Status, Error: a.errorText(outcome.Err), Usage: outcome.Usage}
	t.keepResults(ctx, outcome.Steps)
	var evaluation *evaluation
	if !errors.Is(cause, errOverspent) {
		evaluation = evaluationOf(t, outcome.Status)
	}
	err := t.retry(a.life, "the end of a turn", unlessGone, func() error { return a.journal.End(ctx, t.ID, ending, t.traceJSON(), evaluation.pending()) })
	if err != nil && !errors.Is(err, elizago.ErrNotFound) {
		t.Finish(elizago.Outcome{Status: elizago.StatusQueued, Replies: outcome.Replies}, elizago.ErrStopped)
		return
	}
	if outcome.Err != nil {
		a.logger.Error("turn "+string(outcome.Status), "message", t.ID, "error", outcome.Err)
	}
	t.Ended(outcome.Steps)
	if a.hooks.Tracer != nil {
		a.hooks.Tracer.TurnEnded(t.ref(), outcome, t.tracing.snapshot())
	}
	a.logger.Debug("turn ended", "message", t.ID, "status", outcome.Status)
	if errors.Is(cause, errTooSlow) {
		t.announce(ctx, elizago.Event{Type: elizago.EventRunTimeout})
	}
	t.announce(ctx, elizago.Event{Type: elizago.EventRunEnded, Status: ending.Status, Error: ending.Error, Usage: ending.Usage})
	if evaluation != nil {
		a.evaluations.add(evaluation)
	}
	t.Finish(outcome, nil)
}

func (t *turn) status(cause error) elizago.Status {
	ignoring := slices.ContainsFunc(t.Steps, func(step planner.Step) bool { return step.Action == planner.Ignore })
	switch {
	case errors.Is(cause, errIgnored), cause == nil && ignoring && len(t.outbox.sent()) == 0:
		return elizago.StatusIgnored
	case cause == nil:
		return elizago.StatusCompleted
	case errors.Is(cause, errAwaiting):
		return elizago.StatusAwaitingApproval
	case errors.Is(cause, schedule.ErrCancelled):
		return elizago.StatusCancelled
	case errors.Is(cause, errInterrupted), slices.ContainsFunc(t.Steps, isUncertain):
		return elizago.StatusInterrupted
	}
	return elizago.StatusFailed
}

func (t *turn) announce(ctx context.Context, event elizago.Event) {
	event.Message, event.RunID, event.Room = t.message, t.ID, t.Room
	t.agent.events.announce(ctx, event)
}

// view is the turn as plugins see it. Give each of them a snapshot of it.
func (t *turn) view() *elizago.Turn {
	view := &elizago.Turn{Runtime: t.agent, Message: t.message, Room: t.Room, Steps: t.publicSteps(), Replies: t.outbox.sent()}
	if t.composed != nil {
		view.State, view.Offered = withResults(t.composed.state, view.Steps), t.composed.offered
	}
	return view
}

// said returns the turn's replies, without the notice of a decision.
func (t *turn) said() []elizago.Memory {
	replies := t.outbox.sent()
	if t.decision() != nil && len(replies) > 0 {
		return replies[1:]
	}
	return replies
}
