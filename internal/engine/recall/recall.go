// Package recall embeds an agent's memories in the background, and finds them
// again by words and by meaning.
package recall

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/elizago/elizago"
)

// Index serves one agent.
type Index struct {
	rt    elizago.Runtime
	store elizago.Store
	// vectors is nil if the store keeps none.
	vectors elizago.VectorStore

	wake    chan struct{}
	cancel  context.CancelFunc
	running sync.WaitGroup

	// profile is of the model that embedded the last query.
	profile atomic.Pointer[profile]
	// failedAt is when a search by meaning last failed.
	failedAt atomic.Pointer[time.Time]
}

// New returns an index that searches, and does no background work before Start.
func New(rt elizago.Runtime, store elizago.Store) *Index {
	vectors, _ := store.(elizago.VectorStore)
	return &Index{rt: rt, store: store, vectors: vectors, wake: make(chan struct{}, 1), cancel: func() {}}
}

// Start begins the background work, once the agent's plugins are loaded.
func (x *Index) Start() {
	if x.vectors == nil {
		x.rt.Logger().Info("the store keeps no vectors, so memories are recalled by keyword alone")
		return
	}
	if _, ok := x.model(); !ok {
		x.rt.Logger().Info("there is no embedding model, so memories are recalled by keyword alone")
	}
	var ctx context.Context
	ctx, x.cancel = context.WithCancel(context.Background())
	x.running.Go(func() { x.embedInBackground(ctx) })
	x.Wake()
}

// Wake says that memories were stored, or that the embedding models changed. It never blocks.
func (x *Index) Wake() {
	if _, ok := x.model(); !ok {
		return
	}
	select {
	case x.wake <- struct{}{}:
	default:
	}
}

// Stop returns when the background work has ended. It is safe before Start.
func (x *Index) Stop() {
	x.cancel()
	x.running.Wait()
}
