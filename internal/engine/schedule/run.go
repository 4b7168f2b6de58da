package schedule

import (
	"context"
	"encoding/json"
	"errors"
	"iter"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/guard"
	"github.com/elizago/elizago/internal/platform/feed"
	"github.com/elizago/elizago/internal/store"
)

// ErrCancelled is the cause with which Cancel ends a run's context.
var ErrCancelled = errors.New("the turn was cancelled")

// Run is one message, from its submission to its outcome. Any goroutine may follow
// it, wait for it or cancel it. Its fields are settled before its turn begins.
type Run struct {
	ID       elizago.ID
	Room     elizago.Room
	Incoming elizago.Incoming
	// Ceiling is as in [store.Standing].
	Ceiling elizago.Role
	// Person is as in [store.OpenRun].
	Person elizago.ID
	// Repeat is set by Submit for an id that has had its turn.
	Repeat bool
	// Inline is set for a run that a turn of the same room has handed in, and waits for.
	Inline bool
	// Waited says that other turns of the room may have ended since the message's date.
	Waited bool
	// Recovered says that an earlier turn may have begun, and SavedProgress is what that one saved.
	Recovered     bool
	SavedProgress json.RawMessage
	// HeldTurn is what a request for approval kept, for a run that follows its decision.
	HeldTurn []byte

	ctx    context.Context
	cancel context.CancelCauseFunc
	open   *openRuns

	// accepted is closed once the run is on disk, or has a refusal.
	accepted chan struct{}
	refusal  error
	// forward is set for a run whose caller waits on another node.
	forward func(elizago.Update)
	// onEnd is set where other nodes may wait for the run.
	onEnd func([]elizago.Step)
	// due is the run as it is stored, once a shared queue has given it to this node.
	due *store.OpenRun

	updates feed.Feed[elizago.Update]
	done    chan struct{}
	outcome elizago.Outcome
	stopped error
}

// NewRun returns a run that no scheduler knows yet.
func NewRun(parent context.Context, incoming elizago.Incoming, room elizago.Room) *Run {
	r := &Run{ID: incoming.Message.ID, Room: room, Incoming: incoming, accepted: make(chan struct{}), done: make(chan struct{})}
	r.ctx, r.cancel = context.WithCancelCause(parent)
	return r
}

// record is the run as the journal keeps it.
func (r *Run) record() store.OpenRun {
	return store.OpenRun{
		Message: r.Incoming.Message, Call: r.Incoming.Call, Person: r.Person,
		Standing: store.Standing{Trust: r.Incoming.Trust, Ceiling: r.Ceiling},
	}
}

// restore takes from the journal what its message does not say.
func (r *Run) restore(open store.OpenRun) {
	r.HeldTurn, r.Incoming.Call, r.Incoming.Trust, r.Ceiling, r.Person = open.Held, open.Call, open.Trust, open.Ceiling, open.Person
}

// Context ends when the run is cancelled or finished.
func (r *Run) Context() context.Context { return r.ctx }

// Cancel implements [elizago.Run].
func (r *Run) Cancel() { r.cancel(ErrCancelled) }

// Cancelled reports whether Cancel came before any other end.
func (r *Run) Cancelled() bool { return errors.Is(context.Cause(r.ctx), ErrCancelled) }

// Updates implements [elizago.Run].
func (r *Run) Updates(ctx context.Context) iter.Seq[elizago.Update] { return r.updates.Follow(ctx) }

// Wait implements [elizago.Run].
func (r *Run) Wait(ctx context.Context) (elizago.Outcome, error) {
	if _, ok := guard.Receive(ctx, r.done); !ok {
		return elizago.Outcome{Status: elizago.StatusQueued}, ctx.Err()
	}
	return r.outcome, r.stopped
}

// Publish passes an update to those who follow the run, on whichever node. It never blocks.
func (r *Run) Publish(update elizago.Update) {
	r.updates.Add(update)
	if r.forward != nil {
		r.forward(update)
	}
}

// Ended lets the room's next turn begin on another node.
func (r *Run) Ended(steps []elizago.Step) {
	if r.onEnd != nil {
		r.onEnd(steps)
	}
}

// Finish ends the run here. Stopped is set if it stays open in the journal.
func (r *Run) Finish(outcome elizago.Outcome, stopped error) {
	r.outcome, r.stopped = outcome, stopped
	r.release()
	close(r.done)
	r.updates.Close()
}

// Finished reports whether Wait would return at once.
func (r *Run) Finished() bool {
	select {
	case <-r.done:
		return true
	default:
		return false
	}
}

// finishStored is Finish for a turn that was taken earlier, or elsewhere. It publishes the replies that are not known.
func (r *Run) finishStored(outcome elizago.Outcome, known []elizago.ID) {
	for _, reply := range outcome.Replies {
		if !slices.Contains(known, reply.ID) {
			r.updates.Add(elizago.Update{Kind: elizago.UpdateReply, Reply: reply, ReplyID: reply.ID})
		}
	}
	r.Finish(outcome, nil)
}

func (r *Run) release() {
	r.open.runs.Delete(r.ID)
	r.cancel(nil)
}

func (r *Run) awaitAcceptance() error {
	<-r.accepted
	return r.refusal
}
