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
	task, err := s.rt.Store().Task(ctx, id)
	if err != nil || !scheduled(task) {
		return lookup.IgnoreGone(err)
	}
	due, err := dueAt(task, now())
	worker, ok := s.worker(task.Name)
	if err != nil || due.After(time.Now()) || !ok {
		return s.completeSchedule(ctx, task)
	}
	if task.Attempts >= s.limits.attempts {
		task.LastError = cmp.Or(task.LastError, cutOff)
		s.warn(task, errors.New(task.LastError))
		return s.rt.Store().PutTask(ctx, moveOn(task))
	}
	// Counted first, so that a run that ends the process counts too.
	task.DueAt, task.Attempts, task.LastError = due, task.Attempts+1, ""
	if err := s.rt.Store().PutTask(ctx, task); err != nil {
		return err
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
	return s.settle(ctx, id, due, failure)
}

// call runs a worker on a goroutine that can be left behind.
func (s *service) call(ctx context.Context, worker elizago.TaskWorker, task elizago.Task) <-chan error {
	result := make(chan error, 1)
	go func() {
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
	task, err := s.rt.Store().Task(ctx, id)
	if err == nil {
		task.LastError = cause.Error()
		err = s.rt.Store().PutTask(ctx, task)
	}
	s.rt.Logger().Warn("a task worker ignores its context", "task", id, "error", errors.Join(cause, lookup.IgnoreGone(err)))
}

// settle records the end of the run that was due then. It starts from the task
// as it is stored now, which the worker or anyone else may have changed.
func (s *service) settle(ctx context.Context, id elizago.ID, due time.Time, failure error) error {
	task, err := s.rt.Store().Task(ctx, id)
	if err != nil {
		return lookup.IgnoreGone(err)
	}
	rescheduled := task.DueAt.UnixMilli() != due.UnixMilli() || !scheduled(task)
	switch {
	case failure == nil && rescheduled:
		// A queued task without a DueAt is held back only by its attempts.
		if task.Attempts == 0 && task.LastError == "" || task.DueAt.IsZero() && tagged(task, tagQueue) {
			return nil
		}
		task.Attempts, task.LastError = 0, ""
	case failure == nil && repeats(task):
		task.LastError = ""
		task = moveOn(task)
	case failure == nil:
		return s.rt.Store().DeleteTask(ctx, id)
	case s.life.Err() != nil: // Stopping is not the task's fault.
		task.Attempts = max(task.Attempts-1, 0)
	default:
		s.warn(task, failure)
		task.LastError = failure.Error()
		if !rescheduled {
			task = s.retry(task)
		}
	}
	return s.rt.Store().PutTask(ctx, task)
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
