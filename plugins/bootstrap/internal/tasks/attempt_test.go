package tasks_test

import (
	"cmp"
	"context"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugintest"
)

func untilCancelled(ctx context.Context, _ elizago.Runtime, _ elizago.Task) error {
	<-ctx.Done()
	return ctx.Err()
}

// hang ignores its context, and succeeds once released is closed.
func hang(released <-chan struct{}) work {
	return func(context.Context, elizago.Runtime, elizago.Task) error {
		<-released
		return nil
	}
}

func TestFailuresBackOffAndGiveUp(t *testing.T) {
	for cause, do := range map[string]work{
		"broken":      fail,
		"panic: oops": func(context.Context, elizago.Runtime, elizago.Task) error { panic("oops") },
		"exited":      func(context.Context, elizago.Runtime, elizago.Task) error { runtime.Goexit(); return nil },
	} {
		t.Run(cause, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				a := start(t, do)
				a.put(elizago.Task{Tags: []string{"queue"}})
				pass(day)
				a.wantRuns(0, 30*time.Second, 90*time.Second, 210*time.Second, 450*time.Second)
				if task := a.stored(); task.Attempts != 5 || !task.DueAt.IsZero() || !strings.Contains(task.LastError, cause) {
					t.Errorf("the task ended as %+v", task)
				}
			})
		})
	}
}

func TestARepeatThatGivesUpGoesOnToTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := start(t, fail, setting("TASK_MAX_ATTEMPTS", "2"))
		a.put(elizago.Task{Cron: "@daily"})
		pass(2 * day)
		a.wantRuns(day, day+30*time.Second, 2*day)
	})
}

func TestATimeoutCancelsTheWorker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := start(t, untilCancelled)
		a.put(elizago.Task{DueAt: epoch})
		pass(10 * time.Minute)
		if task := a.stored(); !strings.Contains(task.LastError, "TASK_TIMEOUT_MS") {
			t.Errorf("LastError = %q", task.LastError)
		}
	})
}

func TestAHungWorkerHoldsOnlyItsOwnTask(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		released := make(chan struct{})
		a := start(t, hang(released), setting("TASK_CONCURRENCY", "1"))
		a.put(elizago.Task{DueAt: epoch})
		pass(0)
		a.put(a.stored()) // A change to a running task does not start it again.
		a.put(elizago.Task{ID: elizago.NewID(), DueAt: epoch})
		pass(day)
		if task := a.stored(); !strings.Contains(task.LastError, "timed out") {
			t.Errorf("LastError = %q", task.LastError)
		}
		close(released)
		pass(day)
		a.wantRuns(0, 10*time.Minute+2*time.Second)
		a.wantGone()
	})
}

func TestConcurrencyIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := start(t, func(context.Context, elizago.Runtime, elizago.Task) error {
			time.Sleep(time.Minute)
			return nil
		}, setting("TASK_CONCURRENCY", "2"))
		for range 5 {
			a.put(elizago.Task{ID: elizago.NewID(), DueAt: epoch})
		}
		pass(time.Hour)
		a.wantRuns(0, 0, time.Minute, time.Minute, 2*time.Minute)
	})
}

func TestAWorkerMayChangeItsOwnTask(t *testing.T) {
	const h = time.Hour
	for name, test := range map[string]struct {
		task elizago.Task
		edit func(*elizago.Task)
		runs []time.Duration
	}{
		"a new DueAt":    {elizago.Task{DueAt: epoch}, func(t *elizago.Task) { t.DueAt = t.DueAt.Add(10 * h) }, []time.Duration{0, 10 * h, 20 * h}},
		"a new interval": {elizago.Task{Every: h}, func(t *elizago.Task) { t.Every = 20 * h }, []time.Duration{h, 21 * h}},
		"no schedule":    {elizago.Task{Tags: []string{"queue"}}, func(t *elizago.Task) { t.DueAt = time.Time{} }, []time.Duration{0}},
		"stored anew": {
			elizago.Task{Every: 20 * h, Metadata: map[string]any{"immediate": true}},
			func(t *elizago.Task) { t.DueAt = time.Time{} }, []time.Duration{0, 20 * h},
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				a := start(t, func(ctx context.Context, rt elizago.Runtime, task elizago.Task) error {
					test.edit(&task)
					task.Description = "edited"
					return rt.Store().PutTask(ctx, task)
				})
				a.put(test.task)
				pass(day)
				a.wantRuns(test.runs...)
				if task := a.stored(); task.Description != "edited" {
					t.Errorf("the task ended as %+v", task)
				}
			})
		})
	}
}

