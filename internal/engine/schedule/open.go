package schedule

import (
	"context"
	"sync"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/guard"
	"github.com/elizago/elizago/internal/store"
)

// openRuns are the runs that this node knows of, at most one for each id. Both schedulers build on them.
type openRuns struct {
	Config
	*Queue
	runs  sync.Map // elizago.ID → *Run
	slots slots
	// serving is closed by Serve.
	serving chan struct{}
}

// add returns the run of the same id that is open already, if there is one.
func (o *openRuns) add(r *Run) (earlier *Run) {
	r.open = o
	if known, ok := o.runs.LoadOrStore(r.ID, r); ok {
		r.cancel(nil)
		return known.(*Run)
	}
	return nil
}

func (o *openRuns) submit(r *Run, key elizago.ID, write func() error, turn func(*Run)) (*Run, error) {
	if earlier := o.add(r); earlier != nil {
		return earlier, earlier.awaitAcceptance()
	}
	return r, o.accept(r, key, func() error {
		r.Incoming.Message.CreatedAt = store.Now()
		return write()
	}, turn)
}

func (o *openRuns) resume(r *Run, key elizago.ID, settle func() ([]byte, error), turn func(*Run)) error {
	if o.add(r) != nil { // Another node has settled the request just now.
		return elizago.ErrNotPending
	}
	return o.accept(r, key, func() (err error) {
		r.HeldTurn, err = settle()
		return err
	}, turn)
}

// accept queues a run's turn under a key, and has write put the run on disk. The
// place comes first, so that a full queue refuses before anything is stored.
func (o *openRuns) accept(r *Run, key elizago.ID, write func() error, turn func(*Run)) (err error) {
	job := o.job(r, turn)
	if !r.Inline {
		var ahead int
		ahead, err = o.push(key, queued{job, r.Person})
		r.Waited = ahead > 0
	}
	if err == nil {
		err = write()
	}
	if err != nil {
		r.refusal = o.Redactor.Error(err)
		r.release()
	}
	close(r.accepted)
	o.slots.arrived(r.Room.ID)
	if r.Inline {
		job()
	}
	return r.refusal
}

func (o *openRuns) job(r *Run, turn func(*Run)) func() {
	return func() {
		if r.awaitAcceptance() == nil && !r.Finished() {
			guard.Receive(o.Life, o.serving)
			turn(r)
		}
	}
}

// reopen makes an accepted run of one that is open in the journal.
func (o *openRuns) reopen(ctx context.Context, open store.OpenRun) (*Run, error) {
	r, err := o.Worker.Reopen(ctx, open)
	if err != nil {
		return nil, err
	}
	r.restore(open)
	r.Waited = true
	close(r.accepted)
	return r, nil
}

// repeat finishes a run whose id has been answered before, with that outcome.
func (o *openRuns) repeat(ctx context.Context, r *Run) error {
	r.Repeat = true
	if original, err := o.Worker.Message(ctx, r.ID); err == nil {
		r.Incoming.Message = original
	}
	outcome, err := o.Worker.Outcome(ctx, r.ID)
	if err == nil {
		r.finishStored(outcome, nil)
	}
	return err
}

func (o *openRuns) Find(id elizago.ID) *Run {
	known, _ := o.runs.Load(id)
	r, _ := known.(*Run)
	return r
}

func (o *openRuns) InRoom(room elizago.ID) (runs []*Run) {
	for _, known := range o.runs.Range {
		if r := known.(*Run); r.Room.ID == room && r.awaitAcceptance() == nil {
			runs = append(runs, r)
		}
	}
	return runs
}

func (o *openRuns) Here() (runs []*Run) {
	for _, known := range o.runs.Range {
		if r := known.(*Run); r.awaitAcceptance() == nil {
			runs = append(runs, r)
		}
	}
	return runs
}
