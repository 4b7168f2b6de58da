package hub

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/cluster"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/store"
)

// An agent's copy of a channel follows each change at once, whether or not the agent runs. Only
// a running agent can open a store that its plugin brings, or emit events. So for one that
// does not run here the change is also queued: for a node that runs it, or else for its next start.

const changeQueued cluster.Topic[store.ChannelChange] = "channel change"

// everyone lists those who may have a copy of a channel, if they are agents.
func everyone(channel store.Channel) []elizago.ID {
	return without(slices.Concat(channel.Participants, channel.PastAgents), nil)
}

// agentsAmong returns those of the ids that are agents', running or not.
func (h *Hub) agentsAmong(ctx context.Context, ids []elizago.ID) ([]elizago.ID, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	agents, err := h.host.Data.Agents(ctx)
	known := api.Map(agents, func(agent store.Agent) elizago.ID { return agent.ID })
	return without(ids, without(ids, known)), err
}

// runningHolders lists the agents that run here and may have a copy of a channel.
func (h *Hub) runningHolders(ctx context.Context, channel store.Channel) (agents []*engine.Agent) {
	for _, id := range everyone(channel) {
		if agent, ok := h.host.Fleet.Agent(id); ok && !hasOtherRoom(ctx, agent.Store(), channel.ID) {
			agents = append(agents, agent)
		}
	}
	return agents
}

// hasOtherRoom reports whether a channel's id is that of a room which has nothing to do with it.
func hasOtherRoom(ctx context.Context, data elizago.Store, channel elizago.ID) bool {
	room, err := data.Room(ctx, channel)
	return err == nil && room.Source != api.Source
}

// updateCopies brings a change to every agent that is in a channel, or has been.
func (h *Hub) updateCopies(ctx context.Context, channel store.Channel, kind store.ChangeKind, message elizago.ID) error {
	agents, err := h.agentsAmong(ctx, everyone(channel))
	for _, id := range agents {
		change := store.ChannelChange{Kind: kind, Agent: id, Channel: channel.ID, Message: message}
		if agent, ok := h.host.Fleet.Agent(id); ok {
			err = errors.Join(err, h.updateRunning(ctx, agent, change))
		} else {
			err = errors.Join(err, h.updateAbsent(ctx, change))
		}
	}
	return err
}

func (h *Hub) updateRunning(ctx context.Context, agent *engine.Agent, change store.ChannelChange) error {
	if hasOtherRoom(ctx, agent.Store(), change.Channel) {
		return nil
	}
	if change.Kind == store.MessageEdited {
		// A turn that is open may yet store the message as it was.
		for _, run := range openRuns([]*engine.Agent{agent}, change.Channel, withID(change.Message)) {
			go func() {
				_, _ = run.Wait(ctx)
				if err := h.apply(ctx, agent.Admin(), change); err != nil {
					agent.Logger().Warn("the agent's copy of a message could not be edited", "message", change.Message, "error", err)
				}
			}()
		}
	}
	if err := h.apply(ctx, agent.Admin(), change); err != nil || change.Kind != store.ChannelCleared {
		return err
	}
	if err := agent.Emit(ctx, elizago.Event{Type: elizago.EventChannelCleared, Room: elizago.Room{ID: change.Channel}}); err != nil {
		agent.Logger().Warn("a plugin failed when a channel was cleared", "error", err)
	}
	return nil
}

func (h *Hub) updateAbsent(ctx context.Context, change store.ChannelChange) error {
	admin, err := h.host.Data.Admin(ctx, change.Agent)
	if err != nil || hasOtherRoom(ctx, admin.Store(), change.Channel) {
		return err
	}
	if err := h.store.QueueChange(ctx, change); err != nil {
		return err
	}
	changeQueued.BroadcastAndWait(ctx, h.host.Data.Cluster(), change)
	if deletesMessages(change) {
		if err := admin.CancelOpenRuns(ctx, change.Channel, change.Message); err != nil {
			return err
		}
	}
	if agent, started := h.host.Fleet.Agent(change.Agent); started {
		return h.followQueue(ctx, agent)
	}
	return h.apply(ctx, admin, change)
}

func deletesMessages(change store.ChannelChange) bool {
	return change.Kind == store.MessageDeleted || change.Kind == store.ChannelCleared || change.Kind == store.ChannelDeleted
}

