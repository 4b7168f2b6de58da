package keyword

import (
	"cmp"
	"slices"
	"sync"

	"github.com/elizago/elizago/internal/format/words"
)

// tally is what one pass over some lists has counted.
type tally struct {
	entries, terms int
	// having has, for each keyword, the number of entries with it.
	having  []int
	matches []match
	counts  []count

	keywordOf map[words.Term]uint16
	// wanted has the terms of all keywords, and leading those of the keywords that can make a match.
	wanted  bitSet
	leading filter
	// If there are postings, likely has those of their entries that may have a leading term.
	postings *postings
	likely   bitSet
}

// match is an entry with a keyword. Its counts go on to those of the next.
type match struct {
	Place
	terms, counts int32
}

type count struct{ keyword, times uint16 }

// A tally is large, so it is used again.
var tallies = sync.Pool{New: func() any { return new(tally) }}

const (
	// maxMatches is about how many entries are scored, which is what takes the time. If the keywords
	// have more, the commonest only add to the scores of the entries that have a rarer one.
	maxMatches = 2048
	// sampleSize is how many entries tell which those are.
	sampleSize = 1024
)

func (t *tally) take(lists [][]Entry, keywords []words.Keyword) {
	t.entries, t.keywordOf, t.wanted = 0, map[words.Term]uint16{}, bitSet{}
	for k, keyword := range slices.Backward(keywords) {
		for _, term := range keyword.Terms {
			t.keywordOf[term] = uint16(k)
			t.wanted.add(bucketOf(term))
		}
	}
	for _, list := range lists {
		t.entries += len(list)
	}
	t.lead(keywords, nil)
	common := map[int]int{}
	if t.entries > maxMatches {
		common = t.estimateCommon(lists)
		t.lead(keywords, common)
	}
	t.count(lists, 1)
	for keyword, having := range common {
		t.having[keyword] = min(having, t.entries)
	}
}

func (t *tally) lead(keywords []words.Keyword, except map[int]int) {
	t.leading, t.having = filter{}, make([]int, len(keywords))
	if t.postings != nil {
		t.likely = bitSet{}
	}
	for k, keyword := range keywords {
		if _, common := except[k]; !common {
			for _, term := range keyword.Terms {
				if t.leading.add(term); t.postings != nil {
					t.postings.mark(&t.likely, term)
				}
			}
		}
	}
}

// estimateCommon returns the keywords that would make too many matches, each with about how many entries have it.
func (t *tally) estimateCommon(lists [][]Entry) map[int]int {
	step := t.entries/sampleSize | 1 // An even one could meet only one of two speakers.
	t.count(lists, step)
	rarestFirst := make([]int, len(t.having))
	for k := range rarestFirst {
		rarestFirst[k] = k
	}
	slices.SortStableFunc(rarestFirst, func(a, b int) int { return cmp.Compare(t.having[a], t.having[b]) })
	common, matches := map[int]int{}, 0
	for _, k := range rarestFirst {
		if having := t.having[k] * step; matches == 0 || matches+having <= maxMatches {
			matches += having
		} else {
			common[k] = having
		}
	}
	return common
}

// count looks at one entry in every step.
func (t *tally) count(lists [][]Entry, step int) {
	t.terms, t.matches, t.counts = 0, t.matches[:0], t.counts[:0]
	i := 0
	for l, list := range lists {
		for ; i < len(list); i += step {
			entry := &list[i]
			t.terms += len(entry.Terms)
			if posted := t.postings != nil && entry.posted; posted && t.likely.has(uint32(entry.Seq)) || !posted && t.leading.hasAny(entry.Terms) {
				t.add(Place{int32(l), int32(i)}, entry.Terms)
			}
		}
		i -= len(list)
	}
}

func (t *tally) add(place Place, terms []words.Term) {
	first := len(t.counts)
	for _, term := range terms {
		if !t.wanted.has(bucketOf(term)) {
			continue
		}
		keyword, ok := t.keywordOf[term]
		if !ok {
			continue
		}
		at := first + slices.IndexFunc(t.counts[first:], func(c count) bool { return c.keyword == keyword })
		if at < first {
			at, t.counts = len(t.counts), append(t.counts, count{keyword: keyword})
			t.having[keyword]++
		}
		t.counts[at].times++
	}
	if len(t.counts) > first {
		t.matches = append(t.matches, match{place, int32(len(terms)), int32(first)})
	}
}

// filter is a set of terms that is much quicker than a map, and now and then has one too many.
type filter [1 << 19]uint8

func (f *filter) add(term words.Term) { f[term>>13] = 1 }

// hasAny is what a search spends its time in, so it does not branch on a term.
func (f *filter) hasAny(terms []words.Term) bool {
	var found uint8
	for ; len(terms) >= 4; terms = terms[4:] {
		found |= f[terms[0]>>13] | f[terms[1]>>13] | f[terms[2]>>13] | f[terms[3]>>13]
	}
	for _, term := range terms {
		found |= f[term>>13]
	}
	return found != 0
}

// bitSet is a set of numbers that fits in the processor's nearest caches. It does not tell apart those that share their low bits.
type bitSet [1 << bucketBits / 64]uint64

func (s *bitSet) add(n uint32) { s[n/64%uint32(len(s))] |= 1 << (n % 64) }

func (s *bitSet) has(n uint32) bool { return s[n/64%uint32(len(s))]&(1<<(n%64)) != 0 }
