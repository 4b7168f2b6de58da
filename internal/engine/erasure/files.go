package erasure

import (
	"context"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store/uploads"
)

type fileSet map[uploads.Key]bool

// mark sets the files of the chosen messages to a value.
func (files fileSet) mark(ctx context.Context, list lister, query elizago.MemoryQuery, chosen func(elizago.Memory) bool, value bool) error {
	query.Hint = uploads.Route
	return list.each(ctx, query, func(message elizago.Memory) error {
		for _, key := range uploads.Attached(message.Content.Attachments) {
			if chosen(message) {
				files[key] = value
			}
		}
		return nil
	})
}

// remove deletes those that are marked true, and counts them.
func (files fileSet) remove(ctx context.Context, from uploads.Store) (count int, err error) {
	for key, goes := range files {
		if goes {
			if err := from.Remove(ctx, key); err != nil {
				return count, err
			}
			count++
		}
	}
	return count, nil
}
