package remote

import (
	"context"
	"strings"

	"github.com/elizago/elizago/internal/remote/rpc"
	"github.com/elizago/elizago/internal/remote/wire"
)

// lanes limit how many of a child's requests are served at once where a short request can have
// a long answer. Each kind has its own, as one may wait for another: composing may recall, and all may read.
type lanes struct{ read, update, recall, compose chan struct{} }

func newLanes() lanes {
	return lanes{make(chan struct{}, 16), make(chan struct{}, 32), make(chan struct{}, 32), make(chan struct{}, 64)}
}

// enter waits for a place, which the request keeps until its answer is queued.
func (l lanes) enter(ctx context.Context, request rpc.Request) error {
	var lane chan struct{}
	switch method := request.Method; {
	case method == "composeState":
		lane = l.compose
	case method == "recall", method == "searchHistory":
		lane = l.recall
	case strings.HasPrefix(method, "store.Update"):
		lane = l.update
	case method == "nearest" || method == "identities" || wire.ReadsStore(method):
		lane = l.read
	default:
		return nil
	}
	select {
	case lane <- struct{}{}:
		request.Defer(func() { <-lane })
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
