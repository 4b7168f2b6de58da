package words

import (
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"
)

// maxWordBytes is the longest word that is stemmed, or kept in the cache.
const maxWordBytes = 96

// word is what a spelling says, wherever it stands.
type word struct {
	written, folded string
	script          script
	capitalised     bool
	// parts find it too: the number in ABC123, or the pairs of syllables in a Korean compound.
	parts []part
	// stopIn holds the languages in which it is a stop word, and speltIn those that its letters suggest.
	stopIn, speltIn languageSet
	// suggests is stopIn, and English for such as "hat", which is no sign of German.
	suggests languageSet
	last     atomic.Pointer[stemmed]
}

type part struct {
	text string
	term Term
}

// addParts gives each the term that it would have as a word of that language.
func (w *word) addParts(code string, texts []string) {
	for _, text := range texts {
		w.parts = append(w.parts, part{text, termOf(code, text)})
	}
}

// stemmed is the terms of a word in one language.
type stemmed struct {
	lang  int
	terms []Term
}

// cache has one place for each hash. A word pushes out the one that was there.
var cache [1 << 14]atomic.Pointer[word]

func lookUp(written string) *word {
	if len(written) > maxWordBytes {
		return newWord(written)
	}
	place := &cache[hash("", written)%uint32(len(cache))]
	w := place.Load()
	if w == nil || w.written != written {
		w = newWord(strings.Clone(written))
		place.Store(w)
	}
	return w
}

func newWord(written string) *word {
	first, _ := utf8.DecodeRuneInString(written)
	w := &word{written: written, folded: fold(written), script: scriptOf(first)}
	if w.script.isUnspaced() {
		return w
	}
	known := lexicon()
	if len(written) > maxWordBytes {
		w.script, w.folded = other, strings.ReplaceAll(w.folded, "'", "")
		return w
	}
	core, elided := withoutApostrophe(w.folded)
	w.folded, w.capitalised = core, unicode.IsUpper(first) && len(core) > 1 && core != "not"
	if strings.ContainsFunc(core, isDigit) {
		whole, parts := splitNumber(core)
		w.script, w.folded = other, whole
		w.addParts("", parts)
		return w
	}
	if w.script == hangul {
		core = withoutParticle(core)
		w.addParts("ko", syllablePairs(core))
	}
	w.stopIn = known.stops[w.folded] | known.stops[core]
	w.suggests = w.stopIn | known.lookalikes[core]
	for _, r := range core {
		w.speltIn |= known.letters[r]
	}
	if elided {
		w.speltIn |= known.letters['\'']
	}
	return w
}

// splitNumber reads 3rd as 3, and lets ABC123 be found as ABC-123 would be.
func splitNumber(word string) (whole string, parts []string) {
	numbers := strings.FieldsFunc(word, func(r rune) bool { return !isDigit(r) })
	if len(numbers) > 1 {
		return word, nil
	}
	switch strings.TrimPrefix(word, numbers[0]) {
	case "", "st", "nd", "rd", "th":
		return numbers[0], nil
	}
	if len(numbers[0]) < 3 {
		return word, nil
	}
	return word, numbers
}

// termsIn returns what the word becomes in a text of one language. The result is shared.
func (w *word) termsIn(lang int) []Term {
	last := w.last.Load()
	if last == nil || last.lang != lang {
		last = &stemmed{lang, languages[lang].appendTerms(nil, w.folded)}
		w.last.Store(last)
	}
	return last.terms
}

// everyTerm returns what the word becomes in each language of its script, the likeliest first.
func (w *word) everyTerm(likeliest int) []Term {
	terms := append([]Term(nil), w.termsIn(likeliest)...)
	for i := range languages {
		if i != likeliest && languages[i].script == w.script {
			terms = languages[i].appendTerms(terms, w.folded)
		}
	}
	return terms
}
