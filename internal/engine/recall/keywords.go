package recall

import (
	"slices"
	"strings"
	"unicode"
)

// maxKeywordBytes is how much of a query is searched for.
const maxKeywordBytes = 8000

// stopWords are sorted, and include what is left of contractions.
var stopWords = slices.Sorted(strings.FieldsSeq(`
	a about after again all also am an and any are aren as at be because been before being both but by
	can could couldn d did didn do does doesn doing don each for from had hadn has hasn have haven having
	he her here hers him his how i if in into is isn it its just ll m me might more most much must my
	no nor not of off on only or other our ours out over please re s shall she should shouldn so some such
	t than that the their theirs them then there these they this those through to too up us ve very
	was wasn we were weren what when where which while who whom whose why will with would wouldn
	you your yours`))

// keywords returns text without the English words that nearly every memory has.
func keywords(text string) string {
	words := strings.FieldsFunc(strings.ToLower(clip(text, maxKeywordBytes)), func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark)
	})
	return strings.Join(slices.DeleteFunc(words, func(word string) bool {
		_, common := slices.BinarySearch(stopWords, word)
		return common
	}), " ")
}
