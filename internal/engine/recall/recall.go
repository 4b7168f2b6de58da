// Package recall embeds an agent's memories in the background, and finds them
// again by words and by meaning.
package recall

import (
	"cmp"
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/words"
	"github.com/elizago/elizago/internal/store"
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

const (
	defaultLimit = 10
	// maxResults is how far a search can page.
	maxResults = 1000
)

// Search implements [elizago.Runtime.Recall].
func (x *Index) Search(ctx context.Context, query elizago.MemoryQuery, text string) ([]elizago.Match, error) {
	start := min(max(query.Offset, 0), maxResults)
	end := start + min(cmp.Or(max(query.Limit, 0), defaultLimit), maxResults-start)
	// Each list goes deeper than the page, so that fusion can find where they agree.
	query.Table, query.Offset, query.Limit = cmp.Or(query.Table, elizago.TableMessages), 0, 2*max(end, defaultLimit)

	// Most turns ask for what is not there, such as the facts about a stranger.
	first := query
	first.Limit = 1
	if some, err := x.store.Memories(ctx, first); err != nil || len(some) == 0 {
		return nil, err
	}
	s := search{query, text, words.Keywords(text), start, end}
	if searcher, builtIn := x.store.(store.Searcher); builtIn {
		return x.searchIndexes(ctx, searcher, s)
	}
	return x.searchStore(ctx, s)
}

// searchText is text for a store's own search: without the words that nearly every memory has.
func searchText(text string) string {
	var kept []string
	for _, keyword := range words.Keywords(text) {
		kept = append(kept, keyword.Word)
	}
	return strings.Join(kept, " ")
}
