// Package memory serves what agents keep: their memories, rooms, worlds and tasks.
package memory

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/server/api"
)

// maxPage is the most items in a list, and how many there are unless a route says otherwise.
const maxPage = 1000

type routes struct{ *api.Host }

// Routes returns the group.
func Routes(host *api.Host) api.Group {
	r := routes{host}
	aliased := []api.Route{
		api.Data("GET /api/memory/{agentId}/memories", "List the memories of one table, newest first", listMemories),
		api.Data("GET /api/memory/{agentId}/rooms/{roomId}/memories", "List a room's or a channel's memories, newest first", listRoomMemories),
		api.Data("PATCH /api/memory/{agentId}/memories/{memoryId}", "Change a memory", r.updateMemory),
		api.Data("DELETE /api/memory/{agentId}/memories/{memoryId}", "Delete a memory, and the traces that may quote it", r.deleteMemory),
		api.Data("DELETE /api/memory/{agentId}/memories", "Delete all of an agent's memories and traces", clearMemories),
		api.Empty("DELETE /api/memory/{agentId}/memories/all/{roomId}", "Delete a room's memories, and the traces that may quote them", clearRoom),
		api.Data("GET /api/memory/{agentId}/rooms", "List an agent's rooms, oldest first", listRooms),
		api.Data("GET /api/memory/{agentId}/rooms/{roomId}", "Get a room", getRoom),
		api.Data("POST /api/memory/{agentId}/rooms", "Create a room that the agent follows", createRoom).Answering(http.StatusCreated),
	}
	for i, route := range aliased {
		aliased[i] = route.Also(strings.Replace(route.Pattern, "/api/memory/", "/api/agents/", 1))
	}
	return api.Group{Name: "memory", Routes: append(aliased,
		api.Data("POST /api/memory/groups/{serverId}", "Give agents a world, and a room in it", r.createGroup).Answering(http.StatusCreated).First(),
		api.Empty("DELETE /api/memory/groups/{worldId}", "Delete a world, with its rooms and their memories, for all agents", r.deleteWorld).First(),
		api.Data("DELETE /api/memory/groups/{worldId}/memories", "Delete the memories of a world's rooms, for all agents", r.clearWorld).First(),
		api.Data("GET /api/agents/worlds", "List the worlds of all running agents", r.listWorlds),
		api.Data("POST /api/agents/{agentId}/worlds", "Create a world, or join another agent's", r.createWorld).Answering(http.StatusCreated),
		api.Data("PATCH /api/agents/{agentId}/worlds/{worldId}", "Change a world's name, metadata or settings", updateWorld),
	)}
}

// TaskRoutes returns the group of an agent's stored work.
func TaskRoutes() api.Group {
	return api.Group{Name: "tasks", Routes: []api.Route{
		api.Data("GET /api/agents/{agentId}/tasks", "List an agent's tasks, oldest first", listTasks),
		api.Empty("DELETE /api/agents/{agentId}/tasks/{taskId}", "Delete a task; a run that is under way goes on", deleteTask),
	}}
}

type roomPath struct {
	api.AgentPath
	RoomID elizago.ID `path:"roomId"`
}

// roomOf returns the id of the room that a client means. A channel of this API
// is its own room, whereas ElizaOS gave each agent a room of its own for it.
func roomOf(ctx context.Context, agent *engine.Agent, id elizago.ID) (elizago.ID, error) {
	for _, candidate := range []elizago.ID{id, elizago.ScopedID(agent.AgentID(), string(id))} {
		if _, err := agent.Store().Room(ctx, candidate); !errors.Is(err, elizago.ErrNotFound) {
			return candidate, err
		}
	}
	return id, nil // Memories may name a room that has no record.
}

// editing makes the read, change and write of an agent's memory one step.
func (r routes) editing(ctx context.Context, agent *engine.Agent) (done func(), err error) {
	return r.Data.Cluster().Lock(ctx, "records "+string(agent.AgentID()))
}
