package fleet

import (
	"cmp"
	"context"
	"fmt"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
)

// withMember runs do with the member's lock. Once do has begun it outlives ctx, so that a
// client who hangs up leaves nothing half done.
func (f *Fleet) withMember(ctx context.Context, id elizago.ID, do func(context.Context, *member) error) error {
	m := f.roster.find(id)
	if m == nil {
		return ErrNoAgent
	}
	m.Lock()
	defer m.Unlock()
	if m.removed {
		return ErrNoAgent
	}
	if err := cmp.Or(context.Cause(f.life), ctx.Err()); err != nil {
		return err
	}
	return do(context.WithoutCancel(ctx), m)
}

// start runs a record as its member's instance. One that runs already is stopped only once the
// next is built and loaded, and passes its messages on. If the next does not start, or
// the commit that follows fails, the earlier one runs again. Commit may be nil.
func (f *Fleet) start(ctx context.Context, m *member, r Record, commit func() error) (err error) {
	defer func() { f.roster.noteStart(m, err) }()
	earlier := m.running.Load()
	next, err := f.starter.prepare(ctx, r, earlier != nil && !earlier.spare)
	if err != nil {
		return err
	}
	var successor *engine.Agent
	if earlier != nil {
		finish := earlier.agent.HandOver()
		defer func() { finish(successor) }()
		f.starter.stop(earlier)
	}
	running, err := f.starter.run(ctx, next)
	if err == nil && commit != nil {
		err = commit()
		if err != nil {
			f.starter.stop(running)
			running = nil
		}
	}
	if err != nil && earlier != nil {
		var again error
		running, again = f.starter.rerun(ctx, *earlier)
		if again != nil {
			err = fmt.Errorf("%w\nthe last good version did not start again either: %s", err, earlier.agent.Redact(again.Error()))
		}
	}
	f.roster.setRunning(m, running)
	if running != nil {
		successor = running.agent
		f.follower.restartIfLost(m, running)
	}
	return err
}

// startStopped is start for an agent that does not run.
func (f *Fleet) startStopped(m *member, r Record) error {
	if err := f.start(f.life, m, r, nil); err != nil {
		return cmp.Or(context.Cause(f.life), err)
	}
	m.running.Load().agent.Logger().Info("ready", "id", m.id)
	return nil
}

// stop ends a member's instance, if it has one.
func (f *Fleet) stop(m *member) {
	if running := m.running.Load(); running != nil {
		f.starter.stop(running)
		f.roster.setRunning(m, nil) // Not before, as the last replies must still find it.
		running.agent.Logger().Info("stopped", "id", m.id)
	}
}
