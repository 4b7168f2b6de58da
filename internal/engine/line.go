package engine

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store"
)

// With several nodes a room's order is kept by the database, and not by the queue. Every run
// that a node knows of waits by itself until it is due there, or another node has ended it.

// recheck is how often a run asks for its standing unprompted, as news can be lost.
const recheck = 2 * time.Second

// lane is the key under which a run is queued.
func (r *run) lane() elizago.ID {
	if r.agent.seat.Load() != nil {
		return r.id
	}
	return r.room.ID
}

// enqueue is accept for an agent that has a seat.
func (r *run) enqueue(ctx context.Context, s *seat) (err error) {
	limit := r.agent.limits.roomQueue
	if r.inline {
		limit = math.MaxInt32
	}
	open := store.OpenRun{Message: r.incoming.Message, Call: r.incoming.Call, Stream: r.incoming.Stream, Collected: r.incoming.Deliver != nil}
	// Another node's turn may end between the message's date and its place in the line.
	r.waited = true
	// A caller that leaves must not cut short a write which may have taken effect.
	standing, err := s.Enqueue(context.WithoutCancel(ctx), open, limit)
	switch {
	case err != nil:
		return err
	case standing.Ended:
		return r.repeatOutcome(ctx)
	case r.inline && !standing.Ours:
		return fmt.Errorf("a message with the id %s is waiting already", r.id)
	case r.inline:
		r.due = &open
	default:
		r.due = standing.Due
	}
	return nil
}

// reachFront reports whether this node is to answer the run. If not, the run has been finished.
func (r *run) reachFront(s *seat) bool {
	var err error
	if r.due == nil {
		w := s.waiters.add(r)
		r.due, err = w.await(s)
		if heard := s.waiters.remove(w); err == nil && r.due == nil {
			if err = r.collect(heard); err == nil {
				return false
			}
		}
	}
	if err == nil {
		err = r.takeUp(*r.due)
	}
	if err != nil {
		if r.agent.hasEnded() {
			err = elizago.ErrStopped
		}
		r.finish(elizago.Outcome{Status: elizago.StatusQueued}, r.agent.redactor.Error(err))
	}
	return err == nil
}

// await returns nil for a run that has ended.
func (w *waiter) await(s *seat) (*store.OpenRun, error) {
	a := w.agent
	defer context.AfterFunc(w.ctx, w.rouse)()
	for {
		s.waiters.setBehind(w, "")
		standing, err := s.Position(a.life, w.id)
		switch {
		case errors.Is(err, elizago.ErrNotFound), err != nil && a.hasEnded():
			return nil, err
		case err != nil:
			a.logger.Warn("a message's place in its room could not be read", "message", w.id, "error", err)
		case standing.Ended || standing.Due != nil:
			return standing.Due, nil
		case errors.Is(context.Cause(w.ctx), errCancelled):
			runCancelled.of(a).Broadcast(a.cluster, w.id)
		}
		s.waiters.setBehind(w, standing.Behind)
		select {
		case <-w.wake:
		case <-time.After(recheck):
			if _, known := a.runs.Load(standing.Behind); !known && standing.Behind != "" {
				_ = a.adopt(s, standing.Behind) // It is ours if the answer to its acceptance was lost.
			}
		case <-a.life.Done():
			return nil, elizago.ErrStopped
		}
	}
}

// takeUp continues from the run as it is stored.
func (r *run) takeUp(open store.OpenRun) error {
	r.held, r.incoming.Call = open.Held, open.Call
	if open.Moved {
		return r.recoverFrom(open.Progress)
	}
	if open.Collected && r.adopted {
		r.incoming.Deliver = func(context.Context, elizago.Memory) error { return nil }
	}
	return nil
}

// collect finishes a run that another node has answered.
func (r *run) collect(heard heard) error {
	ctx := r.agent.life
	outcome, err := r.storedOutcome(ctx, heard.replies)
	if err != nil {
		return err
	}
	outcome.Steps = heard.steps
	if deliver := r.incoming.Deliver; deliver != nil {
		for _, reply := range outcome.Replies {
			if err := guard(ctx, r.agent.limits.action, func(ctx context.Context) error { return deliver(ctx, cloneMemory(reply)) }); err != nil {
				r.agent.logger.Warn("a reply is stored but was not delivered", "message", reply.ID, "error", err)
			}
		}
	}
	r.finish(outcome, nil)
	return nil
}

// adopt takes on the runs that have been placed on this seat: those among ids, or all for none.
func (a *Agent) adopt(s *seat, ids ...elizago.ID) error {
	placed, err := s.Runs(a.life, ids...)
	for i := 0; i < len(placed) && err == nil; i++ {
		err = a.follow(placed[i])
		s.waiters.wake(placed[i].Message.ID)
	}
	return err
}

// follow makes a run of one that is open in the journal, unless there is one. That it may have
// ended meanwhile does no harm, as it asks for its standing before it does anything.
func (a *Agent) follow(open store.OpenRun) error {
	for {
		if known, ok := a.runs.Load(open.Message.ID); ok {
			if _, refusal := known.(*run).onceAccepted(); refusal == nil {
				return nil
			}
		}
		r, err := a.reopen(a.life, open)
		if err != nil {
			return err
		}
		r.adopted = true
		if _, known := a.runs.LoadOrStore(r.id, r); known {
			r.cancel(nil)
			continue
		}
		if !a.turns.restore(r.id, r.execute) {
			r.finish(elizago.Outcome{Status: elizago.StatusQueued}, elizago.ErrStopped)
		}
		return nil
	}
}
