package hub

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/http"
	"slices"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/store"
)

const (
	maxParticipants = 10_000
	// participantsKey is where in a channel's metadata the official client looks for its participants.
	participantsKey = "participantCentralUserIds"
)

// ErrNoChannel is the error for an id that no channel has.
var ErrNoChannel = api.NotFound("no channel has this id; GET /api/messaging/message-servers/%s/channels lists them", DefaultServer)

// ChannelView is a channel as clients see it.
type ChannelView struct {
	ID         elizago.ID       `json:"id"`
	ServerID   elizago.ID       `json:"messageServerId"`
	Name       string           `json:"name"`
	Type       elizago.RoomType `json:"type"`
	SourceType string           `json:"sourceType,omitempty"`
	SourceID   string           `json:"sourceId,omitempty"`
	Metadata   api.Object       `json:"metadata"`
	CreatedAt  api.Time         `json:"createdAt"`
	UpdatedAt  api.Time         `json:"updatedAt"`
}

// View returns a channel as clients see it.
func View(c store.Channel) ChannelView {
	metadata := api.Fields(maps.Clone(c.Metadata))
	metadata[participantsKey] = api.List(c.Participants)
	return ChannelView{c.ID, c.ServerID, c.Name, c.Type, c.SourceType, c.SourceID, metadata, api.Time(c.CreatedAt), api.Time(c.UpdatedAt)}
}

// Channel finds a channel.
func (h *Hub) Channel(ctx context.Context, id elizago.ID) (store.Channel, error) {
	channel, err := h.store.Channel(ctx, id)
	if errors.Is(err, elizago.ErrNotFound) {
		err = ErrNoChannel
	}
	return channel, err
}

// Channels lists those of a message server, oldest first.
func (h *Hub) Channels(ctx context.Context, server elizago.ID) ([]store.Channel, error) {
	if _, err := h.Server(ctx, server); err != nil {
		return nil, err
	}
	return h.store.Channels(ctx, server)
}

// EnsureChannel returns the channel that has this one's id, and creates it if there is none.
func (h *Hub) EnsureChannel(ctx context.Context, channel store.Channel) (store.Channel, error) {
	if stored, err := h.Channel(ctx, channel.ID); !errors.Is(err, ErrNoChannel) {
		return stored, err
	}
	channel.ServerID, channel.Type, channel.CreatedAt = cmp.Or(channel.ServerID, DefaultServer), cmp.Or(channel.Type, elizago.RoomGroup), time.Now()
	if _, err := h.Server(ctx, channel.ServerID); err != nil {
		return channel, err
	}
	if err := normalize(&channel); err != nil {
		return channel, err
	}
	if channel.Type.Direct() && len(channel.Participants) == 2 {
		channel.Pair = channel.Participants
	}
	if err := h.store.UpdateChannel(ctx, channel.ID, store.CreateOnly(channel)); err != nil {
		return channel, err
	}
	return h.Channel(ctx, channel.ID)
}

// EditChannel changes a channel for its clients and agents alike. It may call edit more than once.
func (h *Hub) EditChannel(ctx context.Context, id elizago.ID, edit func(*store.Channel)) (edited store.Channel, err error) {
	ctx = context.WithoutCancel(ctx)
	var left []elizago.ID
	err = h.store.UpdateChannel(ctx, id, func(channel *store.Channel, found bool) error {
		if !found {
			return ErrNoChannel
		}
		before := slices.Clone(channel.Participants)
		edit(channel)
		left = without(before, channel.Participants)
		agents, err := h.agentsAmong(ctx, without(left, channel.PastAgents))
		channel.PastAgents = append(channel.PastAgents, agents...)
		err = errors.Join(err, normalize(channel))
		edited = *channel
		return err
	})
	if err != nil {
		return edited, err
	}
	h.audience.Emit(id, "channelUpdated", channelEvent{ChannelID: id, Updates: new(View(edited))})
	if len(left) == 0 {
		return edited, nil
	}
	h.audience.Dismiss(id, left)
	return edited, h.updateCopies(ctx, edited, store.ParticipantsLeft, "")
}

// normalize makes a channel fit to be stored, or says what is over a limit.
func normalize(channel *store.Channel) error {
	channel.Participants = without(channel.Participants, nil)
	channel.Metadata, channel.UpdatedAt = maps.Clone(channel.Metadata), time.Now()
	delete(channel.Metadata, participantsKey)
	if len(channel.Participants) > maxParticipants {
		return api.Invalid("a channel has at most %d participants", maxParticipants)
	}
	return cmp.Or(api.CheckLabel("name", channel.Name), api.CheckLabel("type", string(channel.Type)), checkSource(channel.SourceType, channel.SourceID))
}

// without returns those of ids that are neither empty nor among the others, each once.
func without(ids, others []elizago.ID) (rest []elizago.ID) {
	seen := map[elizago.ID]bool{"": true}
	for _, id := range others {
		seen[id] = true
	}
	for _, id := range ids {
		if !seen[id] {
			seen[id] = true
			rest = append(rest, id)
		}
	}
	return rest
}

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
