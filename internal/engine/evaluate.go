package engine

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/guard"
	"github.com/elizago/elizago/internal/engine/planner"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/store"
)

type evaluator = registered[elizago.Evaluator]

// evaluation runs the evaluators for a turn that has ended: in order, each seeing the values
// of those before it, and on the room's second queue, so that they hold up no reply.
type evaluation struct {
	turn *turn
	evaluationProgress
}

// evaluationProgress goes into the journal with the turn's outcome, and stays there until the
// evaluators have run. Its JSON form is part of the data format.
type evaluationProgress struct {
	Steps       []planner.Step `json:"steps,omitempty"`
	MoreContext []string       `json:"context,omitempty"`
	// Done names the evaluators that have had their turn, and Values is what they returned.
	Done       []string       `json:"done,omitempty"`
	Values     map[string]any `json:"values,omitempty"`
	Recoveries int            `json:"recoveries,omitempty"`
	store.Standing
}

// evaluationOf returns nil if no evaluator follows the turn.
func evaluationOf(t *turn, status elizago.Status) *evaluation {
	v := &evaluation{turn: t}
	if status == elizago.StatusCancelled || t.message.EntityID == t.agent.id || t.decision() != nil || len(v.due()) == 0 {
		return nil
	}
	v.Steps, v.MoreContext, v.Standing = t.storable().Steps, t.MoreContext, t.standing()
	return v
}

func nameOf(e evaluator) string { return e.plugin.Name + "/" + e.item.Name }

func (v *evaluation) due() (due []evaluator) {
	for _, e := range v.turn.agent.registry.snapshot().evaluators {
		if (e.item.AlwaysRun || len(v.turn.outbox.sent()) > 0) && !slices.Contains(v.Done, nameOf(e)) {
			due = append(due, e)
		}
	}
	return due
}

// pending is what the journal keeps of an evaluation, which may be nil.
func (v *evaluation) pending() json.RawMessage {
	if v == nil {
		return nil
	}
	stored := v.evaluationProgress
	stored.Values = jsonx.Encodable(stored.Values)
	doc, err := jsonx.Marshal(stored)
	if err != nil {
		return json.RawMessage("{}") // The evaluators can do without the steps.
	}
	return v.turn.agent.screen.JSON(doc)
}

// runAll leaves in the journal what the agent's end keeps it from.
func (v *evaluation) runAll(ctx context.Context) {
	t := v.turn
	if t.composed == nil && t.compose(ctx) != nil {
		return
	}
	view, due, ran := t.view(), v.due(), false
	for i, e := range due {
		seen := *view
		seen.State.Values = overlay(view.State.Values, v.Values)
		result, valid := v.run(ctx, e, &seen)
		if ctx.Err() != nil {
			return
		}
		v.Done, ran = append(v.Done, nameOf(e)), ran || valid
		if valid && i < len(due)-1 { // So that it does not run again if a later one is cut off.
			v.Values = overlay(v.Values, result.Values)
			v.save(ctx, v.pending())
		}
	}
	if !ran || !v.save(ctx, nil) {
		t.agent.evaluations.finish(t.ID)
	}
}

func (v *evaluation) save(ctx context.Context, pending json.RawMessage) bool {
	t := v.turn
	err := t.agent.journal.SaveEvaluation(context.WithoutCancel(ctx), t.ID, t.tracing.tokens(), t.traceJSON(), pending)
	if err != nil {
		t.agent.logger.Warn("the evaluators' progress could not be saved", "message", t.ID, "error", err)
	}
	return err == nil
}

// resume is runAll for an evaluation that another process has left.
func (v *evaluation) resume(ctx context.Context) {
	t, a := v.turn, v.turn.agent
	ending, err := a.journal.Ending(ctx, t.ID)
	replies, repliesErr := a.admin.Replies(ctx, t.ID)
	trace, traceErr := a.admin.Trace(ctx, t.ID)
	if err != nil || repliesErr != nil || traceErr != nil && !errors.Is(traceErr, elizago.ErrNotFound) {
		return
	}
	t.Steps, t.MoreContext, t.tracing.trace, t.tracing.usage = v.Steps, v.MoreContext, trace, ending.Usage
	t.outbox.open(replies, time.Time{})
	if v.Recoveries++; v.Recoveries > maxRecoveries {
		a.logger.Warn("evaluators are skipped for a message, as the process has ended each time that they ran", "message", t.ID)
		a.evaluations.finish(t.ID)
		return
	}
	v.save(ctx, v.pending())
	v.runAll(ctx)
}

func (v *evaluation) run(ctx context.Context, e evaluator, view *elizago.Turn) (result elizago.Result, valid bool) {
	t, a, start, name := v.turn, v.turn.agent, time.Now(), e.item.Name
	s := a.scopeOf(ctx)
	s.plugin, s.turn, s.charge.Purpose = e.plugin, view, chores[name]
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
