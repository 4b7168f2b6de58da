package memory

import (
	"cmp"
	"context"
	"errors"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/server/api"
)

type newGroup struct {
	ServerID elizago.ID `path:"serverId"`
	Body     struct {
		Name        string       `json:"name,omitempty"`
		Description string       `json:"description,omitempty"`
		AgentIDs    []elizago.ID `json:"agentIds,omitempty"`
		WorldID     elizago.ID   `json:"worldId,omitempty"`
		Source      string       `json:"source,omitempty"`
		Metadata    api.Object   `json:"metadata,omitempty"`
	}
}

// createdGroup is what the official client expects, which names no agents. For a
// request that does, ElizaOS sends only the list of rooms.
type createdGroup struct {
	WorldID elizago.ID `json:"worldId"`
	Rooms   []roomView `json:"rooms"`

	onlyRooms bool
}

func (g createdGroup) MarshalJSON() ([]byte, error) {
	if g.onlyRooms {
		return jsonx.Marshal(g.Rooms)
	}
	type fields createdGroup
	return jsonx.Marshal(fields(g))
}

func (r routes) createGroup(ctx context.Context, in newGroup) (createdGroup, error) {
	body := in.Body
	world := elizago.World{ID: cmp.Or(body.WorldID, in.ServerID), Name: cmp.Or(body.Name, "Group"), ServerID: string(in.ServerID)}
	if body.Description != "" {
		world.Metadata = api.Object{"description": body.Description}
	}
	agents, err := r.agents(body.AgentIDs)
	err = cmp.Or(err, api.CheckLabel("name", body.Name), api.CheckMetadata(body.Metadata), api.CheckMetadata(world.Metadata))
	group := createdGroup{world.ID, make([]roomView, len(agents)), len(body.AgentIDs) > 0}
	for i := 0; i < len(agents) && err == nil; i++ {
		id := elizago.ScopedID(agents[i].AgentID(), string(in.ServerID))
		if id == agents[i].AgentID() {
			return group, api.Invalid("the id in the path must be a message server's, not an agent's")
		}
		group.Rooms[i], err = follow(ctx, agents[i], world, elizago.Room{
			ID: id, Name: world.Name, Type: elizago.RoomAPI, Source: cmp.Or(body.Source, clientSource), ChannelID: string(id), Metadata: body.Metadata,
		})
	}
	return group, err
}

// agents returns all that are running if ids is empty.
func (r routes) agents(ids []elizago.ID) (agents []*engine.Agent, err error) {
	if len(ids) == 0 {
		agents = r.Fleet.Running()
		if len(agents) == 0 {
			err = api.NotFound("no agent is running; start one first")
		}
		return agents, err
	}
	agents = make([]*engine.Agent, len(ids))
	for i := 0; i < len(ids) && err == nil; i++ {
		agents[i], err = r.Agent(ids[i])
	}
	return agents, err
}

type worldPath struct {
	WorldID elizago.ID `path:"worldId"`
}

func (r routes) clearWorld(ctx context.Context, in worldPath) (deletion, error) {
	count, err := r.emptyWorld(ctx, in.WorldID, func(*engine.Agent) error { return nil })
	return deleted(count), err
}

func (r routes) deleteWorld(ctx context.Context, in worldPath) error {
	if _, isAgent := r.Fleet.Agent(in.WorldID); isAgent {
		return api.Invalid("an agent's own world lasts as long as the agent; delete its memories instead")
	}
	_, err := r.emptyWorld(ctx, in.WorldID, func(agent *engine.Agent) error { return agent.Store().DeleteWorld(ctx, in.WorldID) })
	return err
}

// emptyWorld clears the rooms of a world for each agent that knows it, and then calls after.
func (r routes) emptyWorld(ctx context.Context, world elizago.ID, after func(*engine.Agent) error) (total int, err error) {
	known := false
	for _, agent := range r.Fleet.Running() {
		rooms, err := agent.Store().Rooms(ctx, elizago.RoomQuery{WorldID: world})
		if err == nil && len(rooms) == 0 {
			_, err = agent.Store().World(ctx, world)
		}
		if errors.Is(err, elizago.ErrNotFound) {
			continue
		} else if err != nil {
			return total, err
		}
		ids := api.Map(rooms, func(room elizago.Room) elizago.ID { return room.ID })
		count, err := agent.Admin().ClearRooms(ctx, ids...)
		if err == nil {
			err = after(agent)
		}
		if err != nil {
			return total, err
		}
		known, total = true, total+count
	}
	if !known {
		return 0, api.NotFound(noWorld)
	}
	return total, nil
}
