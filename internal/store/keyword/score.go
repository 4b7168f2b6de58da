// Package keyword finds memories by their words, and ranks them alike for every database.
//
// The index is kept in memory, and built from the stored texts when they are first searched.
// So a write does no indexing, and a change to package words needs no migration.
package keyword

import (
	"container/heap"
	"iter"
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
	Asks  bool
	Terms []words.Term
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

// CountBefore returns how many of a list, oldest first, are older than a time.
func CountBefore(entries []Entry, createdAt int64) int {
	count, _ := slices.BinarySearchFunc(entries, Entry{CreatedAt: createdAt}, byAge)
	return count
}

// Place is that of an entry among several lists.
type Place struct{ List, Index int32 }

// Hit is an entry that a search has found.
type Hit struct {
	Place
	Seq   int64
	Score float32
}

// The usual parameters of BM25: how soon repeats stop counting, and how much length counts against a text.
const saturation, lengthWeight = 1.2, 0.75

// Score returns the entries that have any of the keywords, in their order, each with its BM25
// score. A word's rarity is measured among these lists alone, so other people's words have no say.
func Score(lists [][]Entry, keywords []words.Keyword) []Hit {
	type occurrence struct {
		hit, keyword int32
		count        float32
	}
	var (
		hits           []Hit
		occurrences    []occurrence
		entries, terms int
	)
	wanted, having := newTermSet(keywords), make([]float64, len(keywords))
	for l, list := range lists {
		entries += len(list)
		for i := range list {
			terms += len(list[i].Terms)
			first := len(occurrences)
			for _, term := range list[i].Terms {
				keyword, ok := wanted.find(term)
				if !ok {
					continue
				}
				at := first + slices.IndexFunc(occurrences[first:], func(o occurrence) bool { return o.keyword == keyword })
				if at < first {
					at, occurrences = len(occurrences), append(occurrences, occurrence{hit: int32(len(hits)), keyword: keyword})
					having[keyword]++
				}
				occurrences[at].count++
			}
			if len(occurrences) > first {
				hits = append(hits, Hit{Place: Place{int32(l), int32(i)}, Seq: list[i].Seq})
			}
		}
	}

	weights := make([]float32, len(keywords))
	for k, count := range having {
		weights[k] = float32(keywords[k].Weight * math.Log(1+(float64(entries)-count+0.5)/(count+0.5)))
	}
	meanLength := float32(terms) / float32(entries)
	for _, o := range occurrences {
		hit := &hits[o.hit]
		length := float32(len(lists[hit.List][hit.Index].Terms)) / meanLength
		hit.Score += weights[o.keyword] * o.count * (saturation + 1) / (o.count + saturation*(1-lengthWeight+lengthWeight*length))
	}
	return hits
}

// termSet says which keyword a term belongs to. Its bits rule out nearly all others without a lookup.
type termSet struct {
	bits     [1 << 10]uint64
	keywords map[words.Term]int32
}

func newTermSet(keywords []words.Keyword) *termSet {
	set := &termSet{keywords: map[words.Term]int32{}}
	for k, keyword := range slices.Backward(keywords) {
		for _, term := range keyword.Terms {
			set.bits[term>>22] |= 1 << (term >> 16 % 64)
			set.keywords[term] = int32(k)
		}
	}
	return set
}

func (s *termSet) find(term words.Term) (keyword int32, ok bool) {
	if s.bits[term>>22]&(1<<(term>>16%64)) != 0 {
		keyword, ok = s.keywords[term]
	}
	return keyword, ok
}

// Best yields the hits by falling score, and of two equals the one stored later first.
// It reorders them, but only as far as they are read.
func Best(hits []Hit) iter.Seq[Hit] {
	return func(yield func(Hit) bool) {
		rest := hitHeap(hits)
		heap.Init(&rest)
		for len(rest) > 0 && yield(rest[0]) {
			heap.Pop(&rest)
		}
	}
}

// hitHeap implements [heap.Interface], for taking out only.
type hitHeap []Hit

func (h hitHeap) Len() int      { return len(h) }
func (h hitHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h hitHeap) Push(any)      {}

func (h hitHeap) Less(i, j int) bool {
	return h[i].Score > h[j].Score || h[i].Score == h[j].Score && h[i].Seq > h[j].Seq
}

func (h *hitHeap) Pop() any {
	*h = (*h)[:len(*h)-1]
	return nil
}
