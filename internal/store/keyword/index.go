package keyword

import (
	"context"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/words"
)

// Source is one table of a database. A memory's seq is never used again, and a replacement gets a new one.
type Source interface {
	// Committed returns a seq up to which every memory can be read. Later ones may appear in any order.
	Committed(ctx context.Context) (int64, error)
	// ReadNew visits up to limit memories above a seq, but for those that are known.
	ReadNew(ctx context.Context, above int64, known []int64, limit int, visit Visitor) error
	// ReadRooms visits the memories of some rooms, or of [WholeTable], newest first.
	ReadRooms(ctx context.Context, rooms []elizago.ID, visit Visitor) error
	// Seqs lists what ReadRooms would visit.
	Seqs(ctx context.Context, rooms []elizago.ID) ([]int64, error)
}

// Visitor is given a memory's text, time and place, perhaps more than once. It reports whether to go on.
type Visitor func(seq int64, memory *elizago.Memory) bool

// Index keeps a table's lists in step with their source.
type Index struct {
	Cache  *Cache
	Table  Table
	Source Source
}

// Lists returns the entries of each room, oldest first. They include every memory that has been
// stored, and may include some that have been deleted. Treat them as read-only.
func (x Index) Lists(ctx context.Context, rooms []elizago.ID) ([][]Entry, error) {
	lists, err := x.open(ctx, rooms)
	if err != nil {
		return nil, err
	}
	return x.Cache.entriesOf(ctx, lists)
}

// Search returns the list of a query's room, and the seqs of its best matches up to the end of the query's page.
func (x Index) Search(ctx context.Context, query elizago.MemoryQuery, keywords []words.Keyword) (all []Entry, best []int64, _ error) {
	opened, err := x.open(ctx, []elizago.ID{query.RoomID})
	if err != nil {
		return nil, nil, err
	}
	lists, err := x.Cache.entriesOf(ctx, opened)
	if err != nil {
		return nil, nil, err
	}
	entries := selected(lists[0], query)
	limit := len(entries)
	if query.Limit > 0 {
		limit = min(query.Limit, limit) + min(max(query.Offset, 0), limit)
	}
	for _, hit := range search([][]Entry{entries}, opened[0].postings, keywords, limit) {
		best = append(best, hit.Seq)
	}
	return lists[0], best, nil
}

func (x Index) open(ctx context.Context, rooms []elizago.ID) ([]*list, error) {
	if err := x.catchUp(ctx); err != nil {
		return nil, err
	}
	lists, unloaded := x.Cache.open(x.Table, rooms)
	if len(unloaded) > 0 {
		go x.load(context.WithoutCancel(ctx), unloaded) // If this search gives up, the next one profits.
	}
	return lists, nil
}

// load stops short of filling the cache, and so leaves out the oldest of a huge table.
func (x Index) load(ctx context.Context, lists []*list) {
	rooms := make([]elizago.ID, len(lists))
	for i, l := range lists {
		rooms[i] = l.key.room
	}
	byRoom, room := map[elizago.ID][]Entry{}, x.Cache.budget*7/8
	err := x.Source.ReadRooms(ctx, rooms, func(seq int64, memory *elizago.Memory) bool {
		entry, key := NewEntry(seq, memory), memory.RoomID
		if rooms[0] == WholeTable {
			key = WholeTable
		}
		byRoom[key], room = append(byRoom[key], entry), room-sizeOf(entry)
		return room > 0
	})
	for _, l := range lists {
		x.Cache.fill(l, byRoom[l.key.room], err)
	}
}

// Prune takes the deleted memories out of the rooms' lists. Call it when one of them has proved to be gone.
func (x Index) Prune(ctx context.Context, rooms []elizago.ID) error {
	lists, err := x.Lists(ctx, rooms) // First, as what joins them later may be missing from the seqs.
	if err != nil {
		return err
	}
	stored, err := x.Source.Seqs(ctx, rooms)
	if err != nil {
		return err
	}
	slices.Sort(stored)
	for i, room := range rooms {
		gone := map[int64]bool{}
		for _, entry := range lists[i] {
			if _, ok := slices.BinarySearch(stored, entry.Seq); !ok {
				gone[entry.Seq] = true
			}
		}
		if len(gone) > 0 {
			x.Cache.remove(listKey{x.Table, room}, gone)
		}
	}
	return nil
}

// Drop forgets all of the table's lists. The next search loads those that it needs.
func (x Index) Drop() { x.Cache.drop(x.Table) }

// cursor says which of a table's memories the lists have been given: those up to seq, and the known ones above.
type cursor struct {
	lock  chan struct{}
	begun bool
	seq   int64
	known []int64
}

func (c *Cache) cursorOf(table Table) *cursor {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.cursors[table] == nil {
		c.cursors[table] = &cursor{lock: make(chan struct{}, 1)}
	}
	return c.cursors[table]
}

// maxBacklog is how many new memories a search reads. Beyond that, it is quicker to load its own rooms again.
const maxBacklog = 4096

// catchUp gives the lists the memories that have been stored since the last search.
func (x Index) catchUp(ctx context.Context) (err error) {
	at := x.Cache.cursorOf(x.Table)
	select {
	case at.lock <- struct{}{}:
		defer func() { <-at.lock }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	committed := at.seq
	if !at.begun || len(at.known) >= x.Cache.lag {
		if committed, err = x.Source.Committed(ctx); err != nil {
			return err
		}
	}
	if at.begun {
		if err := x.readNew(ctx, at); err != nil {
			return err
		}
	}
	at.begun, at.seq = true, max(at.seq, committed)
	at.known = slices.DeleteFunc(at.known, func(seq int64) bool { return seq <= at.seq })
	return nil
}

func (x Index) readNew(ctx context.Context, at *cursor) error {
	seen, fresh := map[int64]bool{}, map[listKey][]Entry{}
	err := x.Source.ReadNew(ctx, at.seq, at.known, maxBacklog, func(seq int64, memory *elizago.Memory) bool {
		for _, room := range slices.Compact([]elizago.ID{memory.RoomID, WholeTable}) {
			if key := (listKey{x.Table, room}); !seen[seq] && x.Cache.has(key) {
				fresh[key] = append(fresh[key], NewEntry(seq, memory))
			}
		}
		seen[seq] = true
		return true
	})
	if err != nil {
		return err
	}
	if len(seen) >= maxBacklog {
		committed, err := x.Source.Committed(ctx)
		if err == nil {
			at.seq = committed
			x.Cache.drop(x.Table)
		}
		return err
	}
	for key, entries := range fresh {
		x.Cache.add(key, entries)
	}
	for seq := range seen {
		at.known = append(at.known, seq)
	}
	return nil
}
