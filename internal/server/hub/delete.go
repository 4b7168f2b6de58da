package hub

import (
	"context"
	"errors"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store/uploads"
)

// A deletion goes on if its client leaves: half of one would set the log and the agents' copies apart.

// DeleteMessage deletes a message for the agents and the clients alike.
func (h *Hub) DeleteMessage(ctx context.Context, channel Channel, id elizago.ID) error {
	ctx = context.WithoutCancel(ctx)
	log, err := h.log(channel)
	if err == nil {
		err = endTurns(ctx, h.openRuns(ctx, channel.ID, func(m elizago.Memory) bool { return m.ID == id }))
	}
	if err != nil {
		return err
	}
	switch message, err := log.Memory(ctx, id); {
	case errors.Is(err, elizago.ErrNotFound), err == nil && (message.RoomID != channel.ID || message.Table != elizago.TableMessages):
		return errNoMessage
	case err != nil:
		return err
	}
	return h.withdraw(ctx, channel, id)
}

func (h *Hub) withdraw(ctx context.Context, channel Channel, id elizago.ID) error {
	for _, agent := range h.holders(ctx, channel.ID) {
		if err := agent.Admin().Forget(ctx, id); err != nil && !errors.Is(err, elizago.ErrNotFound) {
			return err
		}
	}
	err := h.store.DeleteMemories(ctx, id)
	if err == nil {
		h.audience.Tell(channel.ID, "messageDeleted", channelEvent{ChannelID: channel.ID, MessageID: id})
	}
	return err
}

// Clear deletes all messages of a channel, for the agents and the clients alike.
func (h *Hub) Clear(ctx context.Context, channel Channel) error {
	ctx = context.WithoutCancel(ctx)
	if err := h.silence(ctx, channel); err != nil {
		return err
	}
	if err := empty(ctx, h.store, channel.ID); err != nil {
		return err
	}
	for _, agent := range h.holders(ctx, channel.ID) {
		if _, err := agent.Admin().ClearRooms(ctx, channel.ID); err != nil {
			return err
		}
		if err := agent.Emit(ctx, elizago.Event{Type: elizago.EventChannelCleared, Room: elizago.Room{ID: channel.ID}}); err != nil {
			agent.Logger().Warn("a plugin failed when a channel was cleared", "error", err)
		}
	}
	h.audience.Tell(channel.ID, "channelCleared", channelEvent{ChannelID: channel.ID})
	return nil
}

// DeleteChannel deletes a channel with its messages, uploads and session, and the running agents' copies.
func (h *Hub) DeleteChannel(ctx context.Context, channel Channel) error {
	ctx = context.WithoutCancel(ctx)
	if err := h.silence(ctx, channel); err != nil {
		return err
	}
	return h.drop(ctx, channel)
}

func (h *Hub) drop(ctx context.Context, channel Channel) error {
	for _, agent := range h.holders(ctx, channel.ID) {
		_, err := agent.Admin().ClearRooms(ctx, channel.ID)
		if err := errors.Join(err, agent.Store().DeleteRoom(ctx, channel.ID)); err != nil {
			return err
		}
	}
	if channel.Session != "" {
		if err := h.host.Data.DeleteSession(ctx, channel.Session); err != nil {
			return err
		}
	}
	if err := h.host.Data.Uploads().Delete(ctx, channel.ID, uploads.Channels); err != nil {
		return err
	}
	done, err := h.editing(ctx, channel.ID) // Or an edit that has read the channel would write it back.
	if err == nil {
		err = h.store.DeleteRoom(ctx, channel.ID)
		done()
	}
	if err != nil {
		return err
	}
	h.audience.Tell(channel.ID, "channelDeleted", channelEvent{ChannelID: channel.ID})
	return nil
}

// DropAgent takes a stopped agent out of all servers and channels, and deletes the channels of its sessions.
func (h *Hub) DropAgent(ctx context.Context, agent elizago.ID) error {
	servers, err := h.Servers(ctx)
	for _, server := range servers {
		if _, listed := server.Agents[agent]; listed {
			err = errors.Join(err, h.editServer(ctx, server.ID, func(s *Server) { delete(s.Agents, agent) }))
		}
		channels, failure := h.Channels(ctx, server.ID)
		err = errors.Join(err, failure)
		for _, channel := range channels {
			if channel.Keeper == agent {
				err = errors.Join(err, h.drop(ctx, channel))
			} else if slices.Contains(channel.Participants, agent) {
				err = errors.Join(err, h.Dismiss(ctx, channel.ID, agent))
			}
		}
	}
	return err
}

// silence ends all turns of a channel. It fails if the channel's messages are out of reach.
func (h *Hub) silence(ctx context.Context, channel Channel) error {
	log, err := h.log(channel)
	if err != nil {
		return err
	}
	if err := endTurns(ctx, h.openRuns(ctx, channel.ID, func(elizago.Memory) bool { return true })); err != nil {
		return err
	}
	// A turn that replies starts others, and may do so behind a scan that goes from agent to
	// agent. The second scan finds those, unless they have replied too, which the log shows.
	for {
		before, err := lastReply(ctx, log, channel)
		if err != nil {
			return err
		}
		runs := slices.Concat(h.openRuns(ctx, channel.ID, isFromAgent), h.openRuns(ctx, channel.ID, isFromAgent))
		if err := endTurns(ctx, runs); err != nil {
			return err
		}
		if after, err := lastReply(ctx, log, channel); err != nil || len(runs) == 0 && after == before {
			return err
		}
	}
}

func isFromAgent(message elizago.Memory) bool { return message.Content.Source == SourceAgent }

// lastReply returns the id of a channel's newest message, if that is an agent's.
func lastReply(ctx context.Context, log elizago.Store, channel Channel) (elizago.ID, error) {
	newest, err := log.Memories(ctx, elizago.MemoryQuery{RoomID: channel.ID, Limit: 1})
	if len(newest) == 0 || !isFromAgent(labelled(channel, newest[0])) {
		return "", err
	}
	return newest[0].ID, err
}

// openRuns lists the turns of all agents that answer the chosen messages of a channel.
func (h *Hub) openRuns(ctx context.Context, channel elizago.ID, chosen func(elizago.Memory) bool) (runs []elizago.Run) {
	for _, agent := range h.holders(ctx, channel) {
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

// empty works in batches, so that no turn waits long for the disk.
func empty(ctx context.Context, store elizago.Store, room elizago.ID) error {
	for {
		batch, err := store.Memories(ctx, elizago.MemoryQuery{RoomID: room, OldestFirst: true, Limit: 500})
		if err != nil || len(batch) == 0 {
			return err
		}
		ids := make([]elizago.ID, len(batch))
		for i, message := range batch {
			ids[i] = message.ID
		}
		if err := store.DeleteMemories(ctx, ids...); err != nil {
			return err
		}
	}
}
