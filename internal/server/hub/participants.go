package hub

import (
	"context"
	"net/http"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/store"
)

// maxReaders is how many participants of a direct channel an agent learns of before they speak.
const maxReaders = 16

// ErrOwnID refuses a conversation of an agent with itself.
var ErrOwnID = api.Invalid("userId is the agent's own id; give the user one of their own")

// AddParticipants makes participants of those who are none yet.
func (h *Hub) AddParticipants(ctx context.Context, channel store.Channel, ids ...elizago.ID) (store.Channel, error) {
	if len(without(ids, channel.Participants)) == 0 {
		return channel, nil
	}
	return h.EditChannel(ctx, channel.ID, func(c *store.Channel) { c.Participants = append(c.Participants, ids...) })
}

// RemoveParticipant takes a participant out of a channel.
func (h *Hub) RemoveParticipant(ctx context.Context, channel, participant elizago.ID) error {
	_, err := h.EditChannel(ctx, channel, func(c *store.Channel) { c.Participants = without(c.Participants, []elizago.ID{participant}) })
	return err
}

// Join gives an agent its room for a channel, with an entity in it.
func Join(ctx context.Context, agent *engine.Agent, channel store.Channel, entity elizago.Entity) error {
	if hasOtherRoom(ctx, agent.Store(), channel.ID) {
		return api.Errorf(http.StatusConflict, "ROOM_TAKEN", "%s has a room with this id that is not a channel; use another id", agent.Character().Name)
	}
	// What is set for one person's conversation must not hold for everybody's.
	world := elizago.World{ID: channel.ID}
	if !channel.Type.Direct() {
		world = elizago.World{ID: elizago.ScopedID(agent.AgentID(), string(channel.ServerID)), ServerID: string(channel.ServerID)}
	}
	room := elizago.Room{ID: channel.ID, Name: channel.Name, Type: channel.Type, Source: api.Source, ChannelID: string(channel.ID)}
	err := agent.Connect(ctx, elizago.Connection{Entity: entity, Room: room, World: world})
	if err != nil || len(readers(channel)) == 0 {
		return err
	}
	known, err := participantIDs(ctx, agent.Store(), channel.ID)
	for _, id := range without(readers(channel), known) {
		if err == nil {
			err = agent.Connect(ctx, elizago.Connection{Entity: elizago.Entity{ID: id}, Room: room, World: world})
		}
	}
	return err
}

// readers lists the participants that an agent must know of even if they never speak. One that takes
// itself to be alone with somebody uses what they have said elsewhere, and any three prevent that.
func readers(channel store.Channel) []elizago.ID {
	if !channel.Type.Direct() || len(channel.Participants) <= 2 {
		return nil
	}
	return channel.Participants[:min(len(channel.Participants), maxReaders)]
}

func participantIDs(ctx context.Context, data elizago.Store, room elizago.ID) ([]elizago.ID, error) {
	participants, err := data.Participants(ctx, room)
	return api.Map(participants, func(p elizago.Participant) elizago.ID { return p.EntityID }), err
}

// recipients lists the running agents that get what an author says in a channel.
func (h *Hub) recipients(ctx context.Context, channel store.Channel, author elizago.ID) ([]*engine.Agent, error) {
	var agents []*engine.Agent
	for _, id := range channel.Participants {
		if agent, ok := h.host.Fleet.Agent(id); ok && id != author {
			agents = append(agents, agent)
		}
	}
	if len(agents) == 0 {
		return nil, nil
	}
	server, err := h.Server(ctx, channel.ServerID)
	return slices.DeleteFunc(agents, func(agent *engine.Agent) bool {
		member, listed := server.Agents[agent.AgentID()]
		return listed && !member && agent.AgentID() != channel.SessionAgent
	}), err
}
