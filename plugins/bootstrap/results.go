package bootstrap

import (
	"context"
	"slices"
	"time"

	"github.com/elizago/elizago"
)

// The history has the results of up to maxResults turns, in up to maxResultsBytes.
const maxResults, maxResultsBytes = 64, 8000

// earlierResults returns the records of what actions did in the turns since a time, oldest first.
func earlierResults(ctx context.Context, turn *elizago.Turn, since time.Time) ([]elizago.Memory, error) {
	records, err := turn.Runtime.Store().Memories(ctx, elizago.MemoryQuery{
		Table: elizago.TableResults, RoomID: turn.Room.ID, After: since.Add(-time.Millisecond), Limit: maxResults,
	})
	if err != nil || len(records) == 0 {
		return nil, err
	}
	audience, err := turn.Audience(ctx)
	if err != nil {
		return nil, err
	}
	slices.Reverse(records)
	records = slices.DeleteFunc(records, func(record elizago.Memory) bool {
		return record.Content.InReplyTo == turn.Message.ID || !audience.MaySee(record) // The planner shows this turn's.
	})
	// Half of them go at a time, so that the history stays as it is for some turns.
	start, size := 0, 0
	for i, record := range records {
		if size += len(record.Content.Text); size > maxResultsBytes {
			for ; start < i && size > maxResultsBytes/2; start++ {
				size -= len(records[start].Content.Text)
			}
		}
	}
	return records[start:], nil
}
