package sqlstore

import (
	"context"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
)

var (
	worlds = NewTable(Table[elizago.ID, elizago.World]{
		Name: "worlds", Kind: "world", Key: []string{"id"}, ID: func(w *elizago.World) *elizago.ID { return &w.ID },
		Group: "worlds", Detach: func(w *elizago.World) { w.Metadata = jsonx.Clone(w.Metadata) },
	})
	rooms = NewTable(Table[elizago.ID, elizago.Room]{
		Name: "rooms", Kind: "room", Key: []string{"id"}, ID: func(r *elizago.Room) *elizago.ID { return &r.ID },
		Columns: []string{"world_id"}, Values: func(r *elizago.Room) []any { return []any{r.WorldID} },
		Group: "rooms", Detach: func(r *elizago.Room) { r.Metadata = jsonx.Clone(r.Metadata) },
	})
	participants = NewTable(Table[elizago.ID, elizago.Participant]{
		Name: "participants", Kind: "participant", Key: []string{"room_id", "entity_id"},
		Group: rooms.Group, Detach: func(*elizago.Participant) {}, // A query for rooms may read this table too.
	})
)

// PutWorld implements [elizago.RoomStore].
func (s *Store) PutWorld(ctx context.Context, world elizago.World) error {
	return worlds.Put(ctx, s, world, world.ID)
}

// UpdateWorld implements [elizago.AtomicStore].
func (s *Store) UpdateWorld(ctx context.Context, id elizago.ID, change func(*elizago.World, bool) error) error {
	return worlds.Update(ctx, s, id, change)
}

// World implements [elizago.RoomStore].
func (s *Store) World(ctx context.Context, id elizago.ID) (elizago.World, error) {
	return worlds.Get(ctx, s, id)
}

// Worlds implements [elizago.RoomStore].
func (s *Store) Worlds(ctx context.Context) ([]elizago.World, error) {
	return worlds.List(ctx, s, "", `agent = $1 ORDER BY {seq|rowid}`, s.Agent)
}

// DeleteWorld implements [elizago.RoomStore].
func (s *Store) DeleteWorld(ctx context.Context, id elizago.ID) error {
	return s.deleteRooms(ctx, `IN (SELECT id FROM rooms WHERE agent = $1 AND world_id = $2)`, id, SQL(worlds.remove, s.Agent, id))
}

// PutRoom implements [elizago.RoomStore].
func (s *Store) PutRoom(ctx context.Context, room elizago.Room) error {
	return rooms.Put(ctx, s, room, room.ID)
}

// UpdateRoom implements [elizago.AtomicStore].
func (s *Store) UpdateRoom(ctx context.Context, id elizago.ID, change func(*elizago.Room, bool) error) error {
	return rooms.Update(ctx, s, id, change)
}

// Room implements [elizago.RoomStore].
func (s *Store) Room(ctx context.Context, id elizago.ID) (elizago.Room, error) {
	return rooms.Get(ctx, s, id)
}

// Rooms implements [elizago.RoomStore].
func (s *Store) Rooms(ctx context.Context, query elizago.RoomQuery) ([]elizago.Room, error) {
	where := s.Filter()
	where.Add(query.WorldID != "", "world_id = ?", query.WorldID)
	where.Add(query.EntityID != "", "id IN (SELECT room_id FROM participants WHERE agent = $1 AND entity_id = ?)", query.EntityID)
	return rooms.List(ctx, s, "", where.String()+` ORDER BY {seq|rowid}`, where.Args...)
}

// RoomIDs is for [elizago.Audience.RoomIDs]. It reads only an index.
func (s *Store) RoomIDs(ctx context.Context, entity elizago.ID) ([]elizago.ID, error) {
	type roomsOf elizago.ID
	return Cached(s.Answers, rooms.topic(s, ""), roomsOf(entity), slices.Clone, func() ([]elizago.ID, int, error) {
		ids, err := All(ctx, s.DB, scanID, `SELECT room_id FROM participants WHERE agent = $1 AND entity_id = $2`, s.Agent, entity)
		return ids, len(ids) * len(entity), err
	})
}

func scanID(row Row) (id elizago.ID, err error) {
	err = row.Scan((*string)(&id))
	return id, err
}

// RoomsByID implements [store.Searcher].
func (s *Store) RoomsByID(ctx context.Context, ids []elizago.ID) ([]elizago.Room, error) {
	return All(ctx, s.DB, ScanDoc[elizago.Room], `SELECT doc FROM rooms WHERE agent = $1 AND id = ANY ($2)`, s.Agent, ids)
}

// DeleteRoom implements [elizago.RoomStore].
func (s *Store) DeleteRoom(ctx context.Context, id elizago.ID) error {
	return s.deleteRooms(ctx, `= $2`, id)
}

// deleteRooms deletes the rooms whose ids meet a condition, in which $2 is id, with all
// that is in them. Then it runs the last statements.
func (s *Store) deleteRooms(ctx context.Context, condition string, id elizago.ID, last ...Statement) error {
	if id == "" {
		return nil // It would match all that has no room, or no world.
	}
	where := s.Filter()
	where.Bind(id)
	where.Add(true, "room_id "+condition)
	var then []Statement
	for _, table := range []string{"tasks", "approvals", "participants"} {
		then = append(then, SQL(`DELETE FROM `+table+` WHERE `+where.String(), where.Args...))
	}
	then = append(then, SQL(`DELETE FROM rooms WHERE agent = $1 AND id `+condition, where.Args...))
	defer s.invalidateAll()
	return s.DB.DeleteMemories(ctx, where, append(then, last...)...)
}

// PutParticipant implements [elizago.RoomStore].
func (s *Store) PutParticipant(ctx context.Context, participant elizago.Participant) error {
	return participants.Put(ctx, s, participant, participant.RoomID, participant.EntityID)
}

// Participant implements [elizago.RoomStore].
func (s *Store) Participant(ctx context.Context, room, entity elizago.ID) (elizago.Participant, error) {
	return participants.Get(ctx, s, room, entity)
}

// Participants implements [elizago.RoomStore].
func (s *Store) Participants(ctx context.Context, room elizago.ID) ([]elizago.Participant, error) {
	return participants.List(ctx, s, room, `agent = $1 AND room_id = $2 ORDER BY {seq|rowid}`, s.Agent, room)
}

// DeleteParticipant implements [elizago.RoomStore].
func (s *Store) DeleteParticipant(ctx context.Context, room, entity elizago.ID) error {
	return participants.Delete(ctx, s, room, entity)
}
