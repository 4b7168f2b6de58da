package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/approvals"
	"github.com/elizago/elizago/internal/engine/guard"
	"github.com/elizago/elizago/internal/engine/planner"
)

// act works through the pending list. Its error ends the turn; an action's own
// failure is a step, which the model gets to see.
func (t *turn) act(ctx context.Context) error {
	for len(t.Pending) > 0 {
		if err := t.actOn(ctx, t.Pending[0]); err != nil {
			return err
		}
		if err := cmp.Or(ctx.Err(), t.outbox.failure()); err != nil {
			return err
		}
	}
	return nil
}

func (t *turn) actOn(ctx context.Context, call planner.Call) error {
	step := planner.Step{Step: elizago.Step{Call: call.Call}, Tool: call.Tool, Round: t.Round}
	if len(step.Args) == 0 {
		step.Args = json.RawMessage("{}")
	}
	found, err := t.resolve(&step.Call)
	if err == nil && t.skips(step.Call) {
		t.Pending = t.Pending[1:]
		return nil
	}
	if err == nil && found.item.Validate != nil {
		withheld := map[string]string{}
		t.agent.composer.validate(ctx, t.view(), withheld, found)
		if reason, out := withheld[step.Action]; out {
			err = errors.New("it is not available now: " + reason)
		}
	}
	if err == nil && t.Incoming.Call == nil && !t.isCleared() {
		err = t.checkVerbatim(found.item, &step.Call)
	}
	switch {
	case err != nil:
	case t.isCleared() && !planner.SameCall(step.Call, t.clearance.call):
		err = errors.New("the action has changed since the call was approved")
	case !t.isCleared() && t.agent.needsApproval(ctx, nil, found.item):
		err = approvalFlow{t}.request(ctx, found.item, step.Call)
		if _, refused := errors.AsType[approvals.Refusal](err); !refused {
			return err
		}
	}
	if err != nil {
		step.Error = t.agent.errorText(err)
		t.traceStep(time.Now(), step.Step)
		t.report(ctx, elizago.Update{Kind: elizago.UpdateActionEnded, Step: step.Step})
		t.record(step, false)
		return nil
	}

	// A reply that is the whole turn needs no entry in the journal, as its id shows whether it was stored.
	isReply := step.Action == planner.Reply
	if !isReply || len(t.Pending) > 1 || len(t.Steps) > 0 || t.Chained {
		t.Pending[0].Call = step.Call
		if err := t.save(ctx, !isReply); err != nil {
			return err
		}
	}
	before := len(t.outbox.sent())
	step.Step, err = t.runHandler(ctx, found, step.Call)
	if err != nil {
		reason := "it failed earlier in this turn, and is not tried twice"
		if step.Uncertain {
			reason = "it is not tried twice: it was cut off earlier in this turn, so " + elizago.ErrUncertain.Error()
		}
		t.withhold(step.Action, reason)
		// One that ran out of time may have been left behind in the middle of a delivery.
		if t.outbox.sending.Load() > 0 {
			t.outbox.fail(fmt.Errorf("%w: %w", errUndelivered, err))
		}
	}
	t.record(step, len(t.outbox.sent()) > before || err == nil && found.item.Terminal)
	if isReply || err != nil && t.agent.life.Err() != nil {
		return nil // One that stopping cut off stays marked as running.
	}
	return t.save(context.WithoutCancel(ctx), false)
}

// resolve finds the call's action, and gives the call its true name and typed arguments.
func (t *turn) resolve(call *elizago.Call) (action, error) {
	found, ok := t.agent.registry.findAction(call.Action)
	if !ok {
		return found, errors.New("there is no such action")
	}
	call.Action = found.item.Name
	if reason, out := t.Withheld[call.Action]; out {
		return found, errors.New(reason)
	}
	args, err := found.checker.Fit(call.Args)
	if err == nil {
		call.Args = args
	}
	return found, err
}

