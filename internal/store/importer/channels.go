package importer

import (
	"context"
	"errors"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/server/hub"
)

// copyChannels copies what ElizaOS's clients see: message servers, their channels and those messages.
// It leaves alone the ones that are here already.
func (s source) copyChannels(ctx context.Context, common elizago.Store) error {
	const labels = `id, name, source_type AS "sourceType", source_id AS "sourceId", created_at::timestamptz AS "createdAt", updated_at::timestamptz AS "updatedAt"`
	err := each(ctx, s, func(server hub.Server) error {
		if _, err := common.World(ctx, server.ID); !errors.Is(err, elizago.ErrNotFound) {
			return err
		}
		return server.Put(ctx, common)
	}, `SELECT `+labels+`, `+object("metadata")+` AS metadata,
		(SELECT json_object_agg(agent_id, true) FROM message_server_agents WHERE message_server_id = id) AS agents FROM message_servers ORDER BY created_at`)
	if err != nil {
		return err
	}
	var channels []hub.Channel
	err = each(ctx, s, func(channel hub.Channel) error {
		_, err := common.Room(ctx, channel.ID)
		if errors.Is(err, elizago.ErrNotFound) {
			channels, err = append(channels, channel), nil
		}
		return err
	}, `SELECT `+labels+`, message_server_id AS "serverId", type, `+object("metadata")+` AS metadata,
		ARRAY (SELECT entity_id FROM channel_participants WHERE channel_id = id) AS participants FROM channels ORDER BY created_at`)
	// A channel is stored after its messages, so one that is here is whole.
	for i := 0; i < len(channels) && err == nil; i++ {
		if err = s.copyLog(ctx, common, channels[i].ID); err == nil {
			err = channels[i].Put(ctx, common)
		}
	}
	return err
}

func (s source) copyLog(ctx context.Context, common elizago.Store, channel elizago.ID) error {
	var batch []elizago.Memory
	err := each(ctx, s, func(message elizago.Memory) (err error) {
		if batch = append(batch, message); len(batch) == batchSize {
			err, batch = common.PutMemories(ctx, batch...), nil
		}
		return err
	}, `SELECT id, channel_id AS "roomId", author_id AS "entityId", created_at::timestamptz AS "createdAt", `+object("metadata")+` AS metadata,
		json_strip_nulls(json_build_object('text', content, 'source', source_type, 'inReplyTo', in_reply_to_root_message_id,
			'`+hub.RawKey+`', raw_message, 'attachments', metadata -> 'attachments')) AS content
		FROM central_messages WHERE channel_id = $1 ORDER BY created_at`, string(channel))
	if err != nil {
		return err
	}
	return common.PutMemories(ctx, batch...)
}
