package importer

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/platform/settings"
)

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
