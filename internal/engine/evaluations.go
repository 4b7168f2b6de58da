package engine

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/schedule"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/store"
)

// gatherFinished is how long the evaluations in which nothing ran are gathered, so that they share
// one write. That is most of them, and a crash meanwhile only has their evaluators asked again.
const gatherFinished = time.Second

// evaluations is the rooms' second queue. What it holds is in the journal too, and outlasts a crash.
type evaluations struct {
	*schedule.Queue
	agent *Agent

	mu       sync.Mutex
	finished []elizago.ID
	timer    *time.Timer
	// flushing is held across the write, so that close outwaits one that is under way.
	flushing sync.Mutex
}

func (q *evaluations) add(v *evaluation) {
	a, t := q.agent, v.turn
	ctx := withScope(a.life, a.scopeOf(t.Context()))
	if _, err := q.Push(t.Room.ID, func() { v.runAll(ctx) }); errors.Is(err, elizago.ErrBusy) {
		a.logger.Warn("evaluators are skipped for a message", "message", t.ID, "error", err)
		q.finish(t.ID)
	}
}

// adopt queues an evaluation that another process has left.
func (q *evaluations) adopt(left store.Evaluation) error {
	a := q.agent
	message, err := a.store.Memory(a.life, left.ID)
	var room elizago.Room
	if err == nil {
		room, err = a.store.Room(a.life, message.RoomID)
	}
	if errors.Is(err, elizago.ErrNotFound) {
		q.finish(left.ID)
		return nil
	} else if err != nil {
		return err
	}
	r := newRun(a.life, scope{agent: a}, elizago.Incoming{Message: message}, room)
	v := &evaluation{turn: &turn{run: r, message: message}}
	_ = jsonx.Unmarshal(left.Progress, &v.evaluationProgress) // Without it they begin anew.
	r.restored.Store(&v.Standing)
	q.Restore(room.ID, func() {
		defer r.Cancel()
		v.resume(r.Context())
	})
	return nil
}

// finish takes an evaluation out of the journal, soon.
func (q *evaluations) finish(id elizago.ID) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.finished = append(q.finished, id); len(q.finished) == 1 {
		q.timer = time.AfterFunc(gatherFinished, q.flush)
	}
}

func (q *evaluations) flush() {
	q.flushing.Lock()
	defer q.flushing.Unlock()
	q.mu.Lock()
	ids := q.finished
	q.finished = nil
	q.mu.Unlock()
	if len(ids) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), deliveryGrace)
	defer cancel()
	if q.agent.journal.EndEvaluations(ctx, ids) != nil && !q.agent.stopping.Load() {
		for _, id := range ids {
			q.finish(id)
		}
	}
}

// close finishes the evaluations, for as long as the agent lives.
func (q *evaluations) close() {
	q.Close()
	q.flush()
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.timer != nil {
		q.timer.Stop()
	}
}
