package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/fleet/trust"
	"github.com/elizago/elizago/internal/format/character"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/platform/fetch"
	"github.com/elizago/elizago/internal/store/uploads"
)

// maxAgents is the most agents in one installation, running or not.
const maxAgents = 10_000

// ErrFull refuses one more than maxAgents.
var ErrFull = fmt.Errorf("there are %d agents, which is the limit; delete one first", maxAgents)

// Create saves a character that came over the API, and does not start it.
// If an agent has the id already, that one is returned as it is.
func (f *Fleet) Create(ctx context.Context, c elizago.Character) (Record, error) {
	if err := f.starter.policy().Check(c, elizago.Character{}); err != nil {
		return Record{}, err
	}
	return f.create(ctx, Record{Character: c})
}

// CreateFrom is Create for a file of the server's, or a URL. It needs the operator's trust.
func (f *Fleet) CreateFrom(ctx context.Context, place string) (r Record, err error) {
	switch {
	case !f.starter.policy().Lifted():
		return r, trust.Refusal{"characterPath would make the server read a file or a URL (send characterJson instead)"}
	case fetch.IsURL(place):
		r.Character, _, err = character.Fetch(ctx, place)
	default:
		r.Character, _, err = character.Load(place)
		r.notes.Origin = Blueprint{Character: r.Character}.origin()
	}
	if err != nil {
		return r, ReadError{err}
	}
	return f.create(ctx, r)
}

// ReadError is why a character's file or URL could not be used.
type ReadError struct{ error }

func (f *Fleet) create(ctx context.Context, r Record) (created Record, err error) {
	// A name that is a UUID is its own id, in whatever case it was written.
	id := elizago.ID(strings.ToLower(string(r.Character.AgentID())))
	r.Character.ID = id
	err = f.follower.exclusively(ctx, id, func() error {
		m, err := f.roster.addNew(r.Character)
		if m != nil {
			err = f.save(ctx, r)
			if err != nil {
				f.roster.remove(m)
			}
			m.Unlock()
		}
		if err != nil {
			return err
		}
		return f.withMember(ctx, id, func(ctx context.Context, _ *member) (err error) {
			created, err = f.Record(ctx, id)
			return err
		})
	})
	return created, err
}

// manage is withMember for a change that the other nodes must follow.
func (f *Fleet) manage(ctx context.Context, id elizago.ID, do func(context.Context, *member) error) error {
	return f.follower.exclusively(ctx, id, func() error { return f.withMember(ctx, id, do) })
}

// StartAgent starts an agent unless it runs, and has later processes start it too.
func (f *Fleet) StartAgent(ctx context.Context, id elizago.ID) (r Record, err error) {
	err = f.manage(ctx, id, func(ctx context.Context, m *member) (err error) {
		r, err = f.Record(ctx, id)
		if err != nil {
			return err
		}
		if m.running.Load() == nil {
			if err := f.startStopped(m, r); err != nil {
				return err
			}
		}
		return f.desire(ctx, r, started)
	})
	return r, err
}

// StopAgent lets an agent finish its turns, ends its child processes, and keeps later
// processes from starting it unasked.
func (f *Fleet) StopAgent(ctx context.Context, id elizago.ID) error {
	return f.manage(ctx, id, func(ctx context.Context, m *member) error {
		_, err := f.stopForGood(ctx, m)
		return err
	})
}

func (f *Fleet) stopForGood(ctx context.Context, m *member) (Record, error) {
	r, err := f.Record(ctx, m.id)
	if err == nil {
		err = f.desire(ctx, r, stopped)
	}
	if err == nil {
		f.stop(m)
	}
	return r, err
}

// Adopt adds an agent that the operator brings from elsewhere, and reports false if there is one with
// its id. Its record is saved once fill has stored its data, so an adoption that fails can be repeated.
func (f *Fleet) Adopt(ctx context.Context, c elizago.Character, start bool, fill func(data elizago.Store, encrypt func(string) string) error) (adopted bool, err error) {
	err = f.follower.exclusively(ctx, c.AgentID(), func() error {
		if stored, err := f.Record(ctx, c.AgentID()); stored.managed || err != nil && !errors.Is(err, ErrNoAgent) {
			return err
		}
		data, _, err := f.installation.Register(ctx, c)
		if err == nil {
			err = fill(data, func(plain string) string { return f.installation.Encrypt(c.AgentID(), plain) })
		}
		if err != nil {
			return err
		}
		r := Record{Character: c, notes: notes{Origin: Blueprint{Character: c}.origin()}}
		adopted = true
		if start {
			r.notes.Desired = started
		}
		return f.save(ctx, r)
	})
	return adopted, err
}

