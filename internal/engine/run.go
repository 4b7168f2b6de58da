package engine

import (
	"context"
	"errors"
	"iter"
	"sync/atomic"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/platform/feed"
	"github.com/elizago/elizago/internal/seal"
	"github.com/elizago/elizago/internal/store"
)

var errCancelled = errors.New("the turn was cancelled")

// run is the part of a turn that other goroutines touch: those who watch it, and
// plugins that reply or call a model.
type run struct {
	agent    *Agent
	id       elizago.ID
	incoming elizago.Incoming
	room     elizago.Room
	ctx      context.Context
	cancel   context.CancelCauseFunc

	// These three are settled before accepted is closed.
	accepted chan struct{}
	refusal  error
	waited   bool
	// inline is set for a run that another of its room has handed in, and waits for.
	inline bool
	// adopted is set for a run that another node accepted, and due once it is this node's to answer.
	adopted bool
	due     *store.OpenRun
	// recovered is set for a run that an earlier process left open.
	recovered *progress
	// held is set for a run that follows a decision: a heldTurn, encrypted.
	held []byte
	// horizon, if set, is where the conversation ends for this run.
	horizon atomic.Pointer[time.Time]

	// leavePacer is called once the turn waits for a model.
	leavePacer func()

	live    atomic.Bool
	outbox  outbox
	tracing recorder

	updates feed.Feed[elizago.Update]

	done    chan struct{}
	outcome elizago.Outcome
	stopped error
}

func (a *Agent) newRun(parent context.Context, incoming elizago.Incoming, room elizago.Room, depth int) *run {
	r := &run{agent: a, id: incoming.Message.ID, incoming: incoming, room: room, accepted: make(chan struct{}), done: make(chan struct{})}
	r.ctx, r.cancel = context.WithCancelCause(withScope(parent, scope{agent: a, run: r, depth: depth}))
	return r
}

// isLive reports whether the run, which may be nil, holds its room.
func (r *run) isLive() bool { return r != nil && r.live.Load() }

// isAbandoned reports whether the run is left for the next start, as a cancelled one never is.
func (r *run) isAbandoned() bool {
	return r.agent.hasEnded() && !errors.Is(context.Cause(r.ctx), errCancelled)
}

// untilAbandoned outlasts the run's cancellation and its deadline, but not the agent.
func (r *run) untilAbandoned(ctx context.Context) (_ context.Context, release func()) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(r.agent.life, cancel)
	return ctx, func() { stop(); cancel() }
}

func (r *run) Message() elizago.Memory { return cloneMemory(r.incoming.Message) }
func (r *run) Cancel()                 { r.cancel(errCancelled) }
func (r *run) Sealed(seal.Token)       {}

func (r *run) Wait(ctx context.Context) (elizago.Outcome, error) {
	if !r.isDone() && r.agent.scopeOf(ctx).run.isLive() {
		return elizago.Outcome{Status: elizago.StatusQueued}, nil
	}
	if _, ok := receive(ctx, r.done); !ok {
		return elizago.Outcome{Status: elizago.StatusQueued}, ctx.Err()
	}
	return r.outcome, r.stopped
}

func (r *run) Updates(ctx context.Context) iter.Seq[elizago.Update] {
	if r.agent.scopeOf(ctx).run.isLive() {
		// Like Wait, it must not hold up the caller's own room.
		var giveUp context.CancelFunc
		ctx, giveUp = context.WithCancel(ctx)
		giveUp()
	}
	return r.updates.Follow(ctx)
}

func (r *run) isDone() bool {
	select {
	case <-r.done:
		return true
	default:
		return false
	}
}

// finish tells those who wait. Stopped is set if the run stays open in the journal.
func (r *run) finish(outcome elizago.Outcome, stopped error) {
	r.outcome, r.stopped = outcome, stopped
	r.release()
	close(r.done)
	r.updates.Close()
}

func (r *run) release() {
	r.agent.runs.Delete(r.id)
	r.cancel(nil)
}
