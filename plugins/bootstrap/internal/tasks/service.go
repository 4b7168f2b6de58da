package tasks

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/bootstrap/internal/lookup"
)

// service decides when each task is looked at. Between runs it is one timer.
type service struct {
	rt     elizago.Runtime
	limits limits
	// life is the parent of every run, and ends at Stop.
	life context.Context
	end  context.CancelFunc
	runs sync.WaitGroup
	// underway has a *workerRun as a key for each worker that has not returned.
	underway sync.Map

	mu     sync.Mutex
	agenda agenda
	timer  *time.Timer
	// freeSlots is zero until the agent is ready.
	freeSlots int
	stopping  bool
	// running tasks stay off the agenda, so that none runs twice at once.
	running map[elizago.ID]bool
	// workerless tasks are due, and wait for a worker to be added.
	workerless map[elizago.ID]bool
	// reviews has the number of each task's newest review, while that is under way.
	reviews     map[elizago.ID]int
	reviewCount int
}

func start(ctx context.Context, rt elizago.Runtime) (elizago.Stopper, error) {
	limits, err := readLimits(rt)
	if err != nil {
		return nil, err
	}
	stored, err := rt.Store().Tasks(ctx, elizago.TaskQuery{})
	if err != nil {
		return nil, fmt.Errorf("reading the stored tasks: %w", err)
	}
	s := &service{
		rt: rt, limits: limits, agenda: agenda{byTask: map[elizago.ID]*appointment{}},
		running: map[elizago.ID]bool{}, workerless: map[elizago.ID]bool{}, reviews: map[elizago.ID]int{},
	}
	s.life, s.end = context.WithCancel(context.WithoutCancel(ctx))
	for _, task := range stored {
		if scheduled(task) {
			s.agenda.set(task.ID, task.DueAt)
		}
	}
	return s, nil
}

// stopGrace is how long the runs under way may go on. Without it, a process that
// lives for one message would start the same task every time, and never finish it.
const stopGrace = 10 * time.Second

// Stop starts no more runs, cancels those that outlast the grace, and waits for them to be recorded.
func (s *service) Stop(context.Context) error {
	s.change(func() { s.stopping = true })
	defer s.end()
	defer time.AfterFunc(stopGrace, s.end).Stop()
	s.runs.Wait()
	return nil
}

func (s *service) agentReady(context.Context, elizago.Event) {
	s.change(func() { s.freeSlots = s.limits.concurrency })
}

func (s *service) taskChanged(ctx context.Context, event elizago.Event) {
	switch {
	case event.Name != "":
		s.takeUp(ctx, elizago.ID(event.Name))
	case event.Data["all"] == true:
		s.takeUpAll(ctx)
	default:
		s.change(s.recallWorkerless)
	}
}

// workerRun is one run of a person's task.
type workerRun struct {
	person elizago.ID
	cancel func()
	done   chan struct{}
}

// entityErased waits for the person's runs to end, so that they write nothing back. Their tasks are deleted before a retry is due.
func (s *service) entityErased(ctx context.Context, event elizago.Event) {
	for key := range s.underway.Range {
		if w := key.(*workerRun); w.person == event.Entity.ID {
			w.cancel()
			select {
			case <-w.done:
			case <-ctx.Done():
			}
		}
	}
}

// takeUpAll is for changes on another node, which may have gone unheard.
func (s *service) takeUpAll(ctx context.Context) {
	stored, err := s.rt.Store().Tasks(ctx, elizago.TaskQuery{})
	if err != nil {
		s.rt.Logger().Warn("the stored tasks could not be read again", "error", err)
	}
	for _, task := range stored {
		if scheduled(task) && !s.expects(task) {
			s.takeUp(ctx, task.ID)
		}
	}
}

// expects reports whether a task runs, or is on the agenda for its time.
func (s *service) expects(task elizago.Task) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	appointment, listed := s.agenda.byTask[task.ID]
	return s.running[task.ID] || listed && (task.DueAt.IsZero() || !appointment.at.After(task.DueAt))
}

func (s *service) takeUp(ctx context.Context, id elizago.ID) {
	if err := lookup.IgnoreGone(s.update(ctx, id, s.completeSchedule)); err != nil {
		s.rt.Logger().Warn("a task's schedule could not be stored", "task", id, "error", err)
	}
	s.review(ctx, id)
}

