package bootstrap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/bootstrap/internal/lookup"
)

// The runtime emits several of these events itself, after it has made the change.
// So each handler looks before it writes, which also ends the echo of its own write.

func eventHandlers() []elizago.EventHandler {
	return []elizago.EventHandler{
		{On: elizago.EventWorldJoined, Handle: syncWorld},
		{On: elizago.EventWorldConnected, Handle: syncWorld},
		{On: elizago.EventEntityJoined, Handle: addParticipant},
		{On: elizago.EventEntityLeft, Handle: removeParticipant},
		{On: elizago.EventReactionReceived, Handle: storeReaction},
		{On: elizago.EventMessageDeleted, Handle: deleteMessage},
		{On: elizago.EventChannelCleared, Handle: clearChannel},
		{On: elizago.EventPostGenerated, Handle: publishPost},
	}
}

func incomplete(event elizago.Event, fields string) error {
	return fmt.Errorf("the event %s is incomplete; set %s", event.Type, fields)
}

// recordWorld keeps the stored metadata, as Connect does, so that roles and settings survive a reconnection.
func recordWorld(ctx context.Context, rt elizago.Runtime, world elizago.World) error {
	if world.ID == "" {
		return errors.New("the event names no world; set World.ID")
	}
	return lookup.IgnoreUnchanged(lookup.Atomic(rt).UpdateWorld(ctx, world.ID, func(stored *elizago.World, found bool) error {
		merged := elizago.World{ID: world.ID, Name: cmp.Or(world.Name, stored.Name), ServerID: cmp.Or(world.ServerID, stored.ServerID), Metadata: stored.Metadata}
		if len(world.Metadata) > 0 {
			merged.Metadata = maps.Clone(world.Metadata)
			maps.Copy(merged.Metadata, stored.Metadata)
		}
		if found && reflect.DeepEqual(merged, *stored) {
			return lookup.ErrUnchanged
		}
		*stored = merged
		return nil
	}))
}

// syncWorld puts nobody but the agent in a room, since being in one is a right to write to it.
func syncWorld(ctx context.Context, rt elizago.Runtime, event elizago.Event) error {
	if err := recordWorld(ctx, rt, event.World); err != nil {
		return err
	}
	rooms, roomsErr := lookup.Decode[[]elizago.Room](event.Data["rooms"])
	entities, entitiesErr := lookup.Decode[[]elizago.Entity](event.Data["entities"])
	if err := errors.Join(roomsErr, entitiesErr); err != nil {
		return fmt.Errorf("the Data of %s must list rooms and entities: %w", event.Type, err)
	}
	for _, room := range rooms {
		room.WorldID = event.World.ID
		if err := enterRoom(ctx, rt, room, elizago.RoomGroup); err != nil {
			return err
		}
	}
	for _, entity := range entities {
		err := lookup.Atomic(rt).UpdateEntity(ctx, entity.ID, func(stored *elizago.Entity, found bool) error {
			if found {
				return lookup.ErrUnchanged
			}
			*stored = entity
			return nil
		})
		if lookup.IgnoreUnchanged(err) != nil {
			return err
		}
	}
	return nil
}

// enterRoom puts the agent in a room. A new room that has no type gets the usual one.
func enterRoom(ctx context.Context, rt elizago.Runtime, room elizago.Room, usual elizago.RoomType) error {
	stored, err := lookup.OrZero(rt.Store().Room(ctx, room.ID))
	if err != nil {
		return err
	}
	if stored.Type == "" { // Or else Connect keeps the type that the room has by then.
		room.Type = cmp.Or(room.Type, usual)
	}
	return rt.Connect(ctx, elizago.Connection{Entity: elizago.Entity{ID: rt.AgentID()}, Room: room})
}

func addParticipant(ctx context.Context, rt elizago.Runtime, event elizago.Event) error {
	if event.Entity.ID == "" || event.Room.ID == "" {
		return incomplete(event, "Entity.ID and Room.ID")
	}
	if _, err := rt.Store().Participant(ctx, event.Room.ID, event.Entity.ID); !errors.Is(err, elizago.ErrNotFound) {
		return err
	}
	return rt.Connect(ctx, elizago.Connection{Entity: event.Entity, Room: event.Room, World: event.World})
}

// removeParticipant takes an entity out of a room, or else out of a world, its rooms and its role.
func removeParticipant(ctx context.Context, rt elizago.Runtime, event elizago.Event) (err error) {
	if event.Entity.ID == "" || event.Room.ID == "" && event.World.ID == "" {
		return incomplete(event, "Entity.ID, and Room.ID or World.ID")
	}
	store, rooms := rt.Store(), []elizago.Room{event.Room}
	if event.Room.ID == "" {
		rooms, err = store.Rooms(ctx, elizago.RoomQuery{WorldID: event.World.ID, EntityID: event.Entity.ID})
		if err := errors.Join(err, dropRole(ctx, rt, event.World.ID, event.Entity.ID)); err != nil {
			return err
		}
	}
	for _, room := range rooms {
		_, err := store.Participant(ctx, room.ID, event.Entity.ID)
		if err == nil {
			err = store.DeleteParticipant(ctx, room.ID, event.Entity.ID)
		}
		if lookup.IgnoreGone(err) != nil {
			return err
		}
	}
	return nil
}

// dropRole cannot touch the world's ownerId, which is the platform's to change.
func dropRole(ctx context.Context, rt elizago.Runtime, world, entity elizago.ID) error {
	return lookup.IgnoreUnchanged(lookup.Atomic(rt).UpdateWorld(ctx, world, func(stored *elizago.World, _ bool) error {
		if stored.Role(entity) == elizago.RoleNone {
			return lookup.ErrUnchanged
		}
		*stored = stored.WithRole(entity, elizago.RoleNone)
		return nil
	}))
}

// storeReaction adds to the conversation without starting a turn.
func storeReaction(ctx context.Context, rt elizago.Runtime, event elizago.Event) error {
	reaction := event.Message
	if reaction.RoomID == "" || reaction.EntityID == "" {
		return incomplete(event, "Message.RoomID and Message.EntityID")
	}
	room, err := rt.Store().Room(ctx, reaction.RoomID)
	if err != nil {
		return fmt.Errorf("%w; call Connect before you emit %s", err, event.Type)
	}
	reaction.ID, reaction.Table, reaction.WorldID = cmp.Or(reaction.ID, elizago.NewID()), elizago.TableMessages, room.WorldID
	if _, err := rt.Store().Memory(ctx, reaction.ID); !errors.Is(err, elizago.ErrNotFound) {
		return err
	}
	return rt.Store().PutMemories(ctx, reaction)
}

func deleteMessage(ctx context.Context, rt elizago.Runtime, event elizago.Event) error {
	if event.Message.ID == "" {
		return incomplete(event, "Message.ID")
	}
	stored, err := lookup.OrZero(rt.Store().Memory(ctx, event.Message.ID))
	if err != nil || stored.Table != elizago.TableMessages {
		return err
	}
	return rt.Store().DeleteMemories(ctx, stored.ID)
}

func clearChannel(ctx context.Context, rt elizago.Runtime, event elizago.Event) error {
	if event.Room.ID == "" {
		return incomplete(event, "Room.ID")
	}
	_, err := elizago.DeleteMatching(ctx, rt.Store(), elizago.MemoryQuery{RoomID: event.Room.ID}, nil)
	return err
}
