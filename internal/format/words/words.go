// Package words turns text into the terms by which it is found.
package words

import (
	"hash/fnv"
	"slices"
	"strings"
	"unicode"
)

// Term stands for the stem of a word. It is the same in every process.
type Term uint32

// IsNumber reports whether the word has a digit.
func (t Term) IsNumber() bool { return t&1 == 1 }

// Append adds the terms of a text that is to be found, stop words included, in their order.
func Append(terms []Term, text string) []Term {
	for _, word := range split(text) {
		terms = append(terms, termOf(word))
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
}

// Keywords returns the distinct words of a query, without its stop words.
func Keywords(text string) []Keyword {
	return slices.DeleteFunc(All(text), func(k Keyword) bool { return slices.Contains(stopWords, k.Word) })
}

// MaxKeywords is how many words of a query count.
const MaxKeywords = 64

// All is [Keywords] with the stop words.
func All(text string) (keywords []Keyword) {
	for _, word := range split(text) {
		if len(keywords) < MaxKeywords && !slices.ContainsFunc(keywords, func(k Keyword) bool { return k.Terms[0] == termOf(word) }) {
			keywords = append(keywords, Keyword{word, []Term{termOf(word)}, 1})
		}
	}
	return keywords
}

// Shared returns the words of the keywords that a text with these terms has.
func Shared(keywords []Keyword, terms []Term) (shared []string) {
	for _, keyword := range keywords {
		if slices.ContainsFunc(keyword.Terms, func(term Term) bool { return slices.Contains(terms, term) }) {
			shared = append(shared, keyword.Word)
		}
	}
	return shared
}

func split(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) })
}

func termOf(word string) Term {
	if strings.ContainsFunc(word, unicode.IsDigit) {
		return hash(word) | 1
	}
	for _, ending := range []string{"ing", "ed", "es", "s", "e"} {
		if stem, ok := strings.CutSuffix(word, ending); ok && len(stem) > 2 {
			return hash(stem) &^ 1
		}
	}
	return hash(word) &^ 1
}

func hash(word string) Term {
	sum := fnv.New32a()
	sum.Write([]byte(word))
	return Term(sum.Sum32())
}

var stopWords = strings.Fields(`
	a about after again all also am an and any are aren as at be because been before being both but by
	can could couldn d did didn do does doesn doing don each for from had hadn has hasn have haven having
	he her here hers him his how i if in into is isn it its just ll m me might more most much must my
	no nor not of off on only or other our ours out over please re s shall she should shouldn so some such
	t than that the their theirs them then there these they this those through to too up us ve very
	was wasn we were weren what when where which while who whom whose why will with would wouldn
	you your yours`)
