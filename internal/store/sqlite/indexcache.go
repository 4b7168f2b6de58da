package sqlite

import (
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store/vector"
)

// All agents share these limits. The index that was searched longest ago goes first.
const (
	maxIndexes    = 1024
	maxIndexBytes = 256 << 20
)

// indexCache keeps the indexes that are being searched. No other process can
// write, so commits keep them exact.
type indexCache struct {
	budget int

	mu      sync.Mutex
	indexes *simplelru.LRU[int64, *liveIndex] // by set
	bytes   int
}

// liveIndex is an index, and the commits that it has yet to take in. They wait
// for the next search, so that the writer never waits for a search or a load.
type liveIndex struct {
	set  vectorSet
	load func() (*vectorIndex, error)
	// scanning guards what load returns.
	scanning sync.RWMutex

	// The cache's mutex guards these.
	pending []indexEntry
	bytes   int
	evicted bool
}

func newIndexCache(budget int) *indexCache {
	c := &indexCache{budget: budget}
	c.indexes, _ = simplelru.NewLRU(maxIndexes, func(_ int64, index *liveIndex) { // The size is positive.
		c.bytes -= index.bytes
		index.evicted = true
	})
	return c
}

func (c *indexCache) find(set int64) *liveIndex {
	c.mu.Lock()
	defer c.mu.Unlock()
	index, _ := c.indexes.Get(set)
	return index
}

// open starts to follow a set of about count vectors. Load runs later, so every
// commit is in what it reads or among the pending, and to be in both is harmless.
func (c *indexCache) open(set vectorSet, count int, load func() (*vectorIndex, error)) *liveIndex {
	c.mu.Lock()
	defer c.mu.Unlock()
	index, ok := c.indexes.Get(set.id)
	if !ok {
		index = &liveIndex{set: set, load: sync.OnceValues(load)}
		c.indexes.Add(set.id, index)
		c.resize(index, count*entryBytes(set.width))
	}
	return index
}

// update follows a commit. An entry without a vector is a deletion.
func (c *indexCache) update(set int64, entry indexEntry) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if index, ok := c.indexes.Peek(set); ok {
		index.pending = append(index.pending, entry)
		c.resize(index, index.bytes+entryBytes(entry.vector.Width()))
	}
}

func (c *indexCache) forget(set int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.indexes.Remove(set)
}

func (c *indexCache) rank(index *liveIndex, query elizago.MemoryQuery, ranking *vector.Ranking) error {
	loaded, err := index.load()
	if err != nil {
		c.forget(index.set.id)
		return err
	}
	c.catchUp(index, loaded)
	index.scanning.RLock()
	defer index.scanning.RUnlock()
	loaded.rank(query, ranking)
	return nil
}

func (c *indexCache) catchUp(index *liveIndex, loaded *vectorIndex) {
	c.mu.Lock()
	current := len(index.pending) == 0
	c.mu.Unlock()
	if current {
		return
	}
	// Locked before the pending are taken, so that a search that finds none waits until they are in.
	index.scanning.Lock()
	defer index.scanning.Unlock()
	c.mu.Lock()
	pending := index.pending
	index.pending = nil
	c.mu.Unlock()

	for _, entry := range pending {
		loaded.apply(entry)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.resize(index, (len(loaded.labels)+len(index.pending))*entryBytes(index.set.width))
}

// resize records an index's size, and keeps the total within the budget. The caller holds mu.
func (c *indexCache) resize(index *liveIndex, bytes int) {
	if index.evicted {
		return
	}
	c.bytes += bytes - index.bytes
	index.bytes = bytes
	for c.bytes > c.budget {
		c.indexes.RemoveOldest()
	}
}
