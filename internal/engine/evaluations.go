package engine

import (
	"context"
	"errors"
	"slices"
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

	// queued has a *queuedEvaluation as a key for each that waits or runs.
	queued sync.Map

	mu       sync.Mutex
	finished []elizago.ID
	timer    *time.Timer
	// flushing is held across the write, so that close outwaits one that is under way.
	flushing sync.Mutex
}

func (q *evaluations) add(v *evaluation) {
	a, t := q.agent, v.turn
	job := q.track(withScope(a.life, a.scopeOf(t.Context())), t.message.EntityID, v.runAll)
	_, err := q.Push(t.Room.ID, job.run)
	if err != nil {
		job.end()
	}
	if errors.Is(err, elizago.ErrBusy) {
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
	job := q.track(r.Context(), message.EntityID, v.resume)
	q.Restore(room.ID, func() {
		defer r.Cancel()
		job.run()
	})
	return nil
}

// queuedEvaluation can be cancelled, and waited for.
type queuedEvaluation struct {
	person   elizago.ID
	run, end func()
	running  sync.Mutex
}

func (q *evaluations) track(ctx context.Context, person elizago.ID, evaluate func(context.Context)) *queuedEvaluation {
	ctx, cancel := context.WithCancel(ctx)
	job := &queuedEvaluation{person: person}
	job.end = func() {
		cancel()
		q.queued.Delete(job)
	}
	job.run = func() {
		job.running.Lock()
		defer job.running.Unlock()
		defer job.end()
		if ctx.Err() == nil {
			evaluate(ctx)
		}
	}
	q.queued.Store(job, nil)
	return job
}

// cancel ends those of some people's messages, and waits for the ones that have begun. It leaves them in the journal.
func (q *evaluations) cancel(people []elizago.ID) {
	var jobs []*queuedEvaluation
	for key := range q.queued.Range {
		if job := key.(*queuedEvaluation); slices.Contains(people, job.person) {
			job.end()
			jobs = append(jobs, job)
		}
	}
	for _, job := range jobs {
		job.run() // It takes its turn at the lock, and has nothing left to do.
	}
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
