package document

import (
	"context"
	"math"
)

// lanes bound the memory of all reading in the process. Files wait only for others of about their size.
var lanes = []struct {
	maxBytes int
	slots    chan struct{}
}{
	{256 << 10, make(chan struct{}, 8)},
	{8 << 20, make(chan struct{}, 2)},
	{math.MaxInt, make(chan struct{}, 1)},
}

// admit waits until a file of that size may be read. The caller must call leave.
func admit(ctx context.Context, size int) (leave func(), err error) {
	var slots chan struct{}
	for _, lane := range lanes {
		if slots = lane.slots; size <= lane.maxBytes {
			break
		}
	}
	select {
	case slots <- struct{}{}:
		return func() { <-slots }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
