package engine

import (
	"context"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store"
)

// runtimeStore is the store as plugins see it. It emits the events that follow from their
// changes, and has every optional ability of the store beneath it.
type runtimeStore struct {
	elizago.Store
	elizago.AtomicStore
	agent *Agent
}

func newRuntimeStore(a *Agent, data elizago.Store) elizago.Store {
	s := runtimeStore{data, a.directory.atomic, a}
	if vectors, ok := data.(elizago.VectorStore); ok {
		return struct {
			runtimeStore
			elizago.VectorStore
		}{s, vectors}
	}
	return s
}

func (s runtimeStore) after(ctx context.Context, err error, event elizago.Event) error {
	if err == nil {
		s.agent.events.announce(ctx, event)
	}
	return err
}

func (s runtimeStore) PutEntity(ctx context.Context, entity elizago.Entity) error {
	return s.after(ctx, s.Store.PutEntity(ctx, entity), elizago.Event{Type: elizago.EventEntityUpdated, Entity: entity})
}

func (s runtimeStore) UpdateEntity(ctx context.Context, id elizago.ID, change func(*elizago.Entity, bool) error) error {
	var changed elizago.Entity
	err := s.AtomicStore.UpdateEntity(ctx, id, func(entity *elizago.Entity, found bool) error {
		err := change(entity, found)
		changed = *entity
		return err
	})
	return s.after(ctx, err, elizago.Event{Type: elizago.EventEntityUpdated, Entity: changed})
}

// RoomIDs is for [elizago.Audience.RoomIDs].
func (s runtimeStore) RoomIDs(ctx context.Context, entity elizago.ID) ([]elizago.ID, error) {
	return elizago.Audience{Speaker: entity, Private: true}.RoomIDs(ctx, s.Store)
}

func (s runtimeStore) DeleteParticipant(ctx context.Context, room, entity elizago.ID) error {
	return s.after(ctx, s.Store.DeleteParticipant(ctx, room, entity),
		elizago.Event{Type: elizago.EventEntityLeft, Room: elizago.Room{ID: room}, Entity: elizago.Entity{ID: entity}})
}

func (s runtimeStore) DeleteRoom(ctx context.Context, id elizago.ID) error {
	if id != "" {
		if _, err := s.agent.admin.ClearRooms(ctx, id); err != nil {
			return err
		}
	}
	return s.after(ctx, s.Store.DeleteRoom(ctx, id), elizago.Event{Type: elizago.EventRoomLeft, Room: elizago.Room{ID: id}})
}

func (s runtimeStore) DeleteWorld(ctx context.Context, id elizago.ID) error {
	if id != "" {
		rooms, err := s.Rooms(ctx, elizago.RoomQuery{WorldID: id})
		for i := 0; i < len(rooms) && err == nil; i++ {
			_, err = s.agent.admin.ClearRooms(ctx, rooms[i].ID)
		}
		if err != nil {
			return err
		}
	}
	return s.after(ctx, s.Store.DeleteWorld(ctx, id), elizago.Event{Type: elizago.EventWorldLeft, World: elizago.World{ID: id}})
}

func (s runtimeStore) DeleteMemories(ctx context.Context, ids ...elizago.ID) error {
	var messages []elizago.Memory
	hasDocument := false
	for _, id := range ids {
		memory, err := s.Memory(ctx, id)
		if err == nil && memory.Table == elizago.TableMessages {
			messages = append(messages, memory)
		}
		hasDocument = hasDocument || memory.Table == elizago.TableDocuments
	}
	if err := s.Store.DeleteMemories(ctx, ids...); err != nil {
		return err
	}
	for _, message := range messages {
		s.agent.events.announce(ctx, elizago.Event{Type: elizago.EventMessageDeleted, Message: message})
	}
	err := s.agent.admin.AfterDeleting(ctx, messages...)
	if err == nil && hasDocument { // Any prompt may have quoted it, and its record is younger than its passages.
		err = s.agent.journal.ForgetTraces(context.WithoutCancel(ctx), store.TraceScope{Everywhere: true})
	}
	return err
}

// Memories ends the conversation, for an approved turn, at the message that it answers.
// An action that reads its details from there is not steered by what was said since.
func (s runtimeStore) Memories(ctx context.Context, query elizago.MemoryQuery) ([]elizago.Memory, error) {
	switch query.Table {
	case "", elizago.TableMessages, elizago.TableResults, elizago.TableSummaries, elizago.TableFiles:
		query.Before = s.agent.scopeOf(ctx).run.historyBefore(query.Before)
	}
	return s.Store.Memories(ctx, query)
}

func (s runtimeStore) PutMemories(ctx context.Context, memories ...elizago.Memory) error {
	defer s.agent.leader.memoriesStored()
	return s.Store.PutMemories(ctx, memories...)
}

func (s runtimeStore) PutTask(ctx context.Context, task elizago.Task) error {
	task.LastError = s.agent.Redact(task.LastError)
	return s.afterTask(ctx, s.Store.PutTask(ctx, task), task.ID)
}

func (s runtimeStore) UpdateTask(ctx context.Context, id elizago.ID, change func(*elizago.Task, bool) error) error {
	return s.afterTask(ctx, s.AtomicStore.UpdateTask(ctx, id, func(task *elizago.Task, found bool) error {
		err := change(task, found)
		task.LastError = s.agent.Redact(task.LastError)
		return err
	}), id)
}

func (s runtimeStore) DeleteTask(ctx context.Context, id elizago.ID) error {
	return s.afterTask(ctx, s.Store.DeleteTask(ctx, id), id)
}

func (s runtimeStore) afterTask(ctx context.Context, err error, id elizago.ID) error {
	if err == nil {
		s.agent.leader.taskChanged(id)
	}
	return s.after(ctx, err, elizago.Event{Type: elizago.EventTaskChanged, Name: string(id)})
}
