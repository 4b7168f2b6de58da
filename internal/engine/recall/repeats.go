package recall

import (
	"slices"

	"github.com/elizago/elizago/internal/format/words"
	"github.com/elizago/elizago/internal/store/keyword"
)

// manyAlike is how many messages that differ only in their numbers a prompt needs, to gain nothing from another.
const manyAlike = 4

// repeats knows the messages that would tell the model nothing new.
type repeats struct {
	// pairs has each message with the one before it. A conversation that was copied to another room repeats those.
	pairs map[[2]uint64]bool
	// sizes has the lengths of the prompt's messages, which rule out most others quickly.
	sizes map[int32]bool
	// forms counts the messages of the prompt by their words without numbers.
	forms   map[uint64]int
	numbers []words.Keyword
}

func newRepeats(shown []keyword.Entry, keywords []words.Keyword) repeats {
	r := repeats{pairs: map[[2]uint64]bool{}, sizes: map[int32]bool{}, forms: map[uint64]int{}}
	r.numbers = slices.DeleteFunc(slices.Clone(keywords), func(k words.Keyword) bool { return !slices.ContainsFunc(k.Terms, words.Term.IsNumber) })
	for i := range shown {
		r.pairs[pairAt(shown, i)], r.sizes[shown[i].Bytes] = true, true
		r.forms[digest(shown[i].Terms, false)]++
	}
	return r
}

// isNew reports whether a message of a list is worth showing, and then counts it as shown.
func (r repeats) isNew(list []keyword.Entry, i int) bool {
	pair, terms := pairAt(list, i), list[i].Terms
	if r.pairs[pair] || r.forms[digest(terms, false)] >= manyAlike && len(words.Shared(r.numbers, terms)) == 0 {
		return false
	}
	r.pairs[pair] = true
	return true
}

// untilBranch cuts a list off where it has run alike with the prompt, and then goes another way.
func (r repeats) untilBranch(list []keyword.Entry) []keyword.Entry {
	alike := false
	for i := 1; i < len(list); i++ {
		shared := r.sizes[list[i].Bytes] && r.pairs[pairAt(list, i)]
		if alike && !shared {
			return list[:i]
		}
		alike = shared
	}
	return list
}

func pairAt(list []keyword.Entry, i int) (pair [2]uint64) {
	if i > 0 {
		pair[0] = digest(list[i-1].Terms, true)
	}
	pair[1] = digest(list[i].Terms, true)
	return pair
}

func digest(terms []words.Term, withNumbers bool) (sum uint64) {
	const prime = 1099511628211
	for _, term := range terms {
		if withNumbers || !term.IsNumber() {
			sum = sum*prime + uint64(term)
		}
	}
	return sum
}
