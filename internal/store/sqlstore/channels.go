package sqlstore

import (
	"context"
	"maps"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/store"
)

var (
	messageServers = NewTable(Table[elizago.ID, store.MessageServer]{
		Name: "message_servers", Kind: "message server", Key: []string{"id"}, Global: true,
		ID:      func(s *store.MessageServer) *elizago.ID { return &s.ID },
		Columns: []string{"created_at"}, Values: func(s *store.MessageServer) []any { return []any{s.CreatedAt.UnixMicro()} },
		Group: "message servers", Detach: func(s *store.MessageServer) { s.Metadata, s.Agents = jsonx.Clone(s.Metadata), maps.Clone(s.Agents) },
	})
	channels = NewTable(Table[elizago.ID, store.Channel]{
		Name: "channels", Kind: "channel", Key: []string{"id"}, Global: true,
		ID:      func(c *store.Channel) *elizago.ID { return &c.ID },
		Columns: []string{"server_id", "created_at"}, Values: func(c *store.Channel) []any { return []any{c.ServerID, c.CreatedAt.UnixMicro()} },
		Group: "channels", Detach: func(c *store.Channel) {
			c.Metadata, c.Participants, c.PastAgents = jsonx.Clone(c.Metadata), slices.Clone(c.Participants), slices.Clone(c.PastAgents)
		},
	})
	channelChanges = NewTable(Table[elizago.ID, store.ChannelChange]{Name: "channel_changes", Key: []string{"agent_id", "id"}, Global: true})
)

// channelStore is the [store.Channels] of both databases.
type channelStore struct{ common *Store }

// Channels implements [store.Database].
func (in *Installation) Channels() store.Channels { return channelStore{in.common} }

func (s channelStore) MessageServer(ctx context.Context, id elizago.ID) (store.MessageServer, error) {
	return messageServers.Get(ctx, s.common, id)
}

func (s channelStore) MessageServers(ctx context.Context) ([]store.MessageServer, error) {
	return messageServers.List(ctx, s.common, "", `true ORDER BY created_at, id`)
}

func (s channelStore) UpdateMessageServer(ctx context.Context, id elizago.ID, change func(*store.MessageServer, bool) error) error {
	return messageServers.Update(ctx, s.common, id, change)
}

func (s channelStore) DeleteMessageServer(ctx context.Context, id elizago.ID) error {
	return messageServers.Delete(ctx, s.common, id)
}

func (s channelStore) Channel(ctx context.Context, id elizago.ID) (store.Channel, error) {
	return channels.Get(ctx, s.common, id)
}

func (s channelStore) Channels(ctx context.Context, server elizago.ID) ([]store.Channel, error) {
	return channels.List(ctx, s.common, "", `server_id = $1 ORDER BY created_at, id`, server)
}

func (s channelStore) UpdateChannel(ctx context.Context, id elizago.ID, change func(*store.Channel, bool) error) error {
	return channels.Update(ctx, s.common, id, change)
}

func (s channelStore) DeleteChannel(ctx context.Context, id elizago.ID) error {
	if err := s.ClearMessages(ctx, id); err != nil {
		return err
	}
	return channels.write(ctx, s.common, id, SQL(channels.remove, id), SQL(`DELETE FROM channel_messages WHERE channel_id = $1`, id))
}

func changeID(change store.ChannelChange) elizago.ID {
	return elizago.ID(change.Kind) + " " + change.Channel + " " + change.Message
}

func (s channelStore) QueueChange(ctx context.Context, change store.ChannelChange) error {
	return channelChanges.Put(ctx, s.common, change, change.Agent, changeID(change))
}

func (s channelStore) QueuedChanges(ctx context.Context, agent elizago.ID) ([]store.ChannelChange, error) {
	return channelChanges.List(ctx, s.common, agent, `agent_id = $1 ORDER BY id`, agent)
}

func (s channelStore) DequeueChange(ctx context.Context, change store.ChannelChange) error {
	return channelChanges.Delete(ctx, s.common, change.Agent, changeID(change))
}
