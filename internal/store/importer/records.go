package importer

import (
	"bytes"
	"cmp"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/platform/secret"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/store"
)

// copier copies the data of one agent.
type copier struct {
	source
	agent   elizago.Character
	data    elizago.Store
	encrypt func(string) string
	report  *Report
}

// roomID selects what a room is called here. ElizaOS gives each agent a room of its own
// for a channel of its API, while here that room has the channel's id.
func roomID(column string) string {
	return fmt.Sprintf(`coalesce((SELECT c.id FROM rooms r JOIN channels c ON c.id = r.channel_id WHERE r.id = %[1]s), %[1]s::text)`, column)
}

// copyEach stores the rows of a query whose argument is the agent.
func copyEach[T any](ctx context.Context, c copier, put func(context.Context, T) error, query string) error {
	return each(ctx, c.source, func(record T) error { return put(ctx, record) }, query, string(c.agent.ID))
}

func (c copier) copyAll(ctx context.Context) error {
	for _, step := range []func(context.Context) error{c.copyPeople, c.copyPlaces, c.copyMemories, c.copyWork} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (c copier) copyPeople(ctx context.Context) error {
	// ElizaOS files a person under the first agent that met them.
	err := copyEach(ctx, c, c.data.PutEntity, `SELECT id, names, `+object("metadata")+` AS metadata FROM entities WHERE agent_id = $1
		OR id IN (SELECT entity_id FROM participants WHERE agent_id = $1 UNION SELECT entity_id FROM memories WHERE agent_id = $1)`)
	if err != nil {
		return err
	}
	err = copyEach(ctx, c, c.data.PutComponent, `SELECT id, entity_id AS "entityId", type, source_entity_id AS "sourceEntityId",
		`+roomID("components.room_id")+` AS "roomId", world_id AS "worldId", `+object("data")+` AS data, created_at::timestamptz AS "createdAt"
		FROM components WHERE agent_id = $1`)
	if err != nil {
		return err
	}
	return copyEach(ctx, c, c.data.PutRelationship, `SELECT source_entity_id AS "sourceEntityId", target_entity_id AS "targetEntityId", tags,
		`+object("metadata")+` AS metadata FROM relationships WHERE agent_id = $1`)
}

func (c copier) copyPlaces(ctx context.Context) error {
	// A room that agents share is filed under the first of them too.
	const rooms = `FROM rooms WHERE agent_id = $1
		OR id IN (SELECT room_id FROM participants WHERE agent_id = $1 UNION SELECT room_id FROM memories WHERE agent_id = $1)`
	err := copyEach(ctx, c, func(ctx context.Context, world elizago.World) error {
		if _, err := c.reencrypt(world.Metadata); err != nil {
			return fmt.Errorf("a setting of world %s: %w", world.ID, err)
		}
		return c.data.PutWorld(ctx, world)
	}, `SELECT id, name, message_server_id AS "serverId", `+object("metadata")+` AS metadata FROM worlds
		WHERE agent_id = $1 OR id IN (SELECT world_id `+rooms+`) ORDER BY created_at`)
	if err != nil {
		return err
	}
	err = copyEach(ctx, c, func(ctx context.Context, room elizago.Room) error {
		c.report.Rooms++
		return c.data.PutRoom(ctx, room)
	}, `SELECT `+roomID("rooms.id")+` AS id, world_id AS "worldId", name, type, channel_id AS "channelId", `+object("metadata")+` AS metadata,
		CASE WHEN channel_id IN (SELECT id FROM channels) THEN '`+store.ChannelSource+`' ELSE source END AS source `+rooms+` ORDER BY created_at`)
	if err != nil {
		return err
	}
	return copyEach(ctx, c, c.data.PutParticipant, `SELECT `+roomID("participants.room_id")+` AS "roomId", entity_id AS "entityId", room_state AS attention
		FROM participants WHERE agent_id = $1 AND room_id IS NOT NULL AND entity_id IS NOT NULL ORDER BY created_at`)
}

func (c copier) copyWork(ctx context.Context) error {
	err := copyEach(ctx, c, c.data.PutTask, `SELECT id, name, description, `+roomID("tasks.room_id")+` AS "roomId", world_id AS "worldId",
		entity_id AS "entityId", tags, `+object("metadata")+` AS metadata FROM tasks WHERE agent_id = $1 ORDER BY created_at`)
	if err != nil {
		return err
	}
	type entry struct {
		Key   string          `json:"key"`
		Value json.RawMessage `json:"value"`
	}
	return copyEach(ctx, c, func(ctx context.Context, e entry) error { return c.data.PutCache(ctx, e.Key, e.Value) },
		`SELECT key, value FROM cache WHERE agent_id = $1`)
}

// batchSize is how many memories share a commit.
const batchSize = 200

type memory struct {
	elizago.Memory
	Vector []float32 `json:"vector"`
}

func (c copier) copyMemories(ctx context.Context) error {
	vectors, _ := c.data.(elizago.VectorStore)
	if vectors != nil {
		c.report.EmbeddingModel = c.embeddingModel()
	}
	var batch []memory
	err := copyEach(ctx, c, func(ctx context.Context, m memory) (err error) {
		batch = append(batch, m)
		if len(batch) == batchSize {
			err, batch = c.store(ctx, batch, vectors), nil
		}
		return err
	}, `SELECT id, type AS table, entity_id AS "entityId", `+roomID("memories.room_id")+` AS "roomId", world_id AS "worldId",
		`+object("content")+` AS content, `+object("metadata")+` AS metadata, created_at::timestamptz AS "createdAt", (
			SELECT coalesce(dim_384::real[], dim_512::real[], dim_768::real[], dim_1024::real[], dim_1536::real[], dim_3072::real[])
			FROM embeddings WHERE memory_id = memories.id ORDER BY created_at DESC LIMIT 1
		) AS vector FROM memories WHERE agent_id = $1 ORDER BY created_at`)
	if err != nil {
		return err
	}
	return c.store(ctx, batch, vectors)
}

func (c copier) store(ctx context.Context, batch []memory, vectors elizago.VectorStore) error {
	var memories []elizago.Memory
	byWidth := map[int][]elizago.Embedding{}
	for _, m := range batch {
		memories = append(memories, m.Memory)
		// ElizaOS stores zeros when its model fails. Those texts are embedded anew.
		if c.report.EmbeddingModel != "" && slices.ContainsFunc(m.Vector, func(value float32) bool { return value != 0 }) {
			byWidth[len(m.Vector)] = append(byWidth[len(m.Vector)], elizago.Embedding{MemoryID: m.ID, Text: m.Content.Text, Vector: m.Vector})
			c.report.Vectors++
		}
	}
	c.report.Memories += len(memories)
	err := c.data.PutMemories(ctx, memories...)
	for _, width := range slices.Sorted(maps.Keys(byWidth)) {
		if err == nil {
			err = vectors.PutEmbeddings(ctx, c.report.EmbeddingModel, byWidth[width]...)
		}
	}
	return err
}

// embeddingModel guesses only where there is no doubt, as vectors under a wrong name would spoil recall unseen.
func (c copier) embeddingModel() string {
	embedders := slices.DeleteFunc([]string{"openai", "ollama", "openrouter", "google-genai", "local-ai", "elizacloud"}, func(name string) bool {
		return !slices.Contains(c.agent.Plugins, "@elizaos/plugin-"+name)
	})
	if c.EmbeddingModel != "" || !slices.Equal(embedders, []string{"openai"}) {
		return c.EmbeddingModel
	}
	return cmp.Or(settings.New(c.agent, nil).Get("OPENAI_EMBEDDING_MODEL").String(), "text-embedding-3-small")
}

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

// defaultSalt is what ElizaOS uses if it is given none.
const defaultSalt = "secretsalt"

var errWrongSalt = errors.New("it was encrypted with another salt; set ELIZAOS_SECRET_SALT to the SECRET_SALT that ElizaOS ran with")

// decrypt reverses ElizaOS's AES-CBC. It returns any other text as it is.
func (s source) decrypt(text string) (string, error) {
	if !secret.ElizaCipher.MatchString(text) {
		return text, nil
	}
	iv, _ := hex.DecodeString(text[:2*aes.BlockSize]) // The pattern admits only hex.
	data, _ := hex.DecodeString(text[2*aes.BlockSize+1:])
	key := sha256.Sum256([]byte(cmp.Or(s.Salt, defaultSalt)))
	block, err := aes.NewCipher(key[:])
	if err != nil {
		return "", err
	}
	cipher.NewCBCDecrypter(block, iv).CryptBlocks(data, data)
	// Nothing but the padding and the encoding tells of a wrong key.
	padding := data[len(data)-1]
	plain, padded := bytes.CutSuffix(data, bytes.Repeat([]byte{padding}, int(padding)))
	if padding == 0 || padding > aes.BlockSize || !padded || !utf8.Valid(plain) {
		return "", errWrongSalt
	}
	return string(plain), nil
}

// reencrypt changes the secrets within a value, such as a world's settings, in place.
func (c copier) reencrypt(value any) (_ any, err error) {
	switch value := value.(type) {
	case map[string]any:
		for key, inner := range value {
			value[key], err = c.reencrypt(inner)
			if err != nil {
				return nil, err
			}
		}
	case string:
		if plain, err := c.decrypt(value); plain != value {
			return c.encrypt(plain), err
		}
	}
	return value, nil
}
