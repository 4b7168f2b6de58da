package engine

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store"
)

// A trace holds prompts, and prompts quote memories. So when the operator deletes
// memories, the traces and the requests for approval that may quote them go too. The traces go
// last, since a turn that begins meanwhile can still read what is left.

// Forget deletes one memory, and the traces that may quote it.
func (a *Admin) Forget(ctx context.Context, id elizago.ID) error {
	ctx = context.WithoutCancel(ctx)
	memory, err := a.data.Memory(ctx, id)
	if err == nil {
		err = a.Store().DeleteMemories(ctx, id)
	}
	if err != nil {
		return err
	}
	var gone reach
	gone.add(memory)
	return errors.Join(a.journal.DeleteApprovals(ctx, store.ApprovalQuery{MessageID: id}), a.forgetTraces(ctx, gone))
}

// ClearMemories deletes those of every table, and all traces. It returns how many there were.
func (a *Admin) ClearMemories(ctx context.Context) (int, error) {
	ctx = context.WithoutCancel(ctx)
	deleted, err := a.clear(ctx, elizago.MemoryQuery{}, &reach{})
	return deleted, errors.Join(err, a.journal.ForgetTraces(ctx, store.TraceScope{Everywhere: true}))
}

// ClearRooms deletes the rooms' memories in every table, their traces, and the
// other traces that may quote them. It returns how many memories there were.
func (a *Admin) ClearRooms(ctx context.Context, rooms ...elizago.ID) (deleted int, err error) {
	if slices.Contains(rooms, "") {
		return 0, errors.New("clearing a room needs its id")
	}
	ctx = context.WithoutCancel(ctx)
	var gone reach
	for i := 0; i < len(rooms) && err == nil; i++ {
		var count int
		count, err = a.clear(ctx, elizago.MemoryQuery{RoomID: rooms[i]}, &gone)
		deleted += count
	}
	return deleted, errors.Join(err, a.journal.ForgetTraces(ctx, store.TraceScope{Rooms: rooms}), a.forgetTraces(ctx, gone))
}

// clear deletes what a query matches in any table. It emits no events.
func (a *Admin) clear(ctx context.Context, query elizago.MemoryQuery, gone *reach) (deleted int, err error) {
	if err := a.journal.DeleteApprovals(ctx, store.ApprovalQuery{RoomID: query.RoomID}); err != nil {
		return 0, err
	}
	// A plugin's store cannot be asked for its tables.
	tables := []elizago.Table{elizago.TableDocuments, elizago.TableFacts, elizago.TableKnowledge, elizago.TableMessages}
	if inspector, ok := a.data.(store.Inspector); ok {
		tables, err = inspector.Tables(ctx)
		if err != nil {
			return 0, err
		}
	}
	for _, query.Table = range tables {
		count, err := elizago.DeleteMatching(ctx, a.data, query, gone.add)
		deleted += count
		if err != nil {
			return deleted, err
		}
	}
	return deleted, nil
}

// reach is where some memories may have been shown to a model. Messages and facts
// are shown in their room and to its people, and anything else may be shown anywhere.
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
	r.everywhere = r.everywhere || memory.RoomID == "" || memory.Table != elizago.TableMessages && memory.Table != elizago.TableFacts
}

func (a *Admin) forgetTraces(ctx context.Context, gone reach) error {
	if gone.rooms == nil {
		return nil
	}
	for room := range gone.rooms {
		participants, err := a.data.Participants(ctx, room)
		if err != nil {
			return err
		}
		for _, participant := range participants {
			gone.people[participant.EntityID] = true
		}
	}
	delete(gone.people, a.id)
	return a.journal.ForgetTraces(ctx, store.TraceScope{
		Rooms: slices.Collect(maps.Keys(gone.rooms)), People: slices.Collect(maps.Keys(gone.people)), Everywhere: gone.everywhere, Since: gone.since,
	})
}
