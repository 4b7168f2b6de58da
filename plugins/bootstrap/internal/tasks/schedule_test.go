package tasks_test

import (
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/bootstrap/internal/tasks"
	"github.com/elizago/elizago/plugintest"
)

func TestSchedules(t *testing.T) {
	const h = time.Hour
	repeating, tenHours := []string{"queue", "repeat"}, (10 * h).Milliseconds()
	for name, test := range map[string]struct {
		task elizago.Task
		runs []time.Duration
		gone bool
	}{
		"due later":       {elizago.Task{DueAt: epoch.Add(h)}, []time.Duration{h}, true},
		"overdue":         {elizago.Task{DueAt: epoch.Add(-h)}, []time.Duration{0}, true},
		"interval":        {elizago.Task{Every: 10 * h}, []time.Duration{10 * h, 20 * h}, false},
		"interval from":   {elizago.Task{Every: 10 * h, DueAt: epoch.Add(h)}, []time.Duration{h, 11 * h, 21 * h}, false},
		"cron":            {elizago.Task{Cron: "0 9,17 * * SAT"}, []time.Duration{9 * h, 17 * h}, false},
		"cron in a zone":  {elizago.Task{Cron: "CRON_TZ=Europe/Oslo 0 9 * * *"}, []time.Duration{8 * h}, false},
		"queued":          {elizago.Task{Tags: []string{"queue"}}, []time.Duration{0}, true},
		"queued, repeats": {elizago.Task{Tags: repeating, Metadata: map[string]any{"updateInterval": tenHours}}, []time.Duration{10 * h, 20 * h}, false},
		"immediate": {
			elizago.Task{Tags: repeating, Metadata: map[string]any{"updateInterval": tenHours, "immediate": true}},
			[]time.Duration{0, 10 * h, 20 * h}, false,
		},
		"a record": {elizago.Task{Tags: []string{"repeat"}}, nil, false},
		"a choice": {elizago.Task{Tags: []string{"queue", "AWAITING_CHOICE"}, DueAt: epoch}, nil, false},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				a := start(t, succeed)
				a.put(test.task)
				pass(day)
				a.wantRuns(test.runs...)
				if test.gone {
					a.wantGone()
				} else if task := a.stored(); task.Attempts != 0 || task.LastError != "" {
					t.Errorf("the task ended as %+v", task)
				}
			})
		})
	}
}

func TestABadCronIsNamedAndCanBeMended(t *testing.T) {
	for _, cron := range []string{"often", "0 0 30 2 *", "CRON_TZ=UTC", "CRON_TZ=Nowhere 0 9 * * *"} {
		synctest.Test(t, func(t *testing.T) {
			a := start(t, succeed)
			a.put(elizago.Task{Cron: cron})
			pass(day)
			task := a.stored()
			if !strings.Contains(task.LastError, cron) {
				t.Errorf("LastError = %q, want %q named", task.LastError, cron)
			}
			task.Cron = "@daily"
			a.put(task)
			pass(day)
			a.wantRuns(2 * day)
		})
	}
}

func TestChangesTakeEffectAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := start(t, succeed)
		a.put(elizago.Task{Every: day})
		a.put(elizago.Task{Every: day, DueAt: epoch.Add(time.Hour)})
		pass(time.Hour)
		if err := a.Runtime.Store().DeleteTask(t.Context(), jobID); err != nil {
			t.Fatal(err)
		}
		pass(2 * day)
		a.wantRuns(time.Hour)
		a.wantGone()
	})
}

func TestRepeatsMissedWhileStoppedRunOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := plugintest.WithDataDir(t.TempDir())
		before := start(t, succeed, dir)
		before.put(elizago.Task{Every: time.Hour})
		before.Stop()
		pass(day + time.Minute)

		after := start(t, succeed, dir)
		pass(time.Hour)
		after.wantRuns(day+time.Minute, day+time.Hour)
	})
}

