package fleet

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/cluster"
	"github.com/elizago/elizago/internal/format/jsonx"
)

const recordChanged cluster.Topic[elizago.ID] = "agent"

// retryPause is the wait after a reconcile that failed.
const retryPause = 3 * time.Second

// follower keeps this node's agents as their records say, when nodes share a database. A node that
// changes a record broadcasts that, and each compares all of them whenever it may have missed a broadcast.
type follower struct {
	fleet *Fleet
	// behind is signalled when the agents may differ from their records.
	behind chan struct{}
}

// exclusively lets one node at a time change an agent, and returns once the others have followed.
func (w follower) exclusively(ctx context.Context, id elizago.ID, change func() error) error {
	f := w.fleet
	unlock, err := w.lock(ctx, id)
	if err != nil {
		return err
	}
	defer unlock()
	defer recordChanged.BroadcastAndWait(f.life, f.installation.Cluster(), id)
	return change()
}

func (w follower) lock(ctx context.Context, id elizago.ID) (unlock func(), err error) {
	return w.fleet.installation.Cluster().Lock(ctx, "agent "+string(id))
}

func (w follower) requestReconcile() {
	select {
	case w.behind <- struct{}{}:
	default:
	}
}

// run follows the other nodes, until the fleet stops.
func (w follower) run() {
	f := w.fleet
	nodes := f.installation.Cluster()
	cluster.Resync.Subscribe(nodes, func(struct{}) { w.requestReconcile() })
	recordChanged.Subscribe(nodes, func(id elizago.ID) {
		if w.follow(id) != nil {
			w.requestReconcile()
		}
	})
	w.requestReconcile()
	go func() {
		for {
			select {
			case <-w.behind:
			case <-f.life.Done():
				return
			}
			if err := w.reconcile(); err != nil && f.life.Err() == nil {
				f.logger.Warn("this node is not in step with the others yet, and will try again", "error", err)
				time.AfterFunc(retryPause, w.requestReconcile)
			}
		}
	}()
}

func (w follower) reconcile() error {
	f := w.fleet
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
	for _, c := range f.roster.characters() {
		ids[c.ID] = true
	}
	var group errgroup.Group
	group.SetLimit(startsAtOnce)
	for id := range ids {
		group.Go(func() error { return w.follow(id) })
	}
	return group.Wait()
}

// follow brings one agent in line with its record.
func (w follower) follow(id elizago.ID) error {
	f := w.fleet
	if r, err := f.Record(f.life, id); err == nil {
		f.roster.add(r.Character)
	}
	err := f.withMember(f.life, id, func(ctx context.Context, m *member) error {
		r, err := f.Record(ctx, id)
		switch {
		case errors.Is(err, ErrNoAgent):
			f.stop(m)
			f.roster.remove(m)
			return f.config.removePluginDir(id)
		case err != nil:
			return err
		case r.notes.Desired == stopped:
			f.stop(m)
		case m.running.Load() != nil:
			return w.refresh(m, m.running.Load().record.following(r))
		case r.notes.Desired == started:
			if err := f.startStopped(m, r); err != nil {
				f.logger.Error("an agent did not start", "error", err)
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
func (w follower) refresh(m *member, r Record) error {
	f := w.fleet
	running := m.running.Load()
	if running.agent.Lost().Err() != nil {
		return w.revive(m, r)
	}
	if jsonx.Same(r.Character, running.record.Character) {
		return nil
	}
	if err := f.start(f.life, m, r, nil); err != nil {
		f.logger.Error("an agent did not start with the character that another node has changed", "error", err)
	}
	return nil
}

// revive starts an agent anew after its node has lost the lease. Until that works the stopped
// instance stays on the roster, so that its clients are told to try again and the next reconcile retries.
func (w follower) revive(m *member, r Record) error {
	f := w.fleet
	f.starter.stop(m.running.Load())
	next, err := f.starter.prepare(f.life, r, false)
	if err != nil {
		return err
	}
	running, err := f.starter.run(f.life, next)
	if err != nil {
		return err
	}
	f.roster.setRunning(m, running)
	w.restartIfLost(m, running)
	running.agent.Logger().Info("ready", "id", m.id)
	return nil
}

// restartIfLost stops the services of an agent as soon as another node may start them.
func (w follower) restartIfLost(m *member, running *instance) {
	f := w.fleet
	context.AfterFunc(running.agent.Lost(), func() {
		defer w.requestReconcile()
		_ = f.withMember(f.life, m.id, func(context.Context, *member) error { // It fails only if the agent is stopped anyway.
			running.agent.Logger().Warn("stopped, and will start again", "error", context.Cause(running.agent.Lost()))
			f.starter.stop(running)
			return nil
		})
	})
}
