package sqlite

import (
	"hash/maphash"
	"math"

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

func (x *vectorIndex) rank(query elizago.MemoryQuery, ranking *vector.Ranking) {
	entity, room, world := hashID(query.EntityID), hashID(query.RoomID), hashID(query.WorldID)
	after, before := int64(math.MinInt64), int64(math.MaxInt64)
	if !query.After.IsZero() {
		after = query.After.UnixMilli()
	}
	if !query.Before.IsZero() {
		before = query.Before.UnixMilli()
	}
	for i := range x.labels {
		l := &x.labels[i]
		if entity.admits(l.entity) && room.admits(l.room) && world.admits(l.world) && after < l.createdAt && l.createdAt < before {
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