// completeSchedule notes the time of a repeating task's first run, so that restarts do
// not put it off, or else what is wrong with the schedule. It reports whether it did.
func (s *service) completeSchedule(task *elizago.Task) bool {
	if !scheduled(*task) || !repeats(*task) {
		return false
	}
	first := dueAt
	if s.isRunning(task.ID) {
		first = nextRepeat // Or a worker that stores its "immediate" task anew would never rest.
	}
	switch due, err := first(*task, now()); {
	case err != nil && task.LastError != err.Error():
		s.warn(*task, err)
		task.LastError = err.Error()
	case err == nil && task.DueAt.IsZero():
		task.DueAt, task.LastError = due, ""
	default:
		return false
	}
	return true
}

func (s *service) isRunning(id elizago.ID) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.running[id]
}

// clockCheck is how often the time of day is looked at, since a timer stands still while the machine sleeps.
const clockCheck = time.Minute

// change runs edit under the lock, and then starts what is due and sets the timer.
func (s *service) change(edit func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit()
	if s.timer != nil {
		s.timer.Stop()
	}
	for s.freeSlots > 0 && !s.stopping {
		next, ok := s.agenda.earliest()
		if !ok {
			return
		}
		if next.at.After(time.Now()) {
			s.timer = time.AfterFunc(min(time.Until(next.at), clockCheck), func() { s.change(func() {}) })
			return
		}
		s.agenda.remove(next.task)
		s.running[next.task] = true
		s.freeSlots--
		s.runs.Go(func() { s.run(next.task) })
	}
}

func (s *service) run(id elizago.ID) {
	freeSlot := sync.OnceFunc(func() { s.change(func() { s.freeSlots++ }) })
	defer freeSlot()
	// What a run came to is recorded even while the service stops.
	ctx := context.WithoutCancel(s.life)
	err := s.attempt(ctx, id, freeSlot)
	s.change(func() {
		delete(s.running, id)
		if err != nil {
			s.postpone(id, err)
		}
	})
	if err == nil {
		s.review(ctx, id)
	}
}

// review brings the agenda in line with a stored task. It reads outside the lock,
// for which all tasks would wait, and yields to a review that began later.
func (s *service) review(ctx context.Context, id elizago.ID) {
	s.mu.Lock()
	s.reviewCount++
	number := s.reviewCount
	s.reviews[id] = number
	s.mu.Unlock()

	task, err := s.rt.Store().Task(ctx, id)
	s.change(func() {
		if s.reviews[id] == number {
			delete(s.reviews, id)
			s.enter(id, task, err)
		}
	})
}

// enter puts on the agenda what reading a task gave.
func (s *service) enter(id elizago.ID, task elizago.Task, err error) {
	if s.running[id] {
		return // It is reviewed when the run ends.
	}
	s.agenda.remove(id)
	delete(s.workerless, id)
	if lookup.IgnoreGone(err) != nil {
		s.postpone(id, err)
	}
	if err != nil || !scheduled(task) {
		return
	}
	due, err := dueAt(task, now())
	if err != nil {
		return // LastError has it, and a correction brings the task back.
	}
	if _, ok := s.worker(task.Name); ok || due.After(time.Now()) {
		s.agenda.set(id, due)
	} else {
		s.workerless[id] = true
	}
}

func (s *service) postpone(id elizago.ID, storeErr error) {
	s.rt.Logger().Warn("a task is put off because the store failed", "task", id, "error", storeErr)
	s.agenda.set(id, time.Now().Add(s.limits.retryDelay))
}

func (s *service) recallWorkerless() {
	for id := range s.workerless {
		s.agenda.set(id, time.Now())
	}
	clear(s.workerless)
}

func (s *service) worker(name string) (elizago.TaskWorker, bool) {
	for _, worker := range s.rt.TaskWorkers() {
		if worker.Name == name {
			return worker, true
		}
	}
	return elizago.TaskWorker{}, false
}

func (s *service) warn(task elizago.Task, err error) {
	s.rt.Logger().Warn("task failed", "name", task.Name, "task", task.ID, "attempts", task.Attempts, "error", err)
}

// now has the precision that stores keep.
func now() time.Time { return time.Now().Truncate(time.Millisecond) }
