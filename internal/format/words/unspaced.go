package words

import (
	"strings"
	"unicode"
)

const (
	// pairWeight is for two Han characters in a longer run, which may or may not be a word.
	pairWeight = 0.6
	// maxListedUnits is the length of the longest listed word of a script without spaces.
	maxListedUnits = 10
)

// run is text without spaces, in units: a character with its marks, and in Thai with its vowels.
type run struct {
	text string
	// bounds has the start of each unit, and the end of the last.
	bounds []int
}

func newRun(text string) run {
	const khmerJoiner, myanmarJoiner = '\u17d2', '\u1039'
	r, open := run{text, make([]int, 0, len(text)/3+1)}, false
	for i, c := range text {
		if i == 0 || !open && !unicode.IsMark(c) && !strings.ContainsRune("ะาๅະາ", c) {
			r.bounds = append(r.bounds, i)
		}
		open = c == khmerJoiner || c == myanmarJoiner || unicode.Is(unicode.Logical_Order_Exception, c)
	}
	r.bounds = append(r.bounds, len(text))
	return r
}

func (r run) len() int { return len(r.bounds) - 1 }

func (r run) units(from, to int) string { return r.text[r.bounds[from]:r.bounds[to]] }

// cover marks the units of the listed words, taking the longest at each place.
func (r run) cover(isListed func(string) bool) []bool {
	covered := make([]bool, r.len())
	for from := 0; from < r.len(); from++ {
		for to := min(r.len(), from+maxListedUnits); to > from; to-- {
			if isListed(r.units(from, to)) {
				for i := from; i < to; i++ {
					covered[i] = true
				}
				from = to - 1
				break
			}
		}
	}
	return covered
}

func (s script) isKana() bool { return s == hiragana || s == katakana }

// appendRun adds each unit and each pair. One kana among others means nothing.
func appendRun(terms []Term, w *word) []Term {
	r := newRun(w.folded)
	for i := range r.len() {
		if !w.script.isKana() || r.len() == 1 {
			terms = append(terms, termOf("", r.units(i, i+1)))
		}
		if i+1 < r.len() {
			terms = append(terms, termOf("", r.units(i, i+2)))
		}
	}
	return terms
}

// addRun adds the pairs between the stop words, and the units that may be words.
func (l *keywordList) addRun(w *word, lang int, withStopWords bool) {
	r := newRun(w.folded)
	stop := r.cover(func(word string) bool { return !withStopWords && lexicon().stops[word].has(lang) })
	counts := func(i int) bool { return i >= 0 && i < r.len() && !stop[i] }
	add := func(from, to int, weight float64) {
		if counts(from) && counts(to-1) && !counts(from-1) && !counts(to) && (w.script != hiragana || to-from == r.len()) {
			weight = 1
		}
		l.add(r.units(from, to), weight, termOf("", r.units(from, to)))
	}
	for i := range r.len() {
		alone := !counts(i-1) && !counts(i+1)
		if counts(i) && (w.script == han || alone && (w.script == thai || withStopWords)) {
			add(i, i+1, partWeight)
		}
		switch {
		case i+1 == r.len():
		case counts(i) && counts(i+1) && w.script == han:
			add(i, i+2, pairWeight)
		case counts(i) && counts(i+1), w.script == han && counts(i) != counts(i+1): // The 的 of 目的 is no particle.
			add(i, i+2, partWeight)
		}
	}
}