// skips reports whether a call would repeat one that succeeded, or say what the
// model wrote before it had seen a result.
func (t *turn) skips(call elizago.Call) bool {
	reason := ""
	repeats := func(step planner.Step) bool { return step.Error == "" && planner.SameCall(step.Call, call) }
	said := func(reply elizago.Memory) bool {
		return reply.Content.Text == t.agent.screen.Text(planner.ReplyText(call))
	}
	switch isReply := call.Action == planner.Reply; {
	case isReply && t.Unread:
		reason = "it was written before the results were known"
	case isReply && slices.ContainsFunc(t.outbox.sent(), said):
		reason, t.Settled = "it has been said already", true
	case !isReply && slices.ContainsFunc(t.Steps, repeats):
		reason = "it has succeeded already with these arguments"
	default:
		return false
	}
	t.tracing.add(time.Now(), 0, Span{Kind: SpanAction, Name: call.Action, Args: call.Args, Note: "skipped: " + reason})
	return true
}

func (t *turn) runHandler(ctx context.Context, found action, call elizago.Call) (elizago.Step, error) {
	a, start, view := t.agent, time.Now(), t.view()
	t.report(ctx, elizago.Update{Kind: elizago.UpdateActionStarted, Step: elizago.Step{Call: call}})
	t.announce(ctx, elizago.Event{Type: elizago.EventActionStarted, Name: call.Action})

	s := a.scopeOf(ctx)
	s.plugin, s.turn, s.action, s.thought = found.plugin, view, call.Action, t.Thought
	if answer := t.Answers[t.Round]; call.Action == planner.Reply && len(answer.ToolCalls) == 0 {
		s.opaque = answer.Opaque
	}
	timeout := a.limits.action
	if call.Action == planner.Reply { // It may have to wait for the disk, and its delivery has a limit of its own.
		timeout = a.limits.turn
	}
	var began atomic.Bool
	result, err := guard.Call(withScope(ctx, s), timeout, func(ctx context.Context) (elizago.Result, error) {
		began.Store(true)
		result, err := found.handler(ctx, fullSnapshot(view), slices.Clone(call.Args))
		if err != nil && ctx.Err() != nil {
			err = ctx.Err() // However it words that, it was cut off.
		}
		return cloneResult(result), err
	})
	cutOff := err != nil && began.Load() && (ctx.Err() != nil || errors.Is(err, context.DeadlineExceeded))
	if cutOff && call.Action != planner.Reply && !errors.Is(err, elizago.ErrUncertain) {
		err = uncertain(err)
	}
	if errors.Is(err, elizago.ErrUncertain) {
		a.logger.Warn("action cut off", "action", call.Action, "error", err)
	} else if err != nil && ctx.Err() == nil {
		guard.Warn(a.logger, "action", call.Action, err)
	}

	step := elizago.Step{Call: call, Result: result, Error: a.errorText(err), Uncertain: errors.Is(err, elizago.ErrUncertain)}
	t.traceStep(start, step)
	t.announce(ctx, elizago.Event{Type: elizago.EventActionCompleted, Name: call.Action, Result: result, Error: step.Error})
	t.report(ctx, elizago.Update{Kind: elizago.UpdateActionEnded, Step: step})
	return step, err
}

func (t *turn) traceStep(start time.Time, step elizago.Step) {
	t.tracing.add(start, time.Since(start), Span{Kind: SpanAction, Name: step.Action, Args: step.Args, Result: planner.Storable(step.Result), Error: step.Error, Uncertain: step.Uncertain})
}

// reportDirectCall gives the operator the result of an action that did not speak.
func (t *turn) reportDirectCall(ctx context.Context) error {
	if len(t.Steps) == 0 {
		return nil
	}
	switch step := t.Steps[0]; {
	case t.CutOff != "":
		return t.interruption()
	case step.Error != "":
		return fmt.Errorf("%s: %s", step.Action, step.Error)
	case len(t.said()) == 0 && step.Result.Text != "":
		_, err := t.view().Reply(ctx, elizago.Content{Text: step.Result.Text, Actions: []string{step.Action}})
		return err
	}
	return nil
}
