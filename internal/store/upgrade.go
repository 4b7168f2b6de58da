package store

import (
	"context"
	"errors"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
)

// In format 1 a message server was a world of the common store, and a channel was a room
// there. A session's messages were in its agent's store, or in its journal while they waited.

const (
	// upgradesAtOnce is how many channels move together, and so share their commits.
	upgradesAtOnce = 64
	copyBatch      = 256
)

// UpgradeChannels moves what format 1 kept to [Channels]. Each record is deleted once all
// of it has moved, so a call that was cut off can be repeated, and one too many does nothing.
func UpgradeChannels(ctx context.Context, db Database) error {
	unlock, err := db.Cluster().Lock(ctx, "upgrade")
	if err != nil {
		return err
	}
	defer unlock()
	if err := errors.Join(upgradeRooms(ctx, db), upgradeWorlds(ctx, db)); err != nil {
		return fmt.Errorf("moving the channels of format 1: %w", err)
	}
	return nil
}

func upgradeWorlds(ctx context.Context, db Database) error {
	// Deleting a world would delete the rooms that have not moved.
	if rooms, err := db.Common().Rooms(ctx, elizago.RoomQuery{}); err != nil || len(rooms) > 0 {
		return err
	}
	worlds, err := db.Common().Worlds(ctx)
	for _, world := range worlds {
		server, err := jsonx.Convert[MessageServer](world.Metadata)
		if err == nil {
			err = db.Channels().UpdateMessageServer(ctx, world.ID, CreateOnly(server))
		}
		if err == nil {
			err = db.Common().DeleteWorld(ctx, world.ID)
		}
		if err != nil {
			return err
		}
	}
	return err
}

func upgradeRooms(ctx context.Context, db Database) error {
	rooms, err := db.Common().Rooms(ctx, elizago.RoomQuery{})
	if err != nil || len(rooms) == 0 {
		return err
	}
	agents, err := agentsByRoom(ctx, db)
	if err != nil {
		return err
	}
	var group errgroup.Group
	group.SetLimit(upgradesAtOnce)
	for _, room := range rooms {
		group.Go(func() error { return upgradeRoom(ctx, db, room, agents[room.ID]) })
	}
	return group.Wait()
}

func agentsByRoom(ctx context.Context, db Database) (map[elizago.ID][]elizago.ID, error) {
	byRoom := map[elizago.ID][]elizago.ID{}
	agents, err := db.Agents(ctx)
	for _, agent := range agents {
		data, _, err := db.OpenAgent(ctx, agent.ID)
		if err != nil {
			return nil, err
		}
		rooms, err := data.Rooms(ctx, elizago.RoomQuery{})
		if err != nil {
			return nil, err
		}
		for _, room := range rooms {
			byRoom[room.ID] = append(byRoom[room.ID], agent.ID)
		}
	}
	return byRoom, err
}

func upgradeRoom(ctx context.Context, db Database, room elizago.Room, agents []elizago.ID) error {
	channel, err := jsonx.Convert[Channel](room.Metadata)
	if err != nil {
		return err
	}
	sessionAgent, _ := room.Metadata["keeper"].(string)
	channel.SessionAgent, channel.PastAgents = elizago.ID(sessionAgent), agents
	if sessionAgent == "" {
		err = CopyMessages(ctx, db.Common(), db.Channels(), channel)
	} else {
		if user, _ := channel.Metadata["userId"].(string); user != "" {
			channel.Pair = []elizago.ID{elizago.ID(user), channel.SessionAgent}
		}
		err = upgradeSession(ctx, db, channel)
	}
	if err != nil {
		return err
	}
	if err := db.Channels().UpdateChannel(ctx, room.ID, CreateOnly(channel)); err != nil {
		return err
	}
	return db.Common().DeleteRoom(ctx, room.ID)
}

func upgradeSession(ctx context.Context, db Database, channel Channel) error {
	data, journal, err := db.OpenAgent(ctx, channel.SessionAgent)
	if errors.Is(err, elizago.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	switch _, err = data.Room(ctx, channel.ID); {
	case errors.Is(err, elizago.ErrNotFound): // The room may be in a plugin's store, which only the running agent can open.
		err = db.Channels().QueueChange(ctx, ChannelChange{Kind: SessionUpgraded, Agent: channel.SessionAgent, Channel: channel.ID})
	case err == nil:
		err = CopyMessages(ctx, data, db.Channels(), channel)
	}
	if err != nil {
		return err
	}
	waiting, err := journal.Waiting(ctx, channel.ID)
	for _, message := range waiting {
		if err == nil && message.Content.Approval == nil { // A decision is no message.
			err = db.Channels().ImportMessages(ctx, withSource(channel, message))
		}
	}
	return err
}

// CopyMessages gives a channel the messages that format 1 kept for it in a store.
func CopyMessages(ctx context.Context, from elizago.Store, to Channels, channel Channel) error {
	for query := (elizago.MemoryQuery{RoomID: channel.ID, OldestFirst: true, Limit: copyBatch}); ; query.Offset += copyBatch {
		messages, err := from.Memories(ctx, query)
		if err != nil || len(messages) == 0 {
			return err
		}
		for i, message := range messages {
			delete(message.Metadata, elizago.MetadataOpaque)
			messages[i] = withSource(channel, message)
		}
		if err := to.ImportMessages(ctx, messages...); err != nil {
			return err
		}
	}
}

// withSource stores the source that format 1 worked out at each read.
func withSource(channel Channel, message elizago.Memory) elizago.Memory {
	switch source := &message.Content.Source; {
	case message.EntityID == channel.SessionAgent && *source != ActionSource:
		*source = AgentSource
	case *source == ChannelSource, *source == "":
		*source = UserSource
	}
	return message
}
