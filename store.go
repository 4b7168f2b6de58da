package elizago

import (
	"context"
	"encoding/json"
	"errors"
	"time"
)

// ErrNotFound is returned, perhaps wrapped, for a record that does not exist.
var ErrNotFound = errors.New("not found")

// Store holds one agent's data. SQLite is built in; a plugin can bring another
// through [Plugin.OpenStore], and check it with package storetest.
//
// A Put creates a record or replaces it whole, is durable when it returns, and
// refuses a record without an id. Deleting what does not exist is no error. Times
// are kept to the millisecond, and maps come back as encoding/json reads them. In
// a query, zero fields match everything. All methods are safe for concurrent use.
type Store interface {
	MemoryStore
	EntityStore
	RoomStore
	TaskStore
	CacheStore
}

// MemoryStore holds memories.
type MemoryStore interface {
	// PutMemories stores all of the memories or none. An empty Table means
	// messages, and a zero CreatedAt means now.
	PutMemories(ctx context.Context, memories ...Memory) error
	Memory(ctx context.Context, id ID) (Memory, error)
	// Memories returns the matches, newest first unless the query says otherwise.
	// Of two with the same time, the one stored later is newer.
	Memories(ctx context.Context, query MemoryQuery) ([]Memory, error)
	// CountMemories ignores the query's Limit and Offset.
	CountMemories(ctx context.Context, query MemoryQuery) (int, error)
	// SearchMemories returns the matches whose text has any of the words of
	// text, best first. The words are plain text, never query syntax.
	SearchMemories(ctx context.Context, query MemoryQuery, text string) ([]Memory, error)
	DeleteMemories(ctx context.Context, ids ...ID) error
}

// MemoryQuery selects memories from one table.
type MemoryQuery struct {
	// Table defaults to [TableMessages].
	Table    Table `json:"table,omitempty"`
	RoomID   ID    `json:"roomId,omitempty"`
	WorldID  ID    `json:"worldId,omitempty"`
	EntityID ID    `json:"entityId,omitempty"`
	// After and Before are exclusive bounds on CreatedAt.
	After  time.Time `json:"after,omitzero"`
	Before time.Time `json:"before,omitzero"`
	// Hint is an entry in compact JSON, such as `"kind":"note"`, for a caller who filters
	// the result itself. Memories may then leave out, before Limit and Offset apply, those that have
	// no such entry at any depth of Metadata or Content.Extra. A store is free to always ignore it.
	Hint string `json:"hint,omitempty"`

	OldestFirst bool `json:"oldestFirst,omitempty"`
	Limit       int  `json:"limit,omitempty"`
	Offset      int  `json:"offset,omitempty"`
}

// deleteBatch is how many memories one write deletes, so that turns wait little behind it.
const deleteBatch = 256

// DeleteMatching deletes what a query matches in its table, oldest first, and returns how many
// that were. It ignores the query's Limit and Offset, and ends even while others go on writing.
// If each is not nil, it is called for every memory before that is deleted.
func DeleteMatching(ctx context.Context, s MemoryStore, query MemoryQuery, each func(Memory)) (int, error) {
	query.OldestFirst, query.Limit, query.Offset = true, deleteBatch, 0
	total, err := s.CountMemories(ctx, query)
	if err != nil {
		return 0, err
	}
	deleted := 0
	for deleted < total {
		memories, err := s.Memories(ctx, query)
		if err != nil || len(memories) == 0 {
			return deleted, err
		}
		ids := make([]ID, len(memories))
		for i, memory := range memories {
			ids[i] = memory.ID
			if each != nil {
				each(memory)
			}
		}
		if err := s.DeleteMemories(ctx, ids...); err != nil {
			return deleted, err
		}
		deleted += len(ids)
	}
	return deleted, nil
}

