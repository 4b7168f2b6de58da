package memory

import (
	"cmp"
	"context"
	"fmt"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/server/api"
)

const noMemory = "the agent has no memory with this id"

type memoryPath struct {
	api.AgentPath
	MemoryID elizago.ID `path:"memoryId"`
}

// memoryChange replaces the fields that it has, each whole.
type memoryChange struct {
	memoryPath
	Body struct {
		Content  *elizago.Content `json:"content,omitempty"`
		Metadata api.Object       `json:"metadata,omitempty"`
		EntityID elizago.ID       `json:"entityId,omitempty"`
		RoomID   elizago.ID       `json:"roomId,omitempty"`
		WorldID  elizago.ID       `json:"worldId,omitempty"`
	}
}

type changedMemory struct {
	memoryView
	Message string `json:"message"`
}

func (r routes) updateMemory(ctx context.Context, in memoryChange) (changed changedMemory, err error) {
	if err := api.CheckMetadata(in.Body.Metadata); err != nil {
		return changed, err
	}
	done, err := r.editing(ctx, in.Agent)
	if err != nil {
		return changed, err
	}
	defer done()
	memory, err := in.Agent.Store().Memory(ctx, in.MemoryID)
	if err != nil {
		return changed, api.OrNotFound(err, noMemory)
	}
	change := in.Body
	if change.Content != nil {
		memory.Content = *change.Content
	}
	if change.Metadata != nil {
		memory.Metadata = change.Metadata
	}
	memory.EntityID, memory.RoomID, memory.WorldID = cmp.Or(change.EntityID, memory.EntityID), cmp.Or(change.RoomID, memory.RoomID), cmp.Or(change.WorldID, memory.WorldID)
	if err := in.Agent.Store().PutMemories(ctx, memory); err != nil {
		return changed, err
	}
	view, err := viewMemory(in.Agent, memory)
	return changedMemory{view, "The memory was changed"}, err
}

type deletion struct {
	// Success is for the official client, which returns only the data.
	Success bool   `json:"success"`
	Deleted int    `json:"deleted"`
	Message string `json:"message"`
}

func deleted(count int) deletion {
	return deletion{true, count, fmt.Sprintf("Memories deleted: %d", count)}
}

func (r routes) deleteMemory(ctx context.Context, in memoryPath) (deletion, error) {
	done, err := r.editing(ctx, in.Agent)
	if err != nil {
		return deletion{}, err
	}
	defer done()
	return deleted(1), api.OrNotFound(in.Agent.Admin().Forget(ctx, in.MemoryID), noMemory)
}

func clearMemories(ctx context.Context, in api.AgentPath) (deletion, error) {
	count, err := in.Agent.Admin().ClearMemories(ctx)
	return deleted(count), err
}

func clearRoom(ctx context.Context, in roomPath) error {
	room, err := roomOf(ctx, in.Agent, in.RoomID)
	if err == nil {
		_, err = in.Agent.Admin().ClearRooms(ctx, room)
	}
	return err
}
