package bootstrap

import (
	"context"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/bootstrap/internal/lookup"
)

// worldOf returns the world of a turn's room. Without one, nobody holds a role.
func worldOf(ctx context.Context, turn *elizago.Turn) (elizago.World, error) {
	if turn.Room.WorldID == "" {
		return elizago.World{}, nil
	}
	return lookup.OrZero(turn.Runtime.Store().World(ctx, turn.Room.WorldID))
}

// ownedWorld returns the world of a turn's room, if the asker owns it.
func ownedWorld(ctx context.Context, turn *elizago.Turn) (elizago.World, error) {
	world, err := worldOf(ctx, turn)
	if err == nil && world.Role(turn.Message.EntityID) != elizago.RoleOwner {
		return world, errNotOwner
	}
	return world, err
}

// editOwnedWorld changes the world of a turn's room, if the asker owns it at that very
// moment. Edit may be called more than once, and must not use the store.
func editOwnedWorld(ctx context.Context, turn *elizago.Turn, edit func(*elizago.World) error) error {
	return lookup.Atomic(turn.Runtime).UpdateWorld(ctx, turn.Room.WorldID, func(world *elizago.World, _ bool) error {
		if world.Role(turn.Message.EntityID) != elizago.RoleOwner {
			return errNotOwner
		}
		return edit(world)
	})
}
