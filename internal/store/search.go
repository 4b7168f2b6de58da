package store

import (
	"context"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store/keyword"
	"github.com/elizago/elizago/internal/store/vector"
)

// Searcher is how the built-in [elizago.Store] lets many rooms be searched at once.
type Searcher interface {
	Index(table elizago.Table) keyword.Index
	// MemoriesBySeq leaves out those that have been deleted.
	MemoriesBySeq(ctx context.Context, seqs []int64) (map[int64]elizago.Memory, error)
	RoomsByID(ctx context.Context, ids []elizago.ID) ([]elizago.Room, error)
}

// VectorSearcher is a [Searcher] that keeps vectors.
type VectorSearcher interface {
	// NearestInRooms is [elizago.VectorStore.NearestMemories] within some rooms. A hit's key is a seq.
	NearestInRooms(ctx context.Context, query elizago.MemoryQuery, rooms []elizago.ID, model string, values []float32) ([]vector.Hit, error)
}
