package hub

import (
	"context"
	"errors"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/store"
	"github.com/elizago/elizago/internal/store/uploads"
)

// A deletion goes on if its client leaves. It ends with the channel's own record, so one that fails can be repeated.

// DeleteMessage deletes a message for the agents and the clients alike.
func (h *Hub) DeleteMessage(ctx context.Context, channel store.Channel, id elizago.ID) error {
	ctx = context.WithoutCancel(ctx)
	h.awaitPosted(id)
	message, err := h.Message(ctx, id)
	if err != nil {
		return err
	} else if message.RoomID != channel.ID {
		return api.NotFound(noMessage)
	}
	if err := endTurns(ctx, openRuns(h.runningHolders(ctx, channel), channel.ID, withID(id))); err != nil {
		return err
	}
	if err := h.updateCopies(ctx, channel, store.MessageDeleted, id); err != nil {
		return err
	}
	if err := h.deleteFiles(ctx, message); err != nil {
		return err
	}
	return h.EraseMessages(ctx, channel.ID, []elizago.ID{id})
}

// EraseMessages implements [erasure.Hub].
func (h *Hub) EraseMessages(ctx context.Context, channel elizago.ID, ids []elizago.ID) error {
	if err := h.store.DeleteMessages(ctx, ids...); err != nil {
		return err
	}
	for _, id := range ids {
		h.audience.Emit(channel, "messageDeleted", channelEvent{ChannelID: channel, MessageID: id})
	}
	return nil
}

// EraseChannel implements [erasure.Hub].
func (h *Hub) EraseChannel(ctx context.Context, channel store.Channel) error {
	return h.DeleteChannel(ctx, channel.ID, everyone(channel)...)
}