// EntityStore holds entities, their components and their relationships.
type EntityStore interface {
	PutEntity(ctx context.Context, entity Entity) error
	Entity(ctx context.Context, id ID) (Entity, error)
	// DeleteEntity also deletes its components, relationships and places in rooms.
	DeleteEntity(ctx context.Context, id ID) error

	PutComponent(ctx context.Context, component EntityComponent) error
	// Components returns an entity's components, oldest first.
	Components(ctx context.Context, entity ID) ([]EntityComponent, error)
	DeleteComponent(ctx context.Context, id ID) error

	PutRelationship(ctx context.Context, relationship Relationship) error
	// Relationships returns those that have the entity at either end.
	Relationships(ctx context.Context, entity ID) ([]Relationship, error)
	DeleteRelationship(ctx context.Context, source, target ID) error
}

// RoomStore holds worlds, rooms and who is in them.
type RoomStore interface {
	PutWorld(ctx context.Context, world World) error
	World(ctx context.Context, id ID) (World, error)
	Worlds(ctx context.Context) ([]World, error)
	// DeleteWorld also deletes its rooms, as DeleteRoom does.
	DeleteWorld(ctx context.Context, id ID) error

	PutRoom(ctx context.Context, room Room) error
	Room(ctx context.Context, id ID) (Room, error)
	Rooms(ctx context.Context, query RoomQuery) ([]Room, error)
	// DeleteRoom also deletes its participants, memories and tasks.
	DeleteRoom(ctx context.Context, id ID) error

	PutParticipant(ctx context.Context, participant Participant) error
	Participant(ctx context.Context, room, entity ID) (Participant, error)
	Participants(ctx context.Context, room ID) ([]Participant, error)
	DeleteParticipant(ctx context.Context, room, entity ID) error
}

// RoomQuery selects rooms.
type RoomQuery struct {
	WorldID ID `json:"worldId,omitempty"`
	// EntityID selects the rooms that this entity is in.
	EntityID ID `json:"entityId,omitempty"`
}

// TaskStore holds tasks.
type TaskStore interface {
	PutTask(ctx context.Context, task Task) error
	Task(ctx context.Context, id ID) (Task, error)
	// Tasks returns the matches in the order in which they were first stored.
	Tasks(ctx context.Context, query TaskQuery) ([]Task, error)
	DeleteTask(ctx context.Context, id ID) error
}

// TaskQuery selects tasks.
type TaskQuery struct {
	Name     string `json:"name,omitempty"`
	RoomID   ID     `json:"roomId,omitempty"`
	EntityID ID     `json:"entityId,omitempty"`
	// Tags selects the tasks that have all of them.
	Tags []string `json:"tags,omitempty"`
}

// CacheStore holds JSON values by key. As in ElizaOS, nothing in it expires.
type CacheStore interface {
	PutCache(ctx context.Context, key string, value json.RawMessage) error
	Cache(ctx context.Context, key string) (json.RawMessage, error)
	DeleteCache(ctx context.Context, key string) error
}

// AtomicStore is an optional ability of a [Store]: to read, change and write one
// record as a single step, so that no update from another goroutine or node is lost.
// The store of a [Runtime] always has it. If a plugin's own store does not, the
// runtime holds a lock, which keeps out other updates but not a Put.
//
// If the record does not exist, change is given an empty one with its id, and found is
// false. An error from change writes nothing, and is returned as it is. Change may be
// called more than once, and must not use the store or alter the id. If the connection to a
// database breaks just as it commits, the change may be applied twice.
type AtomicStore interface {
	UpdateWorld(ctx context.Context, id ID, change func(world *World, found bool) error) error
	UpdateRoom(ctx context.Context, id ID, change func(room *Room, found bool) error) error
	UpdateEntity(ctx context.Context, id ID, change func(entity *Entity, found bool) error) error
	UpdateTask(ctx context.Context, id ID, change func(task *Task, found bool) error) error
	UpdateCache(ctx context.Context, key string, change func(value *json.RawMessage, found bool) error) error
}
