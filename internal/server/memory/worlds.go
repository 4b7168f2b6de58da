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

const (
	noWorld = "no running agent has a world with this id; GET /api/agents/worlds lists them"
	// maxWorldBytes bounds a world's metadata, which has a role for each of its officers.
	maxWorldBytes = 1 << 20
)

type worldView struct {
	ID              elizago.ID `json:"id"`
	Name            string     `json:"name"`
	AgentID         elizago.ID `json:"agentId"`
	MessageServerID string     `json:"messageServerId,omitempty"`
	Metadata        api.Object `json:"metadata"`
}

func viewWorld(agent *engine.Agent, world elizago.World) worldView {
	return worldView{world.ID, world.Name, agent.AgentID(), world.ServerID, masked(agent, world.Metadata)}
}

type worldQuery struct {
	api.Page
	AgentID elizago.ID `query:"agentId"`
}

// worldList has a world once for each agent that is in it, as each keeps its own settings.
type worldList struct {
	Worlds []worldView `json:"worlds"`
	api.Extent
}

func (r routes) listWorlds(ctx context.Context, in worldQuery) (worldList, error) {
	agents, err := r.Agents(in.AgentID)
	if err != nil {
		return worldList{}, err
	}
	type membership struct {
		agent *engine.Agent
		world elizago.World
	}
	var all []membership
	for _, agent := range agents {
		worlds, err := agent.Store().Worlds(ctx)
		if err != nil {
			return worldList{}, err
		}
		for _, world := range worlds {
			all = append(all, membership{agent, world})
		}
	}
	page, extent := api.Cut(all, in.Page, maxPage, maxPage)
	views := api.Map(page, func(m membership) worldView { return viewWorld(m.agent, m.world) })
	return worldList{views, extent}, nil
}

type newWorld struct {
	api.AgentPath
	Body struct {
		// Name may be left out to join the world that has WorldID.
		Name            string     `json:"name,omitempty"`
		WorldID         elizago.ID `json:"worldId,omitempty"`
		MessageServerID elizago.ID `json:"messageServerId,omitempty"`
		Metadata        api.Object `json:"metadata,omitempty"`
	}
}

// worldReply has the keys of ElizaOS's server, and those that its client expects.
type worldReply struct {
	World    worldView  `json:"world"`
	Success  bool       `json:"success"`
	WorldID  elizago.ID `json:"worldId"`
	Settings api.Object `json:"settings"`
}

func (r routes) createWorld(ctx context.Context, in newWorld) (worldReply, error) {
	body := in.Body
	if body.Name == "" && body.WorldID == "" {
		return worldReply{}, api.Invalid("give a name for a new world, or the worldId of one to join")
	}
	id := cmp.Or(body.WorldID, elizago.NewID())
	shared, err := r.findWorld(ctx, id)
	if err != nil && (body.Name == "" || !errors.Is(err, elizago.ErrNotFound)) {
		return worldReply{}, api.OrNotFound(err, noWorld)
	}
	return saveWorld(ctx, in.Agent, id, worldChange{Name: body.Name, Metadata: body.Metadata}, func(world *elizago.World, found bool) error {
		if !found {
			*world = shared
		}
		world.ID, world.ServerID = id, cmp.Or(string(body.MessageServerID), world.ServerID)
		return nil
	})
}

// findWorld returns any agent's world without its metadata, which is that agent's own.
func (r routes) findWorld(ctx context.Context, id elizago.ID) (elizago.World, error) {
	for _, agent := range r.Fleet.Running() {
		if world, err := agent.Store().World(ctx, id); !errors.Is(err, elizago.ErrNotFound) {
			world.Metadata = nil
			return world, err
		}
	}
	return elizago.World{}, elizago.ErrNotFound
}

type worldChange struct {
	Name string `json:"name,omitempty"`
	// Metadata replaces the keys that it has.
	Metadata api.Object `json:"metadata,omitempty"`
	// Settings does that inside metadata.settings. For a declared setting it may have just the value.
	Settings api.Object `json:"settings,omitempty"`
}

type worldUpdate struct {
	api.AgentPath
	worldPath
	Body worldChange
}

func updateWorld(ctx context.Context, in worldUpdate) (worldReply, error) {
	return saveWorld(ctx, in.Agent, in.WorldID, in.Body, func(_ *elizago.World, found bool) error {
		if !found {
			return api.NotFound("the agent has no world with this id")
		}
		return nil
	})
}

// saveWorld applies prepare and then the change, in one atomic update. So it loses no role that the agent sets meanwhile.
func saveWorld(ctx context.Context, agent *engine.Agent, id elizago.ID, change worldChange, prepare func(*elizago.World, bool) error) (worldReply, error) {
	var view worldView
	err := agent.Store().(elizago.AtomicStore).UpdateWorld(ctx, id, func(world *elizago.World, found bool) error {
		if err := cmp.Or(prepare(world, found), api.CheckLabel("name", change.Name)); err != nil {
			return err
		}
		world.Name, world.Metadata = cmp.Or(change.Name, world.Name), changeMetadata(agent, world.Metadata, change)
		if doc, err := jsonx.Marshal(world.Metadata); err != nil || len(doc) > maxWorldBytes {
			return api.Invalid("a world's metadata is limited to %d bytes", maxWorldBytes)
		}
		view = viewWorld(agent, *world)
		return nil
	})
	return worldReply{view, true, id, api.Fields(settingsOf(view.Metadata))}, err
}

type newGroup struct {
	ServerID elizago.ID `path:"serverId"`
	Body     struct {
		Name        string       `json:"name,omitempty"`
		Description string       `json:"description,omitempty"`
		AgentIDs    []elizago.ID `json:"agentIds,omitempty"`
		WorldID     elizago.ID   `json:"worldId,omitempty"`
		Source      string       `json:"source,omitempty"`
		Metadata    api.Metadata `json:"metadata,omitempty"`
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
	err = cmp.Or(err, api.CheckLabel("name", body.Name), api.CheckMetadata(world.Metadata))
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
	count, err := r.emptyWorld(ctx, in.WorldID, func(*engine.Admin) error { return nil })
	return deleted(count), err
}

func (r routes) deleteWorld(ctx context.Context, in worldPath) error {
	if _, err := r.Data.Agent(ctx, in.WorldID); err == nil {
		return api.Invalid("an agent's own world lasts as long as the agent; delete its memories instead")
	}
	_, err := r.emptyWorld(ctx, in.WorldID, func(agent *engine.Admin) error { return agent.Store().DeleteWorld(ctx, in.WorldID) })
	return err
}

func (r routes) admin(ctx context.Context, id elizago.ID) (*engine.Admin, error) {
	if agent, running := r.Fleet.Agent(id); running {
		return agent.Admin(), nil
	}
	return r.Data.Admin(ctx, id)
}

// emptyWorld clears the rooms of a world for each agent that knows it, running or not, and then calls after.
func (r routes) emptyWorld(ctx context.Context, world elizago.ID, after func(*engine.Admin) error) (total int, err error) {
	stored, err := r.Data.Agents(ctx)
	if err != nil {
		return 0, err
	}
	known := false
	for _, record := range stored {
		agent, err := r.admin(ctx, record.ID)
		if err != nil {
			return total, err
		}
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
		count, err := agent.ClearRooms(ctx, ids...)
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
