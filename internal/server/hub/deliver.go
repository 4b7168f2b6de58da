package hub

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/store"
)

// ShareWrite puts an agent's reply in its channel, in the commit in which the agent stores it.
// A session reads as its agent remembers it, so there a message takes its new date and its attachments' text too.
func (h *Hub) ShareWrite(ctx context.Context, own engine.MessageWrite, put func(context.Context) error) error {
	if own.Room.Source != api.Source || !own.Outgoing && !own.Redated && !own.Described {
		return put(ctx)
	}
	channel, err := h.Channel(ctx, own.Room.ID)
	write := &store.ChannelWrite{Message: own.Message, DateOnly: true}
	switch {
	case err != nil && !errors.Is(err, ErrNoChannel):
		return err
	case err != nil, !own.Outgoing && channel.SessionAgent != own.Agent.AgentID():
		return put(ctx)
	case own.Outgoing:
		write = &store.ChannelWrite{Message: fromAgent(own.Agent, own.Message), OnDone: func() { h.undelivered.Add(own.Message.ID, channel) }}
	case own.Described:
		_, err := h.store.UpdateMessage(ctx, own.Message.ID, func(message *elizago.Memory) error {
			message.Content.Attachments = own.Message.Content.Attachments
			return nil
		})
		if err != nil && !errors.Is(err, elizago.ErrNotFound) {
			return err
		}
		return put(ctx)
	}
	if err := put(write.Share(ctx)); err != nil {
		return err
	}
	return h.store.Commit(context.WithoutCancel(ctx), write)
}

// fromAgent returns an agent's message as its channel has it.
func fromAgent(rt elizago.Runtime, message elizago.Memory) elizago.Memory {
	message.Content.Source, message.Content.Mention, message.WorldID = store.AgentSource, elizago.Mention{}, ""
	message.Metadata = api.Fields(maps.Clone(message.Metadata))
	message.Metadata["agentName"] = rt.Character().Name
	delete(message.Metadata, elizago.MetadataOpaque)
	return message
}

// deliver takes an agent's message to the clients and the other agents.
func (h *Hub) deliver(ctx context.Context, rt elizago.Runtime, room elizago.Room, message elizago.Memory) (err error) {
	message = fromAgent(rt, message)
	channel, isInChannel := h.undelivered.Peek(message.ID)
	h.undelivered.Remove(message.ID)
	if !isInChannel { // It may be from before a crash, and in a plugin's store alone.
		channel, err = h.Channel(ctx, room.ID)
		if err == nil {
			err = h.store.Commit(ctx, &store.ChannelWrite{Message: message})
		}
	}
	if errors.Is(err, ErrNoChannel) {
		return nil // The room is a job's, or another that its client reads directly.
	} else if err != nil {
		return err
	}
	h.announce(describe(channel, message))
	// A new context, as this is no call nested in the sender's turn.
	return h.relay(context.Background(), channel, message)
}

// relay gives an agent's message to the others. Once agents have talked among
// themselves for long enough, they still learn of it but take no turn.
func (h *Hub) relay(ctx context.Context, channel store.Channel, message elizago.Memory) error {
	others, err := h.recipients(ctx, channel, message.EntityID)
	if err != nil || len(others) == 0 {
		return err
	}
	// Not History, whose page may end early and so pass for a short conversation.
	latest, err := h.store.Messages(ctx, elizago.MemoryQuery{RoomID: channel.ID, Limit: h.agentReplies}, "")
	if err != nil {
		return err
	}
	mayAnswer := len(latest) < h.agentReplies || slices.ContainsFunc(latest, func(m elizago.Memory) bool { return !isFromAgent(m) })

	message.Content.Thought, message.Content.Actions, message.Content.Approval = "", nil, nil
	for _, agent := range others {
		if mayAnswer {
			if _, err := h.submit(ctx, agent, channel, elizago.Incoming{Message: message}); err == nil {
				continue
			}
		}
		err := Join(ctx, agent, channel, elizago.Entity{ID: message.EntityID, Names: Names(message.Metadata)})
		if err == nil {
			err = agent.Store().PutMemories(ctx, message)
		}
		if err != nil { // One agent's trouble must not fail another's turn.
			agent.Logger().Warn("another agent's message could not be stored", "channel", channel.ID, "error", err)
		}
	}
	return nil
}
