package store

import (
	"context"

	"github.com/elizago/elizago"
)

// DeleteMatching is [elizago.DeleteMatching].
func DeleteMatching(ctx context.Context, s elizago.MemoryStore, query elizago.MemoryQuery, each func(elizago.Memory)) (int, error) {
	return elizago.DeleteMatching(ctx, s, query, each)
}
