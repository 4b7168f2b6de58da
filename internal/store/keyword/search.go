package keyword

import (
	"cmp"
	"math"
	"slices"

	"github.com/elizago/elizago/internal/format/words"
)

// Place is that of an entry among several lists.
type Place struct{ List, Index int32 }

// Places finds the entries that have the seqs.
func Places(lists [][]Entry, seqs []int64) map[int64]Place {
	var maybe [1 << 14]bool // It spares nearly every entry the search.
	for _, seq := range seqs {
		maybe[uint64(seq)%uint64(len(maybe))] = true
	}
	places := make(map[int64]Place, len(seqs))
	for l, list := range lists {
		for i := range list {
			if seq := list[i].Seq; maybe[uint64(seq)%uint64(len(maybe))] && slices.Contains(seqs, seq) {
				places[seq] = Place{int32(l), int32(i)}
			}
		}
	}
	return places
}

// Hit is an entry that a search has found.
type Hit struct {
	Place
	Seq   int64
	Score float32
}

// Compare puts the higher score first, and of two equals the one stored later.
func (h Hit) Compare(other Hit) int {
	if h.Score != other.Score {
		return cmp.Compare(other.Score, h.Score)
	}
	return cmp.Compare(other.Seq, h.Seq)
}

// The usual parameters of BM25: how soon repeats stop counting, and how much length counts against a text.
const saturation, lengthWeight = 1.2, 0.75

// Search returns up to limit of the entries that have any of the keywords, best first by BM25.
// A word's rarity is measured among these lists alone, so other people's words have no say.
func Search(lists [][]Entry, keywords []words.Keyword, limit int) []Hit {
	return search(lists, nil, keywords, limit)
}

// search is quicker with the lists' postings, which may be nil.
func search(lists [][]Entry, posted *postings, keywords []words.Keyword, limit int) []Hit {
	if len(keywords) == 0 {
		return nil
	}
	t := tallies.Get().(*tally)
	defer tallies.Put(t)
	t.postings = posted
	t.take(lists, keywords)
	t.postings = nil // The pool must not keep them.

	weights := make([]float32, len(keywords))
	for k, having := range t.having {
		weights[k] = float32(keywords[k].Weight * math.Log(1+(float64(t.entries-having)+0.5)/(float64(having)+0.5)))
	}
	var (
		hits []Hit
		// least is the score that the hits which are sure of a place all reach.
		least float32
	)
	keepBest := func() {
		slices.SortFunc(hits, Hit.Compare)
		hits = hits[:min(len(hits), limit)]
	}
	perTerm, end := lengthWeight*float32(t.entries)/float32(t.terms), len(t.counts)
	for _, m := range slices.Backward(t.matches) {
		damping, score := saturation*(1-lengthWeight+perTerm*float32(m.terms)), float32(0)
		for _, c := range t.counts[m.counts:end] {
			score += weights[c.keyword] * float32(c.times) * (saturation + 1) / (float32(c.times) + damping)
		}
		if end = int(m.counts); score < least {
			continue
		}
		if hits = append(hits, Hit{m.Place, lists[m.List][m.Index].Seq, score}); len(hits)/2 > limit {
			keepBest()
			least = hits[len(hits)-1].Score
		}
	}
	keepBest()
	return hits
}
