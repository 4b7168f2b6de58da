package recall

import (
	"context"

	"github.com/elizago/elizago"
)

// ElizaOS's plugins embed texts themselves, with the agent's model, and hand over the vectors.

// Nearest searches by a vector alone. Without vectors it finds nothing.
func (x *Index) Nearest(ctx context.Context, query elizago.MemoryQuery, vector []float32) ([]elizago.Match, error) {
	vectors, able := x.store.(elizago.VectorStore)
	if m, ok := x.model(); ok && able {
		return vectors.NearestMemories(ctx, query, m.name, vector)
	}
	return nil, nil
}

// PutEmbeddings files vectors under the agent's embedding model.
func (x *Index) PutEmbeddings(ctx context.Context, embeddings []elizago.Embedding) error {
	vectors, able := x.store.(elizago.VectorStore)
	if m, ok := x.model(); ok && able {
		return vectors.PutEmbeddings(ctx, m.name, embeddings...)
	}
	return nil
}
