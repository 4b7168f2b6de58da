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

// askersRole is the higher of the asker's role in a world, and the one that they have everywhere.
// A world's own roles always count here, since these actions reach no further than it does.
func askersRole(ctx context.Context, turn *elizago.Turn, world elizago.World) elizago.Role {
	everywhere, _ := turn.Runtime.RoleOf(ctx, turn.Message.EntityID, "") // After an error it is none.
	if role := world.Role(turn.Message.EntityID); role.Meets(everywhere) {
		return role
	}
	return everywhere
}

// ownedWorld returns the world of a turn's room, if the asker owns it.
func ownedWorld(ctx context.Context, turn *elizago.Turn) (elizago.World, error) {
	world, err := worldOf(ctx, turn)
	if err == nil && askersRole(ctx, turn, world) != elizago.RoleOwner {
		return world, errNotOwner
	}
	return world, err
}

// editOwnedWorld changes the world of a turn's room, if the asker owns it at that very
// moment. Edit may be called more than once, and must not use the store.
func editOwnedWorld(ctx context.Context, turn *elizago.Turn, edit func(*elizago.World) error) error {
	ownsAll := ownsEveryWorld(ctx, turn)
	return lookup.Atomic(turn.Runtime).UpdateWorld(ctx, turn.Room.WorldID, func(world *elizago.World, found bool) error {
		if !found || !ownsAll && world.Role(turn.Message.EntityID) != elizago.RoleOwner {
			return errNotOwner
		}
		return edit(world)
	})
}

func ownsEveryWorld(ctx context.Context, turn *elizago.Turn) bool {
	return askersRole(ctx, turn, elizago.World{}) == elizago.RoleOwner
}
