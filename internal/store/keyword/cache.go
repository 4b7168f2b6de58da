package keyword

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/words"
)

const (
	// MaxBytes is shared by all agents. The list that was searched longest ago goes first.
	MaxBytes = 256 << 20
	// entryBytes and listBytes are about what each costs beside its terms.
	entryBytes, listBytes = 72, 300
)

// Table names one of an agent's tables.
type Table struct {
	Agent int64
	Name  elizago.Table
}

// WholeTable stands in the place of a room for all of a table's memories.
const WholeTable elizago.ID = ""

// Cache holds the lists of one database. It learns of new memories before each search, also
// of those that another node has stored. It learns of deletions from [Index.Prune].
type Cache struct {
	budget, lag int

	mu      sync.Mutex
	lists   *simplelru.LRU[listKey, *list]
	bytes   int
	cursors map[Table]*cursor
}

type listKey struct {
	Table
	room elizago.ID
}

// list holds the entries of a room, oldest first. The cache's mutex guards it.
type list struct {
	key listKey
	// entries is replaced or appended to, and never changed, as searches read it without the mutex.
	entries []Entry
	// postings may be nil. They are set before loaded is closed.
	postings *postings
	bytes    int
	// loaded is closed once the list is whole, or err is set.
	loaded chan struct{}
	err    error
}

// NewCache returns a cache of up to budget bytes. Lag is how many memories may be
// stored before it calls [Source.Committed] again.
func NewCache(budget, lag int) *Cache {
	c := &Cache{budget: budget, lag: lag, cursors: map[Table]*cursor{}}
	c.lists, _ = simplelru.NewLRU(budget/listBytes+1, func(_ listKey, l *list) { c.bytes -= l.bytes }) // The size is positive.
	return c
}

// open returns the rooms' lists, and those of them that the caller has to load.
// New memories join a list from now on, so none falls between that and the load.
func (c *Cache) open(table Table, rooms []elizago.ID) (lists, unloaded []*list) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, room := range rooms {
		key := listKey{table, room}
		l, ok := c.lists.Get(key)
		if !ok {
			l = &list{key: key, loaded: make(chan struct{})}
			c.lists.Add(key, l)
			unloaded = append(unloaded, l)
		}
		lists = append(lists, l)
	}
	return lists, unloaded
}

// fill ends the load of a list. One that has failed is tried again by the next search.
func (c *Cache) fill(l *list, entries []Entry, err error) {
	slices.SortFunc(entries, byAge)
	entries = slices.CompactFunc(entries, func(a, b Entry) bool { return a.Seq == b.Seq })
	pack(entries)
	var posted *postings
	if sizeOf(entries...) < c.budget/4 { // They would otherwise push the list itself out.
		posted = post(entries)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	defer close(l.loaded)
	if l.err = err; err != nil {
		c.lists.Remove(l.key)
		return
	}
	l.postings = posted
	c.replace(l, merge(entries, l.entries))
}

// pack lays the terms out in the order in which a search reads them, which doubles its speed.
func pack(entries []Entry) {
	count := 0
	for i := range entries {
		count += len(entries[i].Terms)
	}
	all := make([]words.Term, 0, count)
	for i := range entries {
		all = append(all, entries[i].Terms...)
		entries[i].Terms = slices.Clip(all[len(all)-len(entries[i].Terms):])
	}
}

// entriesOf waits for the lists to be loaded.
func (c *Cache) entriesOf(ctx context.Context, lists []*list) ([][]Entry, error) {
	for _, l := range lists {
		select {
		case <-l.loaded:
			if l.err != nil {
				return nil, l.err
			}
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	entries := make([][]Entry, len(lists))
	for i, l := range lists {
		entries[i] = slices.Clip(l.entries)
	}
	return entries, nil
}

func (c *Cache) has(key listKey) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.lists.Contains(key)
}

// add puts new entries into a list, if that is kept.
func (c *Cache) add(key listKey, entries []Entry) {
	slices.SortFunc(entries, byAge)
	c.mu.Lock()
	defer c.mu.Unlock()
	if l, ok := c.lists.Peek(key); ok {
		l.entries = merge(l.entries, entries)
		c.resize(l, l.bytes+sizeOf(entries...))
	}
}

func (c *Cache) remove(key listKey, seqs map[int64]bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if l, ok := c.lists.Peek(key); ok {
		c.replace(l, slices.DeleteFunc(slices.Clone(l.entries), func(entry Entry) bool { return seqs[entry.Seq] }))
	}
}

func (c *Cache) drop(table Table) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, key := range c.lists.Keys() {
		if key.Table == table {
			c.lists.Remove(key)
		}
	}
}

func (c *Cache) replace(l *list, entries []Entry) {
	l.entries = entries
	c.resize(l, listBytes+l.postings.bytes()+sizeOf(entries...))
}

// resize records a list's size, and keeps the total within the budget.
func (c *Cache) resize(l *list, bytes int) {
	if kept, _ := c.lists.Peek(l.key); kept != l {
		return
	}
	c.bytes, l.bytes = c.bytes+bytes-l.bytes, bytes
	for c.bytes > c.budget {
		c.lists.RemoveOldest()
	}
}

func sizeOf(entries ...Entry) (bytes int) {
	for i := range entries {
		bytes += entryBytes + 4*cap(entries[i].Terms)
	}
	return bytes
}

func byAge(a, b Entry) int {
	return cmp.Or(cmp.Compare(a.CreatedAt, b.CreatedAt), cmp.Compare(a.Seq, b.Seq))
}

// merge adds to a sorted list the sorted entries that it lacks, and changes none of its elements.
func merge(entries, more []Entry) []Entry {
	more = slices.DeleteFunc(slices.Clone(more), func(entry Entry) bool {
		_, known := slices.BinarySearchFunc(entries, entry, byAge)
		return known
	})
	if len(entries) == 0 || len(more) == 0 || byAge(entries[len(entries)-1], more[0]) < 0 {
		return append(entries, more...)
	}
	merged := slices.Concat(entries, more)
	from, _ := slices.BinarySearchFunc(entries, more[0], byAge)
	slices.SortFunc(merged[from:], byAge)
	return merged
}
