package connector

import (
	"context"
	"reflect"

	"github.com/elizago/elizago"
)

// Anyone can add a bot to a group of their own, so a platform's ranks count for
// nothing here. Owners come from a setting, and each world notes whom it has from there.

func (in *Inbox) ownersKey() string { return in.service.source() + "Owners" }

// withOwners gives the role to those in the setting, and takes it from those who have left it.
func (in *Inbox) withOwners(world elizago.World) elizago.World {
	former, _ := world.Metadata[in.ownersKey()].([]any)
	for _, owner := range former {
		if id, ok := owner.(string); ok {
			world = world.WithRole(in.id(id), elizago.RoleNone)
		}
	}
	current := []any{}
	for _, id := range in.owners {
		world, current = world.WithRole(in.id(id), elizago.RoleOwner), append(current, id)
	}
	if world.Metadata == nil {
		world.Metadata = map[string]any{}
	}
	world.Metadata[in.ownersKey()] = current
	return world
}

// updateOwners brings a change of the setting to the worlds that exist.
func (in *Inbox) updateOwners(ctx context.Context) error {
	store := in.service.rt.Store()
	worlds, err := store.Worlds(ctx)
	if err != nil {
		return err
	}
	for _, world := range worlds {
		former, ours := world.Metadata[in.ownersKey()]
		if !ours || reflect.DeepEqual(former, in.withOwners(elizago.World{}).Metadata[in.ownersKey()]) {
			continue
		}
		err := store.(elizago.AtomicStore).UpdateWorld(ctx, world.ID, func(world *elizago.World, _ bool) error {
			*world = in.withOwners(*world)
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
