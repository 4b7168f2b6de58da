package words

import (
	"iter"
	"math/bits"
	"slices"
	"strings"
	"sync"

	"golang.org/x/text/unicode/norm"
)

// languageSet has a bit for each index of languages.
type languageSet uint64

func (s languageSet) has(lang int) bool { return s>>lang&1 == 1 }

// guesses holds a language for each script, as a text may have several scripts.
type guesses [scripts]int

// score counts each language's stop words, and for less its letters.
func score(tokens []token) (scores [len(languages)]int) {
	count := func(set languageSet, points int) {
		for ; set != 0; set &= set - 1 {
			scores[bits.TrailingZeros64(uint64(set))] += points
		}
	}
	for _, t := range tokens {
		if !t.isName {
			count(t.suggests, 2)
		}
		count(t.speltIn, 1)
	}
	return scores
}

// guess lets the first language of a script win a tie.
func guess(tokens []token) (guessed guesses) {
	scores := score(tokens)
	for i := range languages {
		if best := &guessed[languages[i].script]; *best == unknown || scores[i] > scores[*best] {
			*best = i
		}
	}
	guessed[katakana] = guessed[hiragana]
	if slices.ContainsFunc(tokens, func(t token) bool { return t.script.isKana() }) {
		guessed[han] = guessed[hiragana]
	}
	return guessed
}

// likely returns the guesses and the languages that tie with them. English has no equals.
func (q query) likely() (set languageSet) {
	scores := score(q.tokens)
	for i := range languages {
		if best := q.guessed[languages[i].script]; i == best || best != english && languages[i].script != han && scores[i] == scores[best] {
			set |= 1 << i
		}
	}
	return set
}

// tables is the lists of the languages, turned round.
type tables struct {
	stops, lookalikes map[string]languageSet
	letters           map[rune]languageSet
}

var lexicon = sync.OnceValue(func() tables {
	t := tables{map[string]languageSet{}, map[string]languageSet{}, map[rune]languageSet{}}
	for i := range languages {
		for word := range languages[i].spellings(languages[i].stops) {
			t.stops[word] |= 1 << i
		}
		for _, r := range languages[i].letters {
			t.letters[r] |= 1 << i
		}
	}
	for word := range strings.FieldsSeq(lookalikes) {
		t.lookalikes[word] = 1 << english
	}
	return t
})

// spellings yields the words of one of the language's lists, folded.
func (l *language) spellings(list string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for word := range strings.FieldsSeq(fold(norm.NFKC.String(list))) {
			if !yield(word) || l.dropsAccents && !yield(unaccented(word)) {
				return
			}
		}
	}
}
