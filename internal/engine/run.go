package engine

import (
	"context"
	"iter"
	"sync/atomic"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/schedule"
	"github.com/elizago/elizago/internal/seal"
)

// run is the [elizago.Run] of a message, and the part of its turn that other goroutines
// touch: plugins that reply or call a model. It is safe for concurrent use.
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

// runOf reverses newRun.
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

func (r *run) publish(update elizago.Update) {
	r.Publish(update)
	r.agent.observers.update(r.ref(), update)
}

func (r *run) Message() elizago.Memory { return cloneMemory(r.Incoming.Message) }
func (r *run) Sealed(seal.Token)       {}

// Wait never holds up a turn, whose room the awaited one could be waiting for.
func (r *run) Wait(ctx context.Context) (elizago.Outcome, error) {
	if !r.Finished() && r.agent.scopeOf(ctx).run.isLive() {
		return elizago.Outcome{Status: elizago.StatusQueued}, nil
	}
	outcome, err := r.Run.Wait(ctx)
	outcome.Steps, outcome.Replies = cloneEach(outcome.Steps, cloneStep), cloneEach(outcome.Replies, cloneMemory)
	return outcome, err
}

// Updates gives a turn only what has happened so far, for the same reason.
func (r *run) Updates(ctx context.Context) iter.Seq[elizago.Update] {
	if r.agent.scopeOf(ctx).run.isLive() {
		var giveUp context.CancelFunc
		ctx, giveUp = context.WithCancel(ctx)
		giveUp()
	}
	return func(yield func(elizago.Update) bool) {
		for update := range r.Run.Updates(ctx) {
			if !yield(cloneUpdate(update)) {
				return
			}
		}
	}
}
