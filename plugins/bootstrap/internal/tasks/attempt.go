package tasks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/bootstrap/internal/lookup"
)

// grace is how long a worker gets to return once its context has ended.
const grace = 2 * time.Second

const cutOff = "the last run never ended; look in the log for a crash or a hang"

// attempt runs a task if it is still due, and records how that went. Its error
// is the store's. A worker that hangs gives up its slot, but not its task.
func (s *service) attempt(ctx context.Context, id elizago.ID, freeSlot func()) error {
	var (
		task   elizago.Task
		worker elizago.TaskWorker
		begun  bool
	)
	err := s.update(ctx, id, func(stored *elizago.Task) bool {
		due, err := dueAt(*stored, now())
		worker, begun = s.worker(stored.Name)
		switch {
		case !scheduled(*stored) || err != nil || due.After(time.Now()) || !begun:
			begun = false
			return s.completeSchedule(stored)
		case stored.Attempts >= s.limits.attempts:
			stored.LastError = cmp.Or(stored.LastError, cutOff)
			s.warn(*stored, errors.New(stored.LastError))
			*stored, begun = moveOn(*stored), false
		default: // Counted first, so that a run that ends the process counts too.
			stored.DueAt, stored.Attempts, stored.LastError = due, stored.Attempts+1, ""
			task = *stored
		}
		return true
	})
	if err != nil || !begun {
		return lookup.IgnoreGone(err)
	}

	work, cancel := context.WithTimeoutCause(s.life, s.limits.timeout,
		fmt.Errorf("timed out after %s; raise %s if the task needs longer", s.limits.timeout, timeoutSetting))
	defer cancel()
	result := s.call(work, worker, task)
	returned, failure := await(work, result)
	if !returned && s.life.Err() == nil {
		freeSlot()
		s.noteHang(ctx, id, context.Cause(work))
		returned, failure = await(s.life, result)
	}
	if !returned {
		return nil // Like a crash, this leaves the attempt counted.
	}
	if work.Err() != nil && errors.Is(failure, work.Err()) {
		failure = context.Cause(work)
	}
	return lookup.IgnoreGone(s.settle(ctx, id, task.DueAt, failure))
}

// update edits a task as it is stored now, so that it undoes nobody's change or
// deletion. Edit reports whether there is anything to write.
func (s *service) update(ctx context.Context, id elizago.ID, edit func(*elizago.Task) bool) error {
	return lookup.IgnoreUnchanged(lookup.Atomic(s.rt).UpdateTask(ctx, id, func(task *elizago.Task, found bool) error {
		if !found {
			return elizago.ErrNotFound
		}
		if !edit(task) {
			return lookup.ErrUnchanged
		}
		return nil
	}))
}

// call runs a worker on a goroutine that can be left behind.
func (s *service) call(ctx context.Context, worker elizago.TaskWorker, task elizago.Task) <-chan error {
	result := make(chan error, 1)
	ctx, cancel := context.WithCancel(ctx)
	run := &workerRun{task.EntityID, cancel, make(chan struct{})}
	s.underway.Store(run, nil)
	go func() {
		defer close(run.done)
		defer s.underway.Delete(run)
		defer cancel()
		err := errors.New("the worker's goroutine exited without a result")
		defer func() {
			if value := recover(); value != nil {
				err = fmt.Errorf("panic: %v", value)
				s.rt.Logger().Error("task worker panicked", "name", worker.Name, "stack", string(debug.Stack()))
			}
			result <- err
		}()
		err = worker.Run(ctx, s.rt, task, map[string]any{})
	}()
	return result
}

// await waits for a worker until ctx has ended and the grace has passed.
func await(ctx context.Context, result <-chan error) (returned bool, err error) {
	select {
	case err := <-result:
		return true, err
	case <-ctx.Done():
	}
	select {
	case err := <-result:
		return true, err
	case <-time.After(grace):
		return false, nil
	}
}

func (s *service) noteHang(ctx context.Context, id elizago.ID, cause error) {
	err := s.update(ctx, id, func(task *elizago.Task) bool {
		task.LastError = cause.Error()
		return true
	})
	s.rt.Logger().Warn("a task worker ignores its context", "task", id, "error", errors.Join(cause, lookup.IgnoreGone(err)))
}

// settle records the end of the run that was due then. The worker, or anyone else, may have changed the task since.
func (s *service) settle(ctx context.Context, id elizago.ID, due time.Time, failure error) error {
	var done bool
	err := s.update(ctx, id, func(task *elizago.Task) bool {
		rescheduled := task.DueAt.UnixMilli() != due.UnixMilli() || !scheduled(*task)
		done = failure == nil && !rescheduled && !repeats(*task)
		switch {
		case failure == nil && rescheduled:
			// A queued task without a DueAt is held back only by its attempts.
			if task.Attempts == 0 && task.LastError == "" || task.DueAt.IsZero() && tagged(*task, tagQueue) {
				return false
			}
			task.Attempts, task.LastError = 0, ""
		case failure == nil:
			task.LastError = ""
			*task = moveOn(*task)
		case s.life.Err() != nil: // Stopping is not the task's fault.
			task.Attempts = max(task.Attempts-1, 0)
		default:
			s.warn(*task, failure)
			task.LastError = failure.Error()
			if !rescheduled {
				*task = s.retry(*task)
			}
		}
		return !done
	})
	if err == nil && done {
		return s.rt.Store().DeleteTask(ctx, id)
	}
	return err
}

func (s *service) retry(task elizago.Task) elizago.Task {
	if task.Attempts >= s.limits.attempts {
		return moveOn(task)
	}
	task.DueAt = now().Add(s.limits.backoff(task.Attempts))
	return task
}

// moveOn leaves the run that was due behind: for the next repeat, or for good.
func moveOn(task elizago.Task) elizago.Task {
	if !repeats(task) {
		task.DueAt = time.Time{}
		return task
	}
	next, err := nextRepeat(task, now())
	task.DueAt, task.Attempts = next, 0
	if err != nil {
		task.LastError = err.Error()
	}
	return task
}
