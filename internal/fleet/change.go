package fleet

import (
	"cmp"
	"context"
	"fmt"

	"github.com/elizago/elizago"
)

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
		if !sameJSON(after.Character, before.Character) {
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
