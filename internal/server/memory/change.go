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
	agentPath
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

func (k *keeper) updateMemory(ctx context.Context, in memoryChange) (changed changedMemory, err error) {
	agent, err := k.Agent(in.AgentID)
	if err = cmp.Or(err, api.CheckMetadata(in.Body.Metadata)); err != nil {
		return changed, err
	}
	done, err := k.editing(ctx, agent)
	if err != nil {
		return changed, err
	}
	defer done()
	memory, err := agent.Store().Memory(ctx, in.MemoryID)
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
	if err := agent.Store().PutMemories(ctx, memory); err != nil {
		return changed, err
	}
	view, err := viewMemory(agent, memory)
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

func (k *keeper) deleteMemory(ctx context.Context, in memoryPath) (deletion, error) {
	agent, err := k.Agent(in.AgentID)
	if err != nil {
		return deletion{}, err
	}
	done, err := k.editing(ctx, agent)
	if err != nil {
		return deletion{}, err
	}
	defer done()
	return deleted(1), api.OrNotFound(agent.Admin().Forget(ctx, in.MemoryID), noMemory)
}

func (k *keeper) clearMemories(ctx context.Context, in agentPath) (deletion, error) {
	agent, err := k.Agent(in.AgentID)
	if err != nil {
		return deletion{}, err
	}
	count, err := agent.Admin().ClearMemories(ctx)
	return deleted(count), err
}

func (k *keeper) clearRoom(ctx context.Context, in roomPath) error {
	agent, err := k.Agent(in.AgentID)
	if err != nil {
		return err
	}
	room, err := roomOf(ctx, agent, in.RoomID)
	if err == nil {
		_, err = agent.Admin().ClearRooms(ctx, room)
	}
	return err
}
