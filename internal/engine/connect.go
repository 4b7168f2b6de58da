package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/cluster"
	"github.com/elizago/elizago/internal/format/jsonx"
)

// Connect implements [elizago.Runtime].
func (a *Agent) Connect(ctx context.Context, c elizago.Connection) error {
	if c.Entity.ID == "" || c.Room.ID == "" {
		return errors.New("a connection needs the ids of an entity and a room")
	}
	due, err := a.directory.connect(ctx, a.id, &c)
	for _, eventType := range due {
		a.events.announce(ctx, elizago.Event{Type: eventType, Entity: c.Entity, Room: c.Room, World: c.World})
	}
	return err
}

// directory records who is where. It writes only what is new, and loses no change
// that a plugin or another node makes to the same record meanwhile.
type directory struct {
	data    elizago.Store
	atomic  elizago.AtomicStore
	joining cluster.Locks
}

// connect completes c from what is stored, and returns the events that are due.
func (d *directory) connect(ctx context.Context, agent elizago.ID, c *elizago.Connection) (due []elizago.EventType, err error) {
	note := func(happened bool, eventType elizago.EventType) {
		if happened {
			due = append(due, eventType)
		}
	}
	if c.World.ID != "" {
		c.Room.WorldID = c.World.ID
		change, err := complete(ctx, &c.World, c.World.ID, d.data.World, d.atomic.UpdateWorld, mergeWorld)
		if err != nil {
			return due, err
		}
		note(change == created, elizago.EventWorldJoined)
	}
	change, err := complete(ctx, &c.Room, c.Room.ID, d.data.Room, d.atomic.UpdateRoom, mergeRoom)
	if err != nil {
		return due, err
	}
	note(change == created, elizago.EventRoomJoined)
	change, err = complete(ctx, &c.Entity, c.Entity.ID, d.data.Entity, d.atomic.UpdateEntity, mergeEntity)
	if err != nil {
		return due, err
	}
	note(change == updated, elizago.EventEntityUpdated)

	if _, err := d.join(ctx, c.Room.ID, agent); err != nil {
		return due, err
	}
	joined, err := d.join(ctx, c.Room.ID, c.Entity.ID)
	note(joined, elizago.EventEntityJoined)
	return due, err
}

func (d *directory) join(ctx context.Context, room, entity elizago.ID) (joined bool, err error) {
	unlock, err := d.joining.Lock(ctx, string(room+entity))
	if err != nil {
		return false, err
	}
	defer unlock()
	if _, err := d.data.Participant(ctx, room, entity); !errors.Is(err, elizago.ErrNotFound) {
		return false, err
	}
	err = d.data.PutParticipant(ctx, elizago.Participant{RoomID: room, EntityID: entity})
	return err == nil, err
}

type recordChange int

const (
	unchanged recordChange = iota
	created
	updated
)

var errUnchanged = errors.New("the record has it all already")

// complete merges record with the stored one, and writes it if that adds anything.
func complete[T any](ctx context.Context, record *T, id elizago.ID, get func(context.Context, elizago.ID) (T, error),
	update func(context.Context, elizago.ID, func(*T, bool) error) error, merge func(stored, given T) T,
) (change recordChange, err error) {
	given := *record
	compare := func(stored *T, found bool) error {
		*record = merge(*stored, given)
		switch {
		case !found:
			change = created
		case jsonx.Same(*stored, *record):
			return errUnchanged
		default:
			change = updated
		}
		*stored = *record
		return nil
	}
	// Most connections add nothing, and need not line up to find that out.
	stored, err := get(ctx, id)
	if err == nil {
		err = compare(&stored, true)
	}
	if err == nil || errors.Is(err, elizago.ErrNotFound) {
		err = update(ctx, id, compare)
	}
	if errors.Is(err, errUnchanged) {
		return unchanged, nil
	}
	return change, err
}

// What a world's metadata holds, such as its roles, is not reset by the next connection.
func mergeWorld(stored, given elizago.World) elizago.World {
	given.Name, given.ServerID = cmp.Or(given.Name, stored.Name), cmp.Or(given.ServerID, stored.ServerID)
	given.Metadata = overlay(given.Metadata, stored.Metadata)
	return given
}

func mergeRoom(stored, given elizago.Room) elizago.Room {
	given.WorldID, given.Name = cmp.Or(given.WorldID, stored.WorldID), cmp.Or(given.Name, stored.Name)
	given.Source, given.ChannelID = cmp.Or(given.Source, stored.Source), cmp.Or(given.ChannelID, stored.ChannelID)
	given.Type = cmp.Or(given.Type, stored.Type, elizago.RoomDM)
	given.Metadata = overlay(stored.Metadata, given.Metadata)
	return given
}

func mergeEntity(stored, given elizago.Entity) elizago.Entity {
	var names []string
	for _, name := range slices.Concat(given.Names, stored.Names) {
		if name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	given.Names, given.Metadata = names, overlay(stored.Metadata, given.Metadata)
	return given
}
