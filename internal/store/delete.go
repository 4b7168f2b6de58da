package store

import (
	"context"

	"github.com/elizago/elizago"
)

// deleteBatch is how many memories one write deletes, so that turns wait little behind it.
const deleteBatch = 256

// DeleteMatching deletes what a query matches in its table, oldest first, and returns how many
// that were. It ignores the query's Limit and Offset, and ends even while others go on writing.
// If each is not nil, it is called for every memory before that is deleted.
func DeleteMatching(ctx context.Context, s elizago.MemoryStore, query elizago.MemoryQuery, each func(elizago.Memory)) (int, error) {
	query.OldestFirst, query.Limit, query.Offset = true, deleteBatch, 0
	total, err := s.CountMemories(ctx, query)
	if err != nil {
		return 0, err
	}
	deleted := 0
	for deleted < total {
		memories, err := s.Memories(ctx, query)
		if err != nil || len(memories) == 0 {
			return deleted, err
		}
		ids := make([]elizago.ID, len(memories))
		for i, memory := range memories {
			ids[i] = memory.ID
			if each != nil {
				each(memory)
			}
		}
		if err := s.DeleteMemories(ctx, ids...); err != nil {
			return deleted, err
		}
		deleted += len(ids)
	}
	return deleted, nil
}
