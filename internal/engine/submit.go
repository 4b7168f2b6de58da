package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"sync/atomic"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/schedule"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/platform/secret"
	"github.com/elizago/elizago/internal/seal"
	"github.com/elizago/elizago/internal/store"
)

// Submit implements [elizago.Runtime].
func (a *Agent) Submit(ctx context.Context, incoming elizago.Incoming) (elizago.Run, error) {
	run, err := a.submit(ctx, incoming)
	if errors.Is(err, elizago.ErrStopped) {
		if successor := a.handover.Load().successor(ctx, a.scopeOf(ctx)); successor != nil {
			return successor.Submit(ctx, incoming)
		}
	}
	return run, err
}

func (a *Agent) submit(ctx context.Context, incoming elizago.Incoming) (elizago.Run, error) {
	s, err := a.scopeOf(ctx).deeper()
	if err != nil {
		return nil, err
	}
	// A turn that is being drained may still hand messages in.
	nested := s.run.isLive()
	if a.stopping.Load() && !nested {
		return nil, elizago.ErrStopped
	}
	room, err := prepare(ctx, a.store, &incoming)
	if err != nil {
		return nil, err
	}
	standing, err := a.standingOf(ctx, s.run, incoming)
	if err != nil {
		return nil, err
	}
	incoming.Trust = standing.Trust
	inline, parent := nested && s.run.Room.ID == room.ID, a.life
	if inline {
		parent = ctx
	}
	r := newRun(parent, scope{agent: a, depth: s.depth}, incoming, room)
	r.Inline, r.Ceiling = inline, standing.Ceiling
	refund, err := doorkeeper{a}.admit(ctx, r, nested)
	if err != nil {
		r.Cancel()
		return nil, err
	}
	accepted, err := a.scheduler.Submit(ctx, r.Run)
	if err != nil || accepted != r.Run || r.Repeat {
		refund()
	}
	if err != nil {
		return nil, err
	}
	return handle{runOf(accepted)}, nil
}

// prepare checks a message, and fills in what the caller left out.
func prepare(ctx context.Context, rooms elizago.RoomStore, incoming *elizago.Incoming) (elizago.Room, error) {
	message := cloneMemory(incoming.Message)
	switch {
	case message.RoomID == "" || message.EntityID == "":
		return elizago.Room{}, errors.New("a message needs a RoomID and an EntityID")
	case len(message.Content.Text) > maxMessageBytes:
		return elizago.Room{}, fmt.Errorf("%w: it has %d bytes and the limit is %d; send less", elizago.ErrTooLong, len(message.Content.Text), maxMessageBytes)
	}
	room, err := rooms.Room(ctx, message.RoomID)
	if errors.Is(err, elizago.ErrNotFound) {
		err = fmt.Errorf("%w; call Connect before Submit", err)
	}
	if message.ID == "" {
		message.ID = elizago.NewID()
	}
	message.Table, message.WorldID = elizago.TableMessages, room.WorldID
	message.Content.Source, message.Content.Approval = cmp.Or(message.Content.Source, room.Source), nil
	incoming.Message = message
	return room, err
}

// OpenRuns lists the turns that wait or are under way in a room, on any node.
func (a *Agent) OpenRuns(room elizago.ID) (runs []elizago.Run) {
	for _, r := range a.scheduler.InRoom(room) {
		runs = append(runs, handle{runOf(r)})
	}
	return runs
}

// Backlog counts the turns, and the rounds of evaluators, that run or wait to.
func (a *Agent) Backlog() (turns, evaluations int) { return a.scheduler.Len(), a.evaluations.Len() }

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
	// restored, if set, takes the place of the standing that the run was accepted with.
	restored atomic.Pointer[store.Standing]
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

// historyBefore tightens a query's bound to where the conversation ends for the run, which may be nil.
func (r *run) historyBefore(before time.Time) time.Time {
	if r.isLive() {
		if end := r.historyEnd.Load(); end != nil && (before.IsZero() || before.After(*end)) {
			return *end
		}
	}
	return before
}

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
	handlers := r.agent.events.handlers(elizago.EventRunUpdated)
	if len(handlers) == 0 {
		return
	}
	event := &elizago.Event{Type: elizago.EventRunUpdated, Message: r.Incoming.Message, RunID: r.ID, Room: r.Room, Update: update}
	step, redactor := &event.Update.Step, &r.agent.redactor.Filter
	step.Args, step.Result.Text = redactor.JSON(step.Args), redactor.Text(step.Result.Text)
	step.Result.Values, step.Result.Data = masked(redactor, step.Result.Values), masked(redactor, step.Result.Data)
	r.agent.events.announceTo(ctx, handlers, event)
}

// masked returns the JSON form of an object, without secrets.
func masked(redactor *secret.Filter, object map[string]any) (plain map[string]any) {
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
