package schedule

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store"
)

// recheck is how often a run asks for its position unprompted, as a broadcast can be lost.
const recheck = 2 * time.Second

// shared is the scheduler of an agent that may run on several nodes. The database keeps
// each room's order and gives each run to one node, so the queue in memory has a key for
// each run, and only counts them. A run waits by itself until it is due here, or until
// another node has ended it.
type shared struct {
	*openRuns
	*member
	waiters waiters
}

func newShared(ctx context.Context, open *openRuns, journal store.SharedJournal) (Scheduler, error) {
	lease, err := journal.AcquireLease(ctx, open.Terms)
	if err != nil {
		return nil, err
	}
	s := &shared{openRuns: open}
	s.member = newMember(open.Config, lease, func() error {
		s.waiters.wakeAll()
		return s.adopt()
	})
	s.subscribe()
	if err := s.tryToLead(ctx); err != nil {
		return nil, errors.Join(err, s.Release(ctx))
	}
	return s, nil
}

// Recover has nothing to do: the runs that a node has left are assigned to those that serve.
func (*shared) Recover(context.Context) error { return nil }

func (s *shared) Serve() {
	close(s.serving)
	s.start()
}

func (s *shared) Close() {
	_ = s.lease.Drain(s.Life) // Whatever is assigned here nonetheless moves on with the lease's end.
	s.Queue.Close()
	s.stop()
}

func (s *shared) Submit(ctx context.Context, r *Run) (*Run, error) {
	return s.submit(r, r.ID, func() error { return s.enqueue(ctx, r) }, s.turn)
}

func (s *shared) Resume(r *Run, settle func() ([]byte, error)) error {
	return s.resume(r, r.ID, settle, s.turn)
}

func (s *shared) InRoom(room elizago.ID) []*Run {
	// A store that fails here fails the caller's next step too.
	messages, _ := s.Journal.Waiting(s.Life, room)
	for _, message := range messages {
		_ = s.follow(store.OpenRun{Message: message})
	}
	return s.openRuns.InRoom(room)
}

func (s *shared) enqueue(ctx context.Context, r *Run) error {
	limit := s.RoomLimit
	if r.Inline {
		limit = math.MaxInt32
	}
	open := r.record()
	open.Stream, open.Collected = r.Incoming.Stream, r.Incoming.Deliver != nil
	// Another node's turn may end between the message's date and its place in the queue.
	r.Waited = true
	// A caller that leaves must not cut short a write which may have taken effect.
	position, err := s.lease.Enqueue(context.WithoutCancel(ctx), open, limit)
	switch {
	case err != nil:
		return err
	case position.Ended:
		return s.repeat(ctx, r)
	case r.Inline && !position.Ours:
		return fmt.Errorf("a message with the id %s is waiting already", r.ID)
	case r.Inline:
		r.due = &open
	default:
		r.due = position.Due
	}
	return nil
}

// turn waits for the front of the room's queue. It then answers the run, unless another node has.
func (s *shared) turn(r *Run) {
	if r.due == nil {
		err := s.await(r)
		if err != nil && s.hasEnded() {
			err = elizago.ErrStopped
		}
		if err != nil {
			r.Finish(elizago.Outcome{Status: elizago.StatusQueued}, s.Redactor.Error(err))
		}
		if r.Finished() {
			return
		}
	}
	r.restore(*r.due)
	if r.due.Moved {
		r.Recovered, r.SavedProgress = true, r.due.Progress
	} else if r.due.Collected && r.forward != nil {
		r.Incoming.Deliver = func(context.Context, elizago.Memory) error { return nil }
	}
	r.onEnd = func(steps []elizago.Step) { s.broadcastEnd(r, steps) }
	s.answer(r)
}

// await returns once the run is due here, or has been finished with another node's outcome.
func (s *shared) await(r *Run) (err error) {
	w := s.waiters.add(r)
	r.due, err = s.poll(w)
	s.waiters.remove(w)
	if err != nil || r.due != nil {
		return err
	}
	outcome, err := s.Worker.Outcome(s.Life, r.ID)
	if err != nil {
		return err
	}
	outcome.Steps = w.steps
	for _, reply := range outcome.Replies {
		s.Worker.Deliver(r, reply)
	}
	r.finishStored(outcome, w.replies)
	return nil
}

// poll returns nil for a run that has ended.
func (s *shared) poll(w *waiter) (*store.OpenRun, error) {
	r := w.run
	defer context.AfterFunc(r.ctx, w.wake)()
	for {
		s.waiters.setBehind(w, "")
		position, err := s.lease.Position(s.Life, r.ID)
		switch {
		case errors.Is(err, elizago.ErrNotFound), err != nil && s.hasEnded():
			return nil, err
		case err != nil:
			s.Logger.Warn("a message's place in its room could not be read", "message", r.ID, "error", err)
		case position.Ended || position.Due != nil:
			return position.Due, nil
		case r.Cancelled():
			runCancelled.For(s.Agent).Broadcast(s.Cluster, r.ID)
		}
		s.waiters.setBehind(w, position.Behind)
		select {
		case <-w.woken:
		case <-time.After(recheck):
			if position.Behind != "" && s.Find(position.Behind) == nil {
				_ = s.adopt(position.Behind) // It is ours if the answer to its acceptance was lost.
			}
		case <-s.Life.Done():
			return nil, elizago.ErrStopped
		}
	}
}

// adopt takes on the runs that have been assigned to this node: those among ids, or all for none.
func (s *shared) adopt(ids ...elizago.ID) error {
	assigned, err := s.lease.Runs(s.Life, ids...)
	for i := 0; i < len(assigned) && err == nil; i++ {
		err = s.follow(assigned[i])
		s.waiters.wake(assigned[i].Message.ID)
	}
	return err
}

// follow makes a run of one that is open in the journal, unless there is one. That it may have
// ended meanwhile does no harm, as it asks for its position before it does anything.
func (s *shared) follow(open store.OpenRun) error {
	for {
		if known := s.Find(open.Message.ID); known != nil && known.awaitAcceptance() == nil {
			return nil
		}
		r, err := s.reopen(s.Life, open)
		if err != nil {
			return err
		}
		r.forward = func(update elizago.Update) { s.broadcastUpdate(r, update) }
		if s.add(r) != nil {
			continue
		}
		if !s.Restore(r.ID, s.job(r, s.turn)) {
			r.Finish(elizago.Outcome{Status: elizago.StatusQueued}, elizago.ErrStopped)
		}
		return nil
	}
}
