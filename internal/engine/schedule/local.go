package schedule

import (
	"context"
)

// local is the scheduler of an agent that runs in one process. The queue in memory keeps
// each room's order, and the journal is read only at the start.
type local struct{ *openRuns }

func (l local) Recover(ctx context.Context) error {
	left, err := l.Journal.OpenRuns(ctx)
	if err != nil {
		return err
	}
	for _, open := range left {
		r, err := l.reopen(ctx, open)
		if err != nil {
			return err
		}
		r.Recovered, r.SavedProgress = true, open.Progress
		if l.add(r) == nil {
			l.restore(r.Room.ID, queued{l.job(r, l.answer), r.Person})
		}
	}
	if len(left) > 0 {
		l.Logger.Info("taking up unanswered messages", "count", len(left))
	}
	return nil
}

func (l local) Submit(ctx context.Context, r *Run) (*Run, error) {
	return l.submit(r, r.Room.ID, func() error {
		fresh, err := l.Journal.Accept(ctx, r.record())
		if err != nil || fresh {
			return err
		}
		return l.repeat(ctx, r)
	}, l.answer)
}

func (l local) Resume(r *Run, settle func() ([]byte, error)) error {
	return l.resume(r, r.Room.ID, settle, l.answer)
}

func (l local) Serve() {
	l.Worker.Evaluate(l.Journal.Evaluations(l.Life))
	close(l.serving)
}

func (local) Leads() bool                   { return true }
func (local) Held() bool                    { return true }
func (local) Lost() context.Context         { return context.Background() }
func (local) Release(context.Context) error { return nil }