// Edit is a change to a character that came over the API.
type Edit interface {
	Apply(current elizago.Character) (elizago.Character, error)
	// Has reports whether the request itself holds a value, so that its sender knows it.
	Has(value string) bool
}

// Change edits an agent's character. An agent that runs is restarted with it, and goes
// back to the earlier one if that fails.
func (f *Fleet) Change(ctx context.Context, id elizago.ID, edit Edit) (changed Record, err error) {
	err = f.manage(ctx, id, func(ctx context.Context, m *member) error {
		before, err := f.Record(ctx, id)
		if err != nil {
			return err
		}
		before.Character.ID = id // A new name must not give a new id.
		after := before
		after.Character, err = edit.Apply(before.Character)
		if err != nil {
			return err
		}
		after.Character.ID, after.Character.Dir, after.notes.Changed = id, before.Character.Dir, true
		if !jsonx.Same(after.Character, before.Character) {
			err = cmp.Or(f.starter.policy().Check(after.Character, after.granted()), f.starter.policy().CheckChange(after.Character, before.Character, edit.Has))
			if err == nil {
				err = f.replace(ctx, m, after)
			}
		}
		if err != nil {
			return err
		}
		f.roster.add(after.Character)
		changed, err = f.Record(ctx, id)
		return err
	})
	return changed, err
}

// replace saves a record only once it has started, so that a crash never leaves one that cannot.
func (f *Fleet) replace(ctx context.Context, m *member, r Record) error {
	save := func() error { return f.save(ctx, r) }
	if m.running.Load() == nil {
		return save()
	}
	switch err := f.start(f.life, m, r, save); {
	case err == nil:
		m.running.Load().agent.Logger().Info("restarted with a changed character", "id", m.id)
		return nil
	case f.life.Err() != nil:
		return context.Cause(f.life)
	case m.running.Load() == nil:
		f.logger.Error("an agent did not start again after a change failed", "error", err)
		return fmt.Errorf("the change was not kept, and the agent is stopped: %w", err)
	default:
		return fmt.Errorf("the change was not kept, and the agent runs as it was: %w", err)
	}
}

// Delete stops an agent, and removes all of its data and its files. The record goes
// last, so a deletion that fails can be repeated.
func (f *Fleet) Delete(ctx context.Context, id elizago.ID) error {
	return f.manage(ctx, id, func(ctx context.Context, m *member) error {
		r, err := f.stopForGood(ctx, m)
		if err == nil {
			recordChanged.BroadcastAndWait(ctx, f.installation.Cluster(), id) // No node may write while the data goes.
			err = f.deleteBelongings(ctx, id)
		}
		if err == nil && r.isDefault() {
			err = f.installation.Common().PutCache(ctx, defaultDeleted, []byte("true"))
		}
		if err == nil {
			err = f.installation.DeleteAgent(ctx, id)
		}
		if err == nil {
			f.roster.remove(m)
			f.logger.Info("deleted", "agent", r.Character.Name, "id", id)
		}
		return err
	})
}

// deleteBelongings removes what an agent has outside its store: its folders, its sessions' channels, and
// the records of the common store that have the id of one of its rooms, as the API's jobs do.
func (f *Fleet) deleteBelongings(ctx context.Context, id elizago.ID) error {
	admin, err := f.installation.Admin(ctx, id)
	if err != nil {
		return err
	}
	rooms, err := admin.Store().Rooms(ctx, elizago.RoomQuery{})
	if err != nil {
		return err
	}
	ids := make([]elizago.ID, len(rooms))
	for i, room := range rooms {
		ids[i] = room.ID
	}
	if err := admin.ForgetRooms(ctx, ids); err != nil {
		return err
	}
	files := f.installation.Uploads()
	sessions, err := f.installation.Sessions(ctx)
	for _, session := range sessions {
		if session.AgentID == id {
			err = errors.Join(err, files.Delete(ctx, session.RoomID, uploads.Channels), f.installation.Channels().DeleteChannel(ctx, session.RoomID))
		}
	}
	return errors.Join(err, files.Delete(ctx, id, uploads.Agents, uploads.Generated), f.config.removePluginDir(id))
}