func TestATaskWaitsForItsWorker(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := start(t, succeed)
		a.put(elizago.Task{Name: "LATE", DueAt: epoch.Add(time.Hour)})
		pass(day)
		if task := a.stored(); task.Attempts != 0 {
			t.Errorf("waiting cost %d attempts", task.Attempts)
		}
		if _, err := a.Runtime.Add(t.Context(), a.worker("LATE", succeed)); err != nil {
			t.Fatal(err)
		}
		pass(0)
		a.wantRuns(day)
	})
}

// watchedStore counts the reads of tasks, and can fail them.
type watchedStore struct {
	elizago.Store
	reads, lists atomic.Int32
	broken       atomic.Bool
}

func (s *watchedStore) Task(ctx context.Context, id elizago.ID) (elizago.Task, error) {
	if s.reads.Add(1); s.broken.Load() {
		return elizago.Task{}, errBroken
	}
	return s.Store.Task(ctx, id)
}

func (s *watchedStore) Tasks(ctx context.Context, query elizago.TaskQuery) ([]elizago.Task, error) {
	s.lists.Add(1)
	return s.Store.Tasks(ctx, query)
}

func watchStore(t *testing.T) (*watchedStore, plugintest.Option) {
	store := &watchedStore{Store: plugintest.New(t, elizago.Plugin{Name: "lender"}).Runtime.Store()}
	return store, plugintest.WithPlugins(elizago.Plugin{
		Name: "watched", OpenStore: func(context.Context, elizago.Runtime) (elizago.Store, error) { return store, nil },
	})
}

func TestAnIdleAgentDoesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, watched := watchStore(t)
		a := start(t, succeed, watched, setting("REFLECTION_INTERVAL", "5"))
		a.put(elizago.Task{DueAt: epoch.Add(2 * day)})
		a.put(elizago.Task{ID: elizago.NewID(), Name: "NO_WORKER", DueAt: epoch})
		pass(0)
		store.reads.Store(0)

		pass(day)
		if reads, lists := store.reads.Load(), store.lists.Load(); reads != 0 || lists != 2 {
			t.Errorf("%d reads and %d listings; want only the listings at the start, of all tasks and of reminders", reads, lists)
		}
		if n := len(a.Requests(elizago.TextSmall)) + len(a.Requests(elizago.TextLarge)); n != 0 {
			t.Errorf("%d model calls", n)
		}
	})
}

func TestATaskThatFellDueWhileTheMachineSleptRunsWithinAMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, watched := watchStore(t)
		a := start(t, succeed, watched)
		a.put(elizago.Task{DueAt: epoch.Add(day)})
		pass(0)
		// The bubble's clock cannot jump, so the task moves instead, unannounced.
		if err := errors.Join(store.PutTask(t.Context(), elizago.Task{ID: jobID, Name: job, DueAt: epoch}), tasks.Suspend(a.Runtime, day)); err != nil {
			t.Fatal(err)
		}
		pass(time.Hour)
		a.wantRuns(time.Minute)
	})
}

func TestAStoreOutageOnlyDelaysATask(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, watched := watchStore(t)
		a := start(t, succeed, watched)
		a.put(elizago.Task{DueAt: epoch.Add(time.Hour)})
		store.broken.Store(true)
		pass(time.Hour)
		store.broken.Store(false)
		pass(time.Hour)
		a.wantRuns(time.Hour + 30*time.Second)
	})
}

func TestBadSettingsStopTheStart(t *testing.T) {
	_, err := plugintest.Start(t, elizago.Plugin{Name: "none"}, setting("TASK_CONCURRENCY", "0"), setting("TASK_TIMEOUT_MS", "soon"))
	if err == nil || !strings.Contains(err.Error(), "TASK_CONCURRENCY") || !strings.Contains(err.Error(), "TASK_TIMEOUT_MS") {
		t.Errorf("got %v, want both settings named", err)
	}
}

func TestAWorkersErrorIsStoredWithoutSecrets(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const key = "door-key-0123"
		a := start(t, func(context.Context, elizago.Runtime, elizago.Task) error { return errors.New("refused " + key) }, setting("DOOR_KEY", key))
		a.put(elizago.Task{DueAt: epoch})
		pass(0)
		if got := a.stored().LastError; got != "refused [redacted]" {
			t.Errorf("the task has the error %q", got)
		}
	})
}
