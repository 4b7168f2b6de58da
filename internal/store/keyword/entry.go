// Package keyword finds memories by their words, and ranks them alike for every database.
//
// The index is kept in memory, and built from the stored texts when they are first searched.
// So a write does no indexing, and a change to package words needs no migration.
package keyword

import (
	"math"
	"slices"
	"strings"
	"unique"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/words"
)

// Entry is what the index keeps of a memory.
type Entry struct {
	// Seq finds the memory in its store. CreatedAt is in Unix milliseconds.
	Seq, CreatedAt int64
	Entity, World  unique.Handle[elizago.ID]
	// Bytes is the length of the text.
	Bytes int32
	// Asks says that the text is one question, and nothing more.
	Asks bool
	// posted says that its list's postings have it.
	posted bool
	Terms  []words.Term
}

// NewEntry reads a memory's text.
func NewEntry(seq int64, memory *elizago.Memory) Entry {
	var scratch [128]words.Term
	return Entry{
		Seq: seq, CreatedAt: memory.CreatedAt.UnixMilli(), Entity: unique.Make(memory.EntityID), World: unique.Make(memory.WorldID),
		Bytes: int32(min(len(memory.Content.Text), math.MaxInt32)), Asks: onlyAsks(memory.Content.Text),
		Terms: slices.Clone(words.Append(scratch[:0], memory.Content.Text)),
	}
}

func onlyAsks(text string) bool {
	text = strings.TrimSpace(text)
	sentence := strings.TrimRight(text, "?？؟")
	return len(sentence) < len(text) && !strings.ContainsAny(sentence, ".!\n。！")
}

// Between returns those of a list, oldest first, that are within a query's dates.
func Between(entries []Entry, query elizago.MemoryQuery) []Entry {
	if !query.Before.IsZero() {
		entries = entries[:CountBefore(entries, query.Before.UnixMilli())]
	}
	if !query.After.IsZero() {
		entries = entries[CountBefore(entries, query.After.UnixMilli()+1):]
	}
	return entries
}

// selected returns those of a list that a query may find.
func selected(entries []Entry, query elizago.MemoryQuery) (kept []Entry) {
	entries = Between(entries, query)
	if query.EntityID == "" && query.WorldID == "" {
		return entries
	}
	entity, world := unique.Make(query.EntityID), unique.Make(query.WorldID)
	for i := range entries {
		if e := &entries[i]; len(e.Terms) > 0 && (query.EntityID == "" || e.Entity == entity) && (query.WorldID == "" || e.World == world) {
			kept = append(kept, *e)
		}
	}
	return kept
}

// CountBefore returns how many of a list, oldest first, are older than a time.
func CountBefore(entries []Entry, createdAt int64) int {
	count, _ := slices.BinarySearchFunc(entries, Entry{CreatedAt: createdAt}, byAge)
	return count
}
