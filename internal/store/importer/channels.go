package importer

import (
	"context"
	"errors"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store"
)

// copyChannels copies what ElizaOS's clients see: message servers, their channels and those messages.
// It leaves alone the ones that are here already.
func (s source) copyChannels(ctx context.Context, to store.Channels) error {
	const labels = `id, name, source_type AS "sourceType", source_id AS "sourceId", created_at::timestamptz AS "createdAt", updated_at::timestamptz AS "updatedAt"`
	err := each(ctx, s, func(server store.MessageServer) error {
		return to.UpdateMessageServer(ctx, server.ID, store.CreateOnly(server))
	}, `SELECT `+labels+`, `+object("metadata")+` AS metadata,
		(SELECT json_object_agg(agent_id, true) FROM message_server_agents WHERE message_server_id = id) AS agents FROM message_servers ORDER BY created_at`)
	if err != nil {
		return err
	}
	var channels []store.Channel
	err = each(ctx, s, func(channel store.Channel) error {
		_, err := to.Channel(ctx, channel.ID)
		if errors.Is(err, elizago.ErrNotFound) {
			channels, err = append(channels, channel), nil
		}
		return err
	}, `SELECT `+labels+`, message_server_id AS "serverId", type, `+object("metadata")+` AS metadata,
		ARRAY (SELECT entity_id FROM channel_participants WHERE channel_id = id) AS participants,
		ARRAY (SELECT DISTINCT agent_id FROM rooms WHERE channel_id = channels.id) AS "pastAgents" FROM channels ORDER BY created_at`)
	// A channel is stored after its messages, so one that is here is whole.
	for i := 0; i < len(channels) && err == nil; i++ {
		err = s.copyMessages(ctx, to, channels[i].ID)
		if err == nil {
			err = to.UpdateChannel(ctx, channels[i].ID, store.CreateOnly(channels[i]))
		}
	}
	return err
}

func (s source) copyMessages(ctx context.Context, to store.Channels, channel elizago.ID) error {
	var batch []elizago.Memory
	err := each(ctx, s, func(message elizago.Memory) (err error) {
		batch = append(batch, message)
		if len(batch) == batchSize {
			err, batch = to.ImportMessages(ctx, batch...), nil
		}
		return err
	}, `SELECT id, channel_id AS "roomId", author_id AS "entityId", created_at::timestamptz AS "createdAt", `+object("metadata")+` AS metadata,
		json_strip_nulls(json_build_object('text', content, 'source', coalesce(nullif(source_type, ''), '`+store.UserSource+`'), 'inReplyTo', in_reply_to_root_message_id,
			'`+store.RawMessageKey+`', raw_message, 'attachments', metadata -> 'attachments')) AS content
		FROM central_messages WHERE channel_id = $1 ORDER BY created_at`, string(channel))
	if err != nil {
		return err
	}
	return to.ImportMessages(ctx, batch...)
}