func (h *Hub) followOtherNode(change store.ChannelChange) {
	agent, ok := h.host.Fleet.Agent(change.Agent)
	if !ok {
		return
	}
	var runs []elizago.Run
	if deletesMessages(change) {
		runs = openRuns([]*engine.Agent{agent}, change.Channel, withID(change.Message))
	}
	if err := errors.Join(endTurns(context.Background(), runs), h.followQueue(context.Background(), agent)); err != nil {
		agent.Logger().Warn("a change to a channel is left for the agent's next start", "channel", change.Channel, "error", err)
	}
}

// followAtStart comes before the agent's first turn. If it overruns the event's deadline, it goes on beside them.
func (h *Hub) followAtStart(ctx context.Context, rt elizago.Runtime, _ elizago.Event) error {
	return h.followQueue(context.WithoutCancel(ctx), rt.(*engine.Agent))
}

// followQueue applies the changes that were queued for an agent. One that fails stays queued.
func (h *Hub) followQueue(ctx context.Context, agent *engine.Agent) error {
	if changes, err := h.store.QueuedChanges(ctx, agent.AgentID()); len(changes) == 0 {
		return err
	}
	unlock, err := h.host.Data.Cluster().Lock(ctx, "channel changes "+string(agent.AgentID()))
	if err != nil {
		return err
	}
	defer unlock()
	changes, err := h.store.QueuedChanges(ctx, agent.AgentID())
	for _, change := range changes {
		if err := h.updateRunning(ctx, agent, change); err != nil {
			return err
		}
		if err := h.store.DequeueChange(ctx, change); err != nil {
			return err
		}
	}
	return err
}

// apply makes one copy follow a change. Doing so twice does no harm.
func (h *Hub) apply(ctx context.Context, admin *engine.Admin, change store.ChannelChange) error {
	unlock, err := h.copying.Lock(ctx, string(change.Channel))
	if err != nil {
		return err
	}
	defer unlock()
	switch change.Kind {
	case store.MessageEdited:
		err = h.copyEdit(ctx, admin, change.Message)
	case store.MessageDeleted:
		err = admin.Forget(ctx, change.Message)
	case store.ChannelCleared:
		_, err = admin.ClearRooms(ctx, change.Channel)
	case store.ChannelDeleted:
		_, err = admin.ClearRooms(ctx, change.Channel)
		if err == nil {
			err = admin.Store().DeleteRoom(ctx, change.Channel)
		}
	case store.ParticipantsLeft:
		err = h.copyParticipants(ctx, admin.Store(), change)
	case store.SessionUpgraded:
		var channel store.Channel
		channel, err = h.store.Channel(ctx, change.Channel)
		if err == nil {
			err = store.CopyMessages(ctx, admin.Store(), h.store, channel)
		}
	}
	if errors.Is(err, elizago.ErrNotFound) { // The agent never had it, or it has been deleted since.
		return nil
	}
	return err
}

func (h *Hub) copyEdit(ctx context.Context, admin *engine.Admin, id elizago.ID) error {
	own, err := admin.Store().Memory(ctx, id)
	if err != nil {
		return err
	}
	edited, err := h.store.Message(ctx, id)
	if err != nil || own.RoomID != edited.RoomID {
		return err
	}
	before := own
	own.Content.Text, own.Content.Extra, own.Metadata = edited.Content.Text, edited.Content.Extra, api.Fields(own.Metadata)
	maps.Copy(own.Metadata, edited.Metadata)
	return admin.Edit(ctx, before, own)
}

// copyParticipants adds before it removes, so that the agent never takes itself to be alone with somebody.
func (h *Hub) copyParticipants(ctx context.Context, data elizago.Store, change store.ChannelChange) error {
	channel, err := h.store.Channel(ctx, change.Channel)
	if err != nil {
		return err
	}
	known, err := participantIDs(ctx, data, channel.ID)
	if err != nil || len(known) == 0 {
		return err
	}
	for _, id := range without(readers(channel), known) {
		if err := data.PutParticipant(ctx, elizago.Participant{RoomID: channel.ID, EntityID: id}); err != nil {
			return err
		}
	}
	for _, id := range without(known, channel.Participants) {
		if err := data.DeleteParticipant(ctx, channel.ID, id); err != nil {
			return err
		}
	}
	return nil
}
