// Package erasure deletes what an installation keeps, together with all that repeats it: a
// message, a room, a person, or whatever has grown too old. It needs no agent to be running.
//
// A deletion ends with the record that leads to the rest, so one that was cut off can be repeated.
package erasure

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/attachments"
	"github.com/elizago/elizago/internal/store"
)

// batchSize is how many records one write deletes, so that turns wait little behind it.
const batchSize = 256

// Config says where an agent's data is.
type Config struct {
	Agent elizago.ID
	// Visible is Data as a running agent's plugins see it, with its events.
	Data, Visible elizago.Store
	Journal       store.Journal
	Database      store.Database
}

// Eraser deletes from one agent's data.
type Eraser struct {
	agent         elizago.ID
	data, visible elizago.Store
	journal       store.Journal
	db            store.Database
}

// New returns an agent's eraser.
func New(c Config) *Eraser { return &Eraser{c.Agent, c.Data, c.Visible, c.Journal, c.Database} }

// HasPluginStore reports whether the data is in a store that a plugin has brought.
func (e *Eraser) HasPluginStore() bool {
	_, builtIn := e.data.(store.Inspector)
	return !builtIn
}

// IsInUse reports whether the agent has ever run with this store. Every start puts its own room there.
func (e *Eraser) IsInUse(ctx context.Context) bool {
	_, err := e.data.Room(ctx, e.agent)
	return !errors.Is(err, elizago.ErrNotFound)
}

// tables lists those that may hold a memory. A plugin's store cannot be asked for its own.
func (e *Eraser) tables(ctx context.Context) ([]elizago.Table, error) {
	if inspector, ok := e.data.(store.Inspector); ok {
		return inspector.Tables(ctx)
	}
	return append([]elizago.Table{elizago.TableDocuments, elizago.TableKnowledge, elizago.TableLimitedKnowledge}, roomTables...), nil
}

// A trace holds prompts, and prompts quote memories. So when the operator deletes
// memories, the traces and the requests for approval that may quote them go too. The traces go
// last, since a turn that begins meanwhile can still read what is left.

// Forget deletes one memory, what was drawn from it, and the traces that may quote it.
func (e *Eraser) Forget(ctx context.Context, id elizago.ID) error {
	ctx = context.WithoutCancel(ctx)
	memory, err := e.data.Memory(ctx, id)
	if err == nil {
		// First too, as nothing leads to these once the memory is gone.
		err = errors.Join(e.dropDerived(ctx, memory), attachments.Forget(ctx, e.data, memory, nil))
	}
	if err == nil {
		err = e.visible.DeleteMemories(ctx, id)
	}
	if err != nil {
		return err
	}
	return e.AfterDeleting(ctx, memory)
}

// ClearMemories deletes those of every table, and all traces. It returns how many there were.
func (e *Eraser) ClearMemories(ctx context.Context) (int, error) {
	ctx = context.WithoutCancel(ctx)
	var gone reach
	deleted, err := e.clear(ctx, elizago.MemoryQuery{}, &gone)
	return deleted, errors.Join(err, e.forgetCopies(ctx, gone), e.journal.ForgetTraces(ctx, store.TraceScope{Everywhere: true}))
}

// ClearRooms deletes the rooms' memories in every table, their traces, and the
// other traces that may quote them. It returns how many memories there were.
func (e *Eraser) ClearRooms(ctx context.Context, rooms ...elizago.ID) (deleted int, err error) {
	if slices.Contains(rooms, "") {
		return 0, errors.New("clearing a room needs its id")
	}
	ctx = context.WithoutCancel(ctx)
	var gone reach
	for i := 0; i < len(rooms) && err == nil; i++ {
		var count int
		count, err = e.clear(ctx, elizago.MemoryQuery{RoomID: rooms[i]}, &gone)
		deleted += count
	}
	return deleted, errors.Join(err, e.journal.ForgetTraces(ctx, store.TraceScope{Rooms: rooms}), e.forgetCopies(ctx, gone), e.forgetTraces(ctx, gone))
}

// clear deletes what a query matches in any table. It emits no events.
func (e *Eraser) clear(ctx context.Context, query elizago.MemoryQuery, gone *reach) (deleted int, err error) {
	if err := e.journal.DeleteApprovals(ctx, store.ApprovalQuery{RoomID: query.RoomID}); err != nil {
		return 0, err
	}
	if err := e.dropTasks(ctx, query.RoomID, func(elizago.Task, elizago.ID) bool { return true }); err != nil {
		return 0, err
	}
	tables, err := e.tables(ctx)
	if err != nil {
		return 0, err
	}
	for _, query.Table = range tables {
		count, err := elizago.DeleteMatching(ctx, e.data, query, gone.add)
		deleted += count
		if err != nil {
			return deleted, err
		}
	}
	return deleted, e.dropAccounts(ctx, gone.people, func(told account) bool { return query.RoomID == "" || told.Room == query.RoomID })
}

// roomTables have the memories that are shown only in their room and to its people. Any other may be shown anywhere.
var roomTables = []elizago.Table{
	elizago.TableFacts, elizago.TableMessages, elizago.TableResults, elizago.TableSummaries, elizago.TableFiles, elizago.TablePassages, store.TableUndelivered,
}

// reach is where some memories may have been shown to a model.
type reach struct {
	rooms, people map[elizago.ID]bool
	everywhere    bool
	since         time.Time
}

func (r *reach) add(memory elizago.Memory) {
	if r.rooms == nil {
		r.rooms, r.people, r.since = map[elizago.ID]bool{}, map[elizago.ID]bool{}, memory.CreatedAt
	}
	if memory.CreatedAt.Before(r.since) {
		r.since = memory.CreatedAt
	}
	r.rooms[memory.RoomID], r.people[memory.EntityID] = true, true
	r.everywhere = r.everywhere || memory.RoomID == "" || !slices.Contains(roomTables, memory.Table)
}

// ForgetRooms deletes what the common store has of rooms that are about to go.
func (e *Eraser) ForgetRooms(ctx context.Context, rooms []elizago.ID) error {
	ids := slices.Clone(rooms)
	for _, room := range rooms {
		ids = append(ids, e.noteID(room))
	}
	return deleteAll(ctx, e.db.Common(), ids)
}

// forgetCopies deletes the records of the common store that have the id of one of the rooms. The API's jobs are such, and repeat their room's words.
func (e *Eraser) forgetCopies(ctx context.Context, gone reach) error {
	return deleteAll(ctx, e.db.Common(), slices.Collect(maps.Keys(gone.rooms)))
}

func deleteAll(ctx context.Context, from elizago.MemoryStore, ids []elizago.ID) error {
	for batch := range slices.Chunk(ids, batchSize) {
		if err := from.DeleteMemories(ctx, batch...); err != nil {
			return err
		}
	}
	return nil
}

func (e *Eraser) forgetTraces(ctx context.Context, gone reach) error {
	if gone.rooms == nil {
		return nil
	}
	for room := range gone.rooms {
		participants, err := e.data.Participants(ctx, room)
		if err != nil {
			return err
		}
		for _, participant := range participants {
			gone.people[participant.EntityID] = true
		}
	}
	delete(gone.people, e.agent)
	return e.journal.ForgetTraces(ctx, store.TraceScope{
		Rooms: slices.Collect(maps.Keys(gone.rooms)), People: slices.Collect(maps.Keys(gone.people)), Everywhere: gone.everywhere, Since: gone.since,
	})
}
