package sqlstore

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/elizago/elizago/internal/format/words"
)

// indexedTerms is what the index of channel messages keeps of a text.
func indexedTerms(text string) string { return spellTerms(words.Append(nil, text), " ") }

// matchAnyWord writes a query for any keyword of text, which FTS5 and websearch_to_tsquery read alike.
func matchAnyWord(text string) string {
	keywords := words.KeywordsOrAll(text)
	var terms []words.Term
	for _, keyword := range keywords {
		// Nothing is ranked, so one character of a longer word, or the number in a code, would find too much.
		if keyword.Weight == 1 || utf8.RuneCountInString(keyword.Word) > 1 && !keyword.Terms[0].IsNumber() {
			terms = append(terms, keyword.Terms...)
		}
	}
	return spellTerms(terms, " OR ")
}

// spellTerms puts each between letters, so that no database takes it for a number or stems it.
func spellTerms(terms []words.Term, separator string) string {
	slices.Sort(terms)
	var spelt []string
	for _, term := range slices.Compact(terms) {
		spelt = append(spelt, "x"+strconv.FormatUint(uint64(term), 36)+"x")
	}
	return strings.Join(spelt, separator)
}
