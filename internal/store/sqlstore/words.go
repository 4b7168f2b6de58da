package sqlstore

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// maxTerms bounds the work of one search.
const maxTerms = 64

// splitWords returns the words of text in lower case.
func splitWords(text string) []string {
	return strings.FieldsFunc(SpaceOutWords(strings.ToLower(text)), func(r rune) bool {
		return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark)
	})
}

// maxIndexedBytes is how much of a text can be found by keyword. A tsvector holds 1 MiB.
const maxIndexedBytes = 128 << 10

// PlainWords returns the bare words to index, as Postgres would take an address or a path for one word.
func PlainWords(text string) string {
	return strings.Join(splitWords(withoutAccents(text[:min(len(text), maxIndexedBytes)])), " ")
}

// withoutAccents changes only Latin letters, as SQLite does. In other scripts a mark may be a vowel.
func withoutAccents(text string) string {
	var base rune
	return norm.NFC.String(strings.Map(func(r rune) rune {
		if !unicode.Is(unicode.Mn, r) {
			base = r
		} else if unicode.Is(unicode.Latin, base) {
			return -1
		}
		return r
	}, norm.NFD.String(text)))
}

// MatchAnyWord writes a query for any word of text, which FTS5 and websearch_to_tsquery read alike.
// Each term is quoted, so no text is syntax. Scripts without spaces are matched by pairs of characters.
func MatchAnyWord(text string) string {
	var terms []string
	add := func(term string) {
		term = `"` + term + `"`
		if len(terms) < maxTerms && !slices.Contains(terms, term) {
			terms = append(terms, term)
		}
	}
	words := splitWords(text)
	isCharacter := func(i int) bool { return i >= 0 && i < len(words) && strings.ContainsFunc(words[i], unspaced) }
	for i, word := range words {
		switch {
		case isCharacter(i) && isCharacter(i+1):
			add(word + " " + words[i+1])
		case !isCharacter(i) || !isCharacter(i-1):
			add(word)
		}
	}
	return strings.Join(terms, " OR ")
}

// SpaceOutWords makes a word of each character of a script that is written without spaces.
func SpaceOutWords(text string) string {
	if !strings.ContainsFunc(text, unspaced) {
		return text
	}
	var spaced strings.Builder
	for _, r := range text {
		if unspaced(r) {
			spaced.WriteString(" " + string(r) + " ")
		} else {
			spaced.WriteRune(r)
		}
	}
	return spaced.String()
}

func unspaced(r rune) bool {
	return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}
