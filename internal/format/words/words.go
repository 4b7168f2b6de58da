// Package words turns text into the terms by which it is found, in any language.
//
// The language of a short text is only a guess. So a text's stems are tagged with
// the guess, and a query asks for its stems in every language of their script. The
// very word always matches, and its other forms do when the guess was right.
package words

import (
	"slices"
	"strings"
)

const (
	// MaxTextBytes is how much of a text can be found.
	MaxTextBytes = 128 << 10
	// MaxQueryBytes is how much of a query is read.
	MaxQueryBytes = 8 << 10
	// MaxKeywords is how many words of a query count.
	MaxKeywords = 64

	// partWeight is what a part of a word is worth.
	partWeight = 0.3
)

// Term stands for the stem of a word. It is the same in every process. The index of
// channel messages stores terms, so a change to them needs a migration that empties it.
type Term uint32

// IsNumber reports whether the word has a digit.
func (t Term) IsNumber() bool { return t&1 == 1 }

// Append adds the terms of a text that is to be found, stop words included, in their order.
func Append(terms []Term, text string) []Term {
	var buffer [64]token
	tokens := split(buffer[:0], text, MaxTextBytes)
	guessed := guess(tokens)
	for i, t := range tokens {
		if joined := unhyphenated(tokens[:i+1]); joined != nil {
			terms = append(terms, joined.termsIn(guessed[joined.script])...)
		}
		if t.script.isUnspaced() {
			terms = appendRun(terms, t.word)
			continue
		}
		terms = append(terms, t.termsIn(guessed[t.script])...)
		for _, part := range t.parts {
			terms = append(terms, part.term)
		}
	}
	return terms
}

// Keyword is a word of a query.
type Keyword struct {
	// Word is as it was written, in lower case.
	Word string
	// Terms are all that it may have become in a text.
	Terms []Term
	// Weight is 1, or less for a part of a word.
	Weight float64

	isVague bool
}

// Keywords returns the distinct words of a query, without the stop words of its language.
func Keywords(text string) []Keyword { return read(text).keywords(false) }

// All is [Keywords] with the stop words.
func All(text string) []Keyword { return read(text).keywords(true) }

// KeywordsOrAll is [Keywords], or [All] for a query that has only stop words.
func KeywordsOrAll(text string) []Keyword {
	q := read(text)
	if keywords := q.keywords(false); len(keywords) > 0 {
		return keywords
	}
	return q.keywords(true)
}

// Telling drops the keywords such as "tell" and "anything", unless there are no others.
func Telling(keywords []Keyword) []Keyword {
	if telling := slices.DeleteFunc(slices.Clone(keywords), func(k Keyword) bool { return k.isVague }); len(telling) > 0 {
		return telling
	}
	return keywords
}

// Shared returns the words of the keywords that a text with these terms has. It returns
// none if those are only such as "tell" and "anything", and the query has better ones.
func Shared(keywords []Keyword, terms []Term) (shared []string) {
	counts := !slices.ContainsFunc(keywords, func(k Keyword) bool { return !k.isVague })
	sorted := slices.Sorted(slices.Values(terms))
	has := func(term Term) bool {
		_, found := slices.BinarySearch(sorted, term)
		return found
	}
	for _, keyword := range keywords {
		if slices.ContainsFunc(keyword.Terms, has) {
			shared, counts = append(shared, keyword.Word), counts || !keyword.isVague
		}
	}
	if !counts {
		return nil
	}
	return shared
}

// query is a text that has been split, and whose languages have been guessed.
type query struct {
	tokens  []token
	guessed guesses
}

func read(text string) query {
	tokens := split(nil, text, MaxQueryBytes)
	return query{tokens, guess(tokens)}
}

func (q query) keywords(withStopWords bool) []Keyword {
	var list keywordList
	for i, t := range q.tokens {
		if joined := unhyphenated(q.tokens[:i+1]); joined != nil && (!q.isStopWord(t) || !q.isStopWord(q.tokens[i-1])) {
			list.add(strings.ToLower(joined.written), 1, joined.everyTerm(q.guessed[joined.script])...)
		}
		lang := q.guessed[t.script]
		switch {
		case len(list) == MaxKeywords:
			return list
		case t.script.isUnspaced():
			list.addRun(t.word, lang, withStopWords)
		case withStopWords || !q.isStopWord(t):
			list.add(strings.ToLower(t.written), 1, t.everyTerm(lang)...)
			for _, part := range t.parts {
				list.add(part.text, partWeight, part.term)
			}
		}
	}
	return list
}

// isStopWord spares a name such as Will, except in German, which writes Sie for you.
func (q query) isStopWord(t token) bool {
	lang := q.guessed[t.script]
	return t.stopIn.has(lang) && (!t.isName || languages[lang].code == "de")
}

type keywordList []Keyword

// add joins the forms of one word, which have the same first term.
func (l *keywordList) add(word string, weight float64, terms ...Term) {
	at := slices.IndexFunc(*l, func(k Keyword) bool { return k.Terms[0] == terms[0] })
	if at >= 0 {
		known := &(*l)[at]
		known.Terms, known.Weight = appendNew(known.Terms, terms...), max(known.Weight, weight)
	} else if len(*l) < MaxKeywords {
		*l = append(*l, Keyword{Word: word, Terms: terms, Weight: weight, isVague: slices.Contains(vagueWords, word)})
	}
}

func appendNew(terms []Term, more ...Term) []Term {
	for _, term := range more {
		if !slices.Contains(terms, term) {
			terms = append(terms, term)
		}
	}
	return terms
}

func termOf(tag, stem string) Term {
	term := Term(hash(tag, stem)) &^ 1
	if strings.ContainsFunc(stem, isDigit) {
		term |= 1
	}
	return term
}

// hash is FNV-1a, folded to 32 bits.
func hash(tag, text string) uint32 {
	sum := uint64(14695981039346656037)
	for _, s := range [...]string{tag, ":", text} {
		for i := range len(s) {
			sum = (sum ^ uint64(s[i])) * 1099511628211
		}
	}
	return uint32(sum ^ sum>>32)
}
