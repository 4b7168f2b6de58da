package engine

import (
	"context"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/guard"
	"github.com/elizago/elizago/internal/engine/planner"
)

type evaluator = registered[elizago.Evaluator]

// evaluation runs the evaluators for a turn that has ended: in order, each seeing the values
// of those before it, and on the room's second queue, so that they hold up no reply.
type evaluation struct{ turn *turn }

func (v evaluation) queue() {
	t, a := v.turn, v.turn.agent
	var due []evaluator
	for _, e := range a.registry.snapshot().evaluators {
		if e.item.AlwaysRun || len(t.outbox.sent()) > 0 {
			due = append(due, e)
		}
	}
	if len(due) == 0 {
		return
	}
	ctx := withScope(a.life, a.scopeOf(t.Context()))
	if _, err := a.evaluations.Push(t.Room.ID, func() { v.runAll(ctx, due) }); err != nil {
		a.logger.Warn("evaluators are skipped for a message", "message", t.ID, "error", err)
	}
}

func (v evaluation) runAll(ctx context.Context, due []evaluator) {
	t := v.turn
	if t.composed == nil && t.compose(ctx) != nil {
		return
	}
	view, ran := t.view(), false
	for _, e := range due {
		if result, valid := v.run(ctx, e, view); valid {
			next := *view
			next.State.Values = overlay(view.State.Values, result.Values)
			view, ran = &next, true
		}
	}
	if ran {
		if err := t.agent.journal.SaveTrace(context.WithoutCancel(ctx), t.ID, t.tracing.tokens(), t.traceJSON()); err != nil {
			t.agent.logger.Warn("the evaluators' trace could not be saved", "message", t.ID, "error", err)
		}
	}
}

func (v evaluation) run(ctx context.Context, e evaluator, view *elizago.Turn) (result elizago.Result, valid bool) {
	t, a, start, name := v.turn, v.turn.agent, time.Now(), e.item.Name
	s := a.scopeOf(ctx)
	s.plugin, s.turn = e.plugin, view
	ctx = withScope(ctx, s)
	if e.item.Validate != nil {
		if err := guard.Do(ctx, a.limits.provider, func(ctx context.Context) error { return e.item.Validate(ctx, snapshot(view)) }); err != nil {
			if guard.Panicked(err) {
				guard.Warn(a.logger, "validation", name, err)
			}
			t.tracing.add(start, time.Since(start), Span{Kind: SpanEvaluator, Name: name, Note: "skipped: " + a.errorText(err)})
			return elizago.Result{}, false
		}
	}
	if ctx.Err() != nil {
		return elizago.Result{}, false
	}
	t.announce(ctx, elizago.Event{Type: elizago.EventEvaluatorStarted, Name: name})
	result, err := guard.Call(ctx, a.limits.action, func(ctx context.Context) (elizago.Result, error) {
		result, err := e.item.Handler(ctx, fullSnapshot(view))
		return cloneResult(result), err
	})
	if err != nil {
		guard.Warn(a.logger, "evaluator", name, err)
		result = elizago.Result{}
	}
	t.tracing.add(start, time.Since(start), Span{Kind: SpanEvaluator, Name: name, Result: planner.Storable(result), Error: a.errorText(err)})
	t.announce(ctx, elizago.Event{Type: elizago.EventEvaluatorCompleted, Name: name, Result: result, Error: a.errorText(err)})
	return result, true
}
