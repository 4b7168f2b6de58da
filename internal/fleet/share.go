package fleet

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/cluster"
)

// With several nodes the records say what should run. A node that changes one asks the
// others to follow, and each looks at all of them whenever it may have missed something.

const recordChanged cluster.Topic[elizago.ID] = "agent"

// reviewPause is the wait after a review that failed.
const reviewPause = 3 * time.Second

// everywhere lets one node at a time change an agent, and returns once the others have followed.
func (f *Fleet) everywhere(ctx context.Context, id elizago.ID, change func() error) error {
	unlock, err := f.installation.Cluster().Lock(ctx, "agent "+string(id))
	if err != nil {
		return err
	}
	defer unlock()
	defer recordChanged.BroadcastAndWait(f.life, f.installation.Cluster(), id)
	return change()
}

// manage is holding for a change that the other nodes must follow.
func (f *Fleet) manage(ctx context.Context, id elizago.ID, do func(context.Context, *member) error) error {
	return f.everywhere(ctx, id, func() error { return f.holding(ctx, id, do) })
}

func (f *Fleet) askForReview() {
	select {
	case f.unreviewed <- struct{}{}:
	default:
	}
}

// keepInStep follows the other nodes, until the fleet stops.
func (f *Fleet) keepInStep() {
	nodes := f.installation.Cluster()
	cluster.Resync.Subscribe(nodes, func(struct{}) { f.askForReview() })
	recordChanged.Subscribe(nodes, func(id elizago.ID) {
		if f.follow(id) != nil {
			f.askForReview()
		}
	})
	f.askForReview()
	go func() {
		for {
			select {
			case <-f.unreviewed:
			case <-f.life.Done():
				return
			}
			if err := f.review(); err != nil && f.life.Err() == nil {
				f.config.Logger.Warn("this node is not in step with the others yet, and will try again", "error", err)
				time.AfterFunc(reviewPause, f.askForReview)
			}
		}
	}()
}

func (f *Fleet) review() error {
	if _, err := f.installation.Cluster().Join(f.life); err != nil {
		return err
	}
	stored, err := f.installation.Agents(f.life)
	if err != nil {
		return err
	}
	ids := map[elizago.ID]bool{}
	for _, agent := range stored {
		ids[agent.ID] = true
	}
	for _, c := range f.everyone() {
		ids[c.ID] = true
	}
	var group errgroup.Group
	group.SetLimit(startsAtOnce)
	for id := range ids {
		group.Go(func() error { return f.follow(id) })
	}
	return group.Wait()
}

// follow brings one agent in line with its record.
func (f *Fleet) follow(id elizago.ID) error {
	if r, err := f.Record(f.life, id); err == nil {
		f.join(r.Character)
	}
	err := f.holding(f.life, id, func(ctx context.Context, m *member) error {
		r, err := f.Record(ctx, id)
		switch {
		case errors.Is(err, ErrNoAgent):
			f.retire(m)
			f.leave(m)
			return f.deletePluginData(id)
		case err != nil:
			return err
		case r.notes.Order == stopped:
			f.retire(m)
		case m.running != nil:
			return f.refresh(m, m.running.record.following(r))
		case r.notes.Order == started:
			if err := f.bringUp(m, r); err != nil {
				f.config.Logger.Error("an agent did not start", "error", err)
			}
		}
		return nil
	})
	if errors.Is(err, ErrNoAgent) {
		return nil
	}
	return err
}

// following takes over what was set over the API. A character's file is each node's own.
func (r Record) following(stored Record) Record {
	if stored.notes.Changed {
		stored.Character.Dir = r.Character.Dir
		r.Character = stored.Character
	}
	return r
}

// refresh restarts an agent that has had to stop by itself, or whose character has changed.
func (f *Fleet) refresh(m *member, r Record) error {
	if m.running.agent.Lost().Err() != nil {
		f.halt(m.running) // It stays on the roster, so that its clients are told to try again.
		return f.bringUp(m, r)
	}
	if sameJSON(r.Character, m.running.record.Character) {
		return nil
	}
	next, err := f.prepare(f.life, r, !m.running.spare)
	if err == nil {
		err = f.swap(m, *next)
	}
	if err != nil {
		f.config.Logger.Error("an agent did not start with the character that another node has changed", "error", err)
	}
	return nil
}

// reviveIfLost stops the services of an agent as soon as another node may start them.
func (f *Fleet) reviveIfLost(m *member, running *instance) {
	context.AfterFunc(running.agent.Lost(), func() {
		defer f.askForReview()
		_ = f.holding(f.life, m.id, func(context.Context, *member) error { // It fails only if the agent is stopped anyway.
			running.agent.Logger().Warn("stopped, and will start again", "error", context.Cause(running.agent.Lost()))
			f.halt(running)
			return nil
		})
	})
}
