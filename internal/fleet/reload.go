package fleet

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/platform/settings"
)

// Reload does what a new launch would do with these blueprints, plugins and variables, but
// loses no message. An agent whose new version fails runs on as it was. Calls must not overlap.
func (f *Fleet) Reload(ctx context.Context, blueprints []Blueprint, plugins []string, env settings.Environment) error {
	f.setup.Store(&setup{env, plugins})
	err := f.renew(ctx, blueprints[0])
	if project, ok := errors.AsType[projectError](err); ok && blueprints[0].yields() && len(plugins) > 0 {
		if blueprints, err = ProjectBlueprints(plugins[0], project.characters); err != nil {
			return err
		}
		f.setup.Store(&setup{env, plugins[1:]})
		err = f.renew(ctx, blueprints[0])
	}
	for _, b := range blueprints[1:] {
		err = errors.Join(err, f.renew(ctx, b))
	}
	dropped := slices.DeleteFunc(slices.Clone(f.named), func(earlier Blueprint) bool {
		return slices.ContainsFunc(blueprints, func(b Blueprint) bool { return b.Character.AgentID() == earlier.Character.AgentID() })
	})
	if f.named = blueprints; err != nil {
		f.named = slices.Concat(blueprints, dropped) // They stay until what replaces them works.
		return err
	}
	for _, b := range dropped {
		// It fails only for an agent that has gone already.
		_ = f.holding(ctx, b.Character.AgentID(), func(_ context.Context, m *member) error {
			f.retire(m)
			return nil
		})
	}
	return nil
}

// renew stops the running instance only once the next is built and loaded.
func (f *Fleet) renew(ctx context.Context, b Blueprint) error {
	return f.holding(ctx, f.join(b.Character).id, func(ctx context.Context, m *member) error {
		stored, missing := f.Record(ctx, m.id)
		if missing != nil && !errors.Is(missing, ErrNoAgent) {
			return missing
		}
		r, _ := b.over(stored)
		next, err := f.prepare(f.life, r, m.running != nil && !m.running.spare)
		if err != nil {
			if missing != nil {
				f.leave(m)
			}
			return err
		}
		if err := f.swap(m, *next); err != nil {
			return err
		}
		return f.save(ctx, r)
	})
}

func (f *Fleet) swap(m *member, next instance) (err error) {
	var running *instance
	earlier, finish := m.running, func(*engine.Agent) {}
	if earlier != nil {
		finish = earlier.agent.HandOver()
		f.halt(earlier)
	}
	defer func() {
		f.place(m, running)
		finish(running.engine())
	}()
	if running, err = f.run(f.life, next); err == nil || earlier == nil {
		return err
	}
	last := *earlier
	var again error
	if last.children, again = earlier.children.Again(f.life); again == nil {
		running, again = f.run(f.life, last)
	}
	if again != nil {
		return fmt.Errorf("%w\nthe last good version did not start again either: %s", err, earlier.agent.Redact(again.Error()))
	}
	return err
}