// deleteFiles deletes the channel's uploads that are attached to a message, and to no other of its messages.
func (h *Hub) deleteFiles(ctx context.Context, message elizago.Memory) error {
	for _, key := range uploads.Attached(message.Content.Attachments) {
		if key.Area != uploads.Channels || key.Owner != message.RoomID {
			continue
		}
		holders, err := h.store.Messages(ctx, elizago.MemoryQuery{RoomID: message.RoomID, Hint: key.Name, Limit: 2}, "")
		if err == nil && len(holders) < 2 {
			err = h.host.Data.Uploads().Remove(ctx, key)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Clear deletes all messages and uploads of a channel, for the agents and the clients alike. Posts wait for it.
func (h *Hub) Clear(ctx context.Context, id elizago.ID) error {
	ctx = context.WithoutCancel(ctx)
	channel, unlock, err := h.quiesce(ctx, id)
	defer unlock()
	if err != nil {
		return err
	}
	// What comes meanwhile, through another node or from an agent, stays in the channel.
	err = h.store.ClearMessages(ctx, id, func() error {
		return errors.Join(h.updateCopies(ctx, channel, store.ChannelCleared, ""), h.host.Data.Uploads().Delete(ctx, id, uploads.Channels))
	})
	if err == nil {
		h.audience.Emit(id, "channelCleared", channelEvent{ChannelID: id})
	}
	return err
}

// DeleteChannel deletes a channel with its messages, uploads and session, and the copies of all agents but those that are spared.
func (h *Hub) DeleteChannel(ctx context.Context, id elizago.ID, spared ...elizago.ID) error {
	ctx = context.WithoutCancel(ctx)
	channel, unlock, err := h.quiesce(ctx, id)
	defer unlock()
	if errors.Is(err, ErrNoChannel) {
		return nil // Another deletion was quicker.
	} else if err != nil {
		return err
	}
	channel.Participants, channel.PastAgents = without(everyone(channel), spared), nil
	if err := h.updateCopies(ctx, channel, store.ChannelDeleted, ""); err != nil {
		return err
	}
	if channel.Session != "" {
		if err := h.host.Data.DeleteSession(ctx, channel.Session); err != nil {
			return err
		}
	}
	if err := h.host.Data.Uploads().Delete(ctx, channel.ID, uploads.Channels); err != nil {
		return err
	}
	if err := h.store.DeleteChannel(ctx, channel.ID); err != nil {
		return err
	}
	h.audience.Emit(channel.ID, "channelDeleted", channelEvent{ChannelID: channel.ID})
	h.audience.Dismiss(channel.ID, channel.Participants)
	return nil
}

// DropAgent takes an agent that is about to be deleted out of all servers and channels, and deletes those of its sessions.
func (h *Hub) DropAgent(ctx context.Context, agent elizago.ID) error {
	servers, err := h.Servers(ctx)
	for _, server := range servers {
		if _, listed := server.Agents[agent]; listed {
			err = errors.Join(err, h.editMembers(ctx, server.ID, func(members map[elizago.ID]bool) { delete(members, agent) }))
		}
		channels, failure := h.Channels(ctx, server.ID)
		err = errors.Join(err, failure)
		for _, channel := range channels {
			if channel.SessionAgent == agent {
				err = errors.Join(err, h.DeleteChannel(ctx, channel.ID, agent)) // Its own copy goes with the rest of its data.
			} else if slices.Contains(channel.Participants, agent) {
				err = errors.Join(err, h.RemoveParticipant(ctx, channel.ID, agent))
			}
		}
	}
	return err
}

// quiesce holds off the posts to a channel until unlock, which is never nil, and ends all of its turns.
func (h *Hub) quiesce(ctx context.Context, id elizago.ID) (channel store.Channel, unlock func(), err error) {
	unlock, _ = h.inUse.Lock(context.Background(), string(id)) // This context never ends.
	channel, err = h.Channel(ctx, id)
	if err == nil {
		err = h.endAllTurns(ctx, channel)
	}
	return channel, unlock, err
}

func (h *Hub) endAllTurns(ctx context.Context, channel store.Channel) error {
	agents := h.runningHolders(ctx, channel)
	if err := endTurns(ctx, openRuns(agents, channel.ID, withID(""))); err != nil {
		return err
	}
	// A turn that replies starts others, and may do so behind a scan that goes from agent to
	// agent. The second scan finds those, unless they have replied too, which the channel shows.
	for {
		before, err := h.lastReply(ctx, channel.ID)
		if err != nil {
			return err
		}
		runs := slices.Concat(openRuns(agents, channel.ID, isFromAgent), openRuns(agents, channel.ID, isFromAgent))
		if err := endTurns(ctx, runs); err != nil {
			return err
		}
		if after, err := h.lastReply(ctx, channel.ID); err != nil || len(runs) == 0 && after == before {
			return err
		}
	}
}

func isFromAgent(message elizago.Memory) bool { return message.Content.Source == store.AgentSource }

// withID chooses one message, or all for an empty id.
func withID(id elizago.ID) func(elizago.Memory) bool {
	return func(message elizago.Memory) bool { return id == "" || message.ID == id }
}

// lastReply returns the id of a channel's newest message, if that is an agent's.
func (h *Hub) lastReply(ctx context.Context, channel elizago.ID) (elizago.ID, error) {
	newest, err := h.store.Messages(ctx, elizago.MemoryQuery{RoomID: channel, Limit: 1}, "")
	if len(newest) == 0 || !isFromAgent(newest[0]) {
		return "", err
	}
	return newest[0].ID, err
}

// openRuns lists the agents' turns that answer the chosen messages of a channel.
func openRuns(agents []*engine.Agent, channel elizago.ID, chosen func(elizago.Memory) bool) (runs []elizago.Run) {
	for _, agent := range agents {
		runs = append(runs, agent.OpenRuns(channel)...)
	}
	return slices.DeleteFunc(runs, func(run elizago.Run) bool { return !chosen(run.Message()) })
}

// endTurns cancels turns and waits for them, or they would write again what is about to be deleted.
func endTurns(ctx context.Context, runs []elizago.Run) error {
	for _, run := range runs {
		run.Cancel()
	}
	for _, run := range runs {
		if _, err := run.Wait(ctx); err != nil {
			return err
		}
	}
	return nil
}
