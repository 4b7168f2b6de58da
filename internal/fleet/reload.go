package fleet

import (
	"context"
	"errors"
	"slices"

	"github.com/elizago/elizago/internal/platform/settings"
)

// Reload does what a new launch would do with these blueprints, plugins and variables, but
// loses no message. An agent whose new version fails runs on as it was. Calls must not overlap.
func (f *Fleet) Reload(ctx context.Context, blueprints []Blueprint, plugins []string, env settings.Environment) error {
	f.starter.configure(env, plugins)
	err := f.renew(ctx, blueprints[0])
	if project, ok := errors.AsType[projectError](err); ok && blueprints[0].isImplicit() && len(plugins) > 0 {
		blueprints, err = ProjectBlueprints(plugins[0], project.characters)
		if err != nil {
			return err
		}
		f.starter.configure(env, plugins[1:])
		err = f.renew(ctx, blueprints[0])
	}
	for _, b := range blueprints[1:] {
		err = errors.Join(err, f.renew(ctx, b))
	}
	dropped := slices.DeleteFunc(slices.Clone(f.named), func(earlier Blueprint) bool {
		return slices.ContainsFunc(blueprints, func(b Blueprint) bool { return b.Character.AgentID() == earlier.Character.AgentID() })
	})
	f.named = blueprints
	if err != nil {
		f.named = slices.Concat(blueprints, dropped) // They stay until what replaces them works.
		return err
	}
	for _, b := range dropped {
		// It fails only for an agent that has gone already.
		_ = f.withMember(ctx, b.Character.AgentID(), func(_ context.Context, m *member) error {
			f.stop(m)
			return nil
		})
	}
	return f.noteNamed(ctx)
}

// renew runs a blueprint's agent, in place of its instance if it has one.
func (f *Fleet) renew(ctx context.Context, b Blueprint) error {
	return f.manage(ctx, f.roster.add(b.Character).id, func(ctx context.Context, m *member) error {
		stored, missing := f.Record(ctx, m.id)
		if missing != nil && !errors.Is(missing, ErrNoAgent) {
			return missing
		}
		r, err := f.merged(b, stored)
		if err != nil {
			return err
		}
		err = f.start(f.life, m, r, func() error { return f.save(ctx, r) })
		if err != nil && missing != nil {
			if _, err := f.Record(ctx, m.id); errors.Is(err, ErrNoAgent) { // A start that got as far as Init has stored it.
				f.roster.remove(m)
			}
		}
		return err
	})
}
