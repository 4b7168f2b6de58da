package engine

import (
	"context"
	"iter"
	"sync/atomic"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/schedule"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/platform/secret"
	"github.com/elizago/elizago/internal/seal"
)

// run is the part of a turn that other goroutines touch: plugins that reply or call
// a model. It is safe for concurrent use.
type run struct {
	*schedule.Run
	agent *Agent

	// live is set while the turn holds its room.
	live    atomic.Bool
	outbox  outbox
	tracing recorder
	// historyEnd, if set, is where the conversation ends for this run.
	historyEnd atomic.Pointer[time.Time]
	// leavePacer is called once the turn waits for a model.
	leavePacer func()
}

func newRun(parent context.Context, s scope, incoming elizago.Incoming, room elizago.Room) *run {
	r := &run{agent: s.agent}
	s.run, r.outbox.run = r, r
	r.Run = schedule.NewRun(withScope(parent, s), incoming, room)
	return r
}

// runOf finds a run in the context that newRun gave it. The agent's scheduler has no others.
func runOf(r *schedule.Run) *run { return r.Context().Value(scopeKey{}).(scope).run }

// isLive reports whether the run, which may be nil, holds its room.
func (r *run) isLive() bool { return r != nil && r.live.Load() }

// isAbandoned reports whether the run is left for the next start, as a cancelled one never is.
func (r *run) isAbandoned() bool { return r.agent.hasEnded() && !r.Cancelled() }

// untilAbandoned outlasts the run's cancellation and its deadline, but not the agent.
func (r *run) untilAbandoned(ctx context.Context) (_ context.Context, release func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(r.agent.life, cancel)
	return ctx, func() { stop(); cancel() }
}

// decision returns the request whose settlement began this run, or nil. Submit lets no message have one.
func (r *run) decision() *elizago.Approval { return r.Incoming.Message.Content.Approval }

func (r *run) ref() TurnRef { return TurnRef{r.agent, r.Room, r.Incoming.Message} }

func (r *run) announce(ctx context.Context, event elizago.Event) {
	event.Message, event.RunID, event.Room = r.Incoming.Message, r.ID, r.Room
	r.agent.events.announce(ctx, event)
}

// report passes an update to those who follow the run, and then to the event handlers.
func (r *run) report(ctx context.Context, update elizago.Update) {
	r.Publish(update)
	r.announceUpdate(ctx, update)
}

func (r *run) announceUpdate(ctx context.Context, update elizago.Update) {
	if len(r.agent.events.handlers(elizago.EventRunUpdated)) == 0 {
		return
	}
	step, redactor := &update.Step, &r.agent.redactor
	step.Args, step.Result.Text = redactor.JSON(step.Args), redactor.Text(step.Result.Text)
	step.Result.Values, step.Result.Data = masked(redactor, step.Result.Values), masked(redactor, step.Result.Data)
	r.announce(ctx, elizago.Event{Type: elizago.EventRunUpdated, Update: update})
}

// masked returns the JSON form of an object, without secrets.
func masked(redactor *secret.Redactor, object map[string]any) (plain map[string]any) {
	if len(object) > 0 {
		doc, _ := jsonx.Marshal(jsonx.Encodable(object)) // What could not be encoded has been left out.
		_ = jsonx.Unmarshal(redactor.JSON(doc), &plain)
	}
	return plain
}

// handle is the [elizago.Run] that callers get. It hands out copies.
type handle struct{ run *run }

func (h handle) Message() elizago.Memory { return cloneMemory(h.run.Incoming.Message) }
func (h handle) Cancel()                 { h.run.Cancel() }
func (h handle) Sealed(seal.Token)       {}

// Wait never holds up a turn, whose room the awaited one could be waiting for.
func (h handle) Wait(ctx context.Context) (elizago.Outcome, error) {
	if !h.run.Finished() && h.run.agent.scopeOf(ctx).run.isLive() {
		return elizago.Outcome{Status: elizago.StatusQueued}, nil
	}
	outcome, err := h.run.Wait(ctx)
	outcome.Steps, outcome.Replies = cloneEach(outcome.Steps, cloneStep), cloneEach(outcome.Replies, cloneMemory)
	return outcome, err
}

// Updates gives a turn only what has happened so far, for the same reason.
func (h handle) Updates(ctx context.Context) iter.Seq[elizago.Update] {
	if h.run.agent.scopeOf(ctx).run.isLive() {
		var giveUp context.CancelFunc
		ctx, giveUp = context.WithCancel(ctx)
		giveUp()
	}
	return func(yield func(elizago.Update) bool) {
		for update := range h.run.Updates(ctx) {
			if !yield(cloneUpdate(update)) {
				return
			}
		}
	}
}