func TestAWorkerMayDeleteItsOwnTask(t *testing.T) {
	for _, result := range []error{nil, errBroken} {
		synctest.Test(t, func(t *testing.T) {
			a := start(t, func(ctx context.Context, rt elizago.Runtime, task elizago.Task) error {
				if err := rt.Store().DeleteTask(ctx, task.ID); err != nil {
					return err
				}
				return result
			})
			a.put(elizago.Task{Every: time.Hour})
			pass(day)
			a.wantRuns(time.Hour)
			a.wantGone()
		})
	}
}

// A worker that never returns leaves the store as a crash would.
func TestRunsThatNeverEndMeetTheLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		released := make(chan struct{})
		defer close(released)
		options := []plugintest.Option{plugintest.WithDataDir(t.TempDir()), setting("TASK_MAX_ATTEMPTS", "2")}
		a := start(t, hang(released), options...)
		a.put(elizago.Task{DueAt: epoch})
		for range 2 {
			pass(0)
			a.Stop()
			a = start(t, hang(released), options...)
		}
		pass(day)
		a.wantRuns()
		if task := a.stored(); task.Attempts != 2 || !strings.Contains(task.LastError, "crash") {
			t.Errorf("the task ended as %+v", task)
		}
	})
}

func TestStoppingCostsNoAttempt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		options := []plugintest.Option{plugintest.WithDataDir(t.TempDir()), setting("TASK_MAX_ATTEMPTS", "1")}
		before := start(t, untilCancelled, options...)
		before.put(elizago.Task{DueAt: epoch})
		pass(time.Minute)
		before.Stop()

		after := start(t, succeed, options...)
		pass(0)
		after.wantRuns(time.Minute + 10*time.Second)
		after.wantGone()
	})
}

// cancellingStore deletes the job just after the next read of it, once it is armed.
type cancellingStore struct {
	elizago.Store
	elizago.AtomicStore
	armed atomic.Bool
}

func (s *cancellingStore) cancel(ctx context.Context) error {
	if s.armed.Swap(false) {
		return s.DeleteTask(ctx, jobID)
	}
	return nil
}

func (s *cancellingStore) Task(ctx context.Context, id elizago.ID) (elizago.Task, error) {
	task, err := s.Store.Task(ctx, id)
	return task, cmp.Or(err, s.cancel(ctx))
}

func (s *cancellingStore) UpdateTask(ctx context.Context, id elizago.ID, change func(*elizago.Task, bool) error) error {
	return s.AtomicStore.UpdateTask(ctx, id, func(task *elizago.Task, found bool) error {
		return cmp.Or(s.cancel(ctx), change(task, found))
	})
}

func TestATaskThatIsDeletedAsARunBeginsOrEndsStaysDeleted(t *testing.T) {
	for name, runs := range map[string][]time.Duration{"begins": nil, "ends": {time.Hour}} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				lent := plugintest.New(t, elizago.Plugin{Name: "lender"}).Runtime.Store()
				store := &cancellingStore{Store: lent, AtomicStore: lent.(elizago.AtomicStore)}
				a := start(t, func(context.Context, elizago.Runtime, elizago.Task) error {
					store.armed.Store(name == "ends")
					return nil
				}, plugintest.WithPlugins(elizago.Plugin{
					Name: "cancelling", OpenStore: func(context.Context, elizago.Runtime) (elizago.Store, error) { return store, nil },
				}))
				a.put(elizago.Task{Every: time.Hour})
				pass(time.Minute)
				store.armed.Store(name == "begins")
				pass(day)
				a.wantRuns(runs...)
				a.wantGone()
			})
		})
	}
}
