package sqlite

import (
	"hash/maphash"
	"math"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store/sqlstore"
	"github.com/elizago/elizago/internal/store/vector"
)

// vectorIndex is a set of vectors in memory, with what queries filter them by.
// A search compares them all, so it needs no training and misses nothing.
type vectorIndex struct {
	labels  []label
	vectors vector.List
	slots   map[int64]int // seq → its place in both
}

type label struct {
	seq, createdAt      int64
	entity, room, world idHash
}

type indexEntry struct {
	label
	vector vector.Vector
}

// entryBytes is about what one vector costs, with its label and its slot.
func entryBytes(width int) int { return width + 80 }

func newVectorIndex(capacity int) *vectorIndex {
	return &vectorIndex{labels: make([]label, 0, capacity), slots: make(map[int64]int, capacity)}
}

// apply adds or replaces an entry, or removes it if it has no vector.
func (x *vectorIndex) apply(entry indexEntry) {
	if slot, ok := x.slots[entry.seq]; ok {
		last := len(x.labels) - 1
		x.slots[x.labels[last].seq] = slot
		x.labels[slot] = x.labels[last]
		x.labels = x.labels[:last]
		x.vectors.Remove(slot)
		delete(x.slots, entry.seq)
	}
	if entry.vector.Width() > 0 {
		x.slots[entry.seq] = len(x.labels)
		x.labels = append(x.labels, entry.label)
		x.vectors.Append(entry.vector)
	}
}

func (x *vectorIndex) rank(query sqlstore.Selection, ranking *vector.Ranking) {
	entity, room, world := hashID(query.EntityID), hashID(query.RoomID), hashID(query.WorldID)
	after, before := int64(math.MinInt64), int64(math.MaxInt64)
	if !query.After.IsZero() {
		after = query.After.UnixMilli()
	}
	if !query.Before.IsZero() {
		before = query.Before.UnixMilli()
	}
	rooms := make(map[idHash]bool, len(query.Rooms))
	for _, id := range query.Rooms {
		rooms[hashID(id)] = true
	}
	selected := len(rooms) == 0
	for i := range x.labels {
		l := &x.labels[i]
		if len(rooms) > 0 && (i == 0 || l.room != x.labels[i-1].room) {
			selected = rooms[l.room]
		}
		if selected && entity.admits(l.entity) && room.admits(l.room) && world.admits(l.world) && after < l.createdAt && l.createdAt < before {
			ranking.Offer(l.seq, x.vectors.At(i))
		}
	}
}

// idHash stands for an id in eight bytes. That of no id is 0.
type idHash uint64

var idSeed = maphash.MakeSeed()

func hashID(id elizago.ID) idHash {
	if id == "" {
		return 0
	}
	return idHash(maphash.String(idSeed, string(id)))
}

func (wanted idHash) admits(id idHash) bool { return wanted == 0 || wanted == id }

// placement is where and when a memory belongs.
type placement struct {
	seq, createdAt      int64
	table               elizago.Table
	entity, room, world elizago.ID
}

const placementColumns = `seq, created_at, tbl, entity_id, room_id, world_id`

func (p *placement) columns() []any {
	return []any{&p.seq, &p.createdAt, (*string)(&p.table), (*string)(&p.entity), (*string)(&p.room), (*string)(&p.world)}
}

func scanPlacement(row sqlstore.Row) (p placement, err error) {
	err = row.Scan(p.columns()...)
	return p, err
}

func (p *placement) entry(v vector.Vector) indexEntry {
	return indexEntry{label{p.seq, p.createdAt, hashID(p.entity), hashID(p.room), hashID(p.world)}, v}
}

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

func (c *indexCache) rank(index *liveIndex, query sqlstore.Selection, ranking *vector.Ranking) error {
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
