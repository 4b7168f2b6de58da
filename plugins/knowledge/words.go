package knowledge

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// maxKeywords is how many words of a long message are searched for.
const maxKeywords = 64

// smallTalk holds the English words that say nothing of a message's subject.
var smallTalk = sync.OnceValue(func() map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsSeq(`
		a about after again all also am an and any anything are aren as at be because been before being but by bye
		can could d did didn do does doesn doing don each for from get give go going good goodbye got great
		had has have he hello her here hey hi him his how i if in into is isn it its just know let like ll
		m many may me might more most much must my need nice no nor not now of off oh ok okay on one or other our out over
		please re s say she should so some something sure t tell than thank thanks that the their them then there these
		they this those to too up us ve very want was wasn we well were what when where which while who whom whose why
		will with would yeah yes you your`) {
		words[word] = true
	}
	return words
})

// keywords returns the distinct words of text that could name its subject.
func keywords(text string) []string {
	var found []string
	for _, word := range words(text) {
		if len(found) < maxKeywords && !smallTalk()[word] && !slices.Contains(found, word) {
			found = append(found, word)
		}
	}
	return found
}

// mentions reports whether text has a form of one of the keywords.
func mentions(text string, keywords []string) bool {
	return slices.ContainsFunc(words(text), func(word string) bool {
		return slices.ContainsFunc(keywords, func(keyword string) bool { return sameStem(word, keyword) }) && !smallTalk()[word]
	})
}

// sameStem lets two words differ in their endings. It can be generous, as it
// only vets what a search has found.
func sameStem(a, b string) bool {
	const minStem = 3
	shorter, shared := min(len(a), len(b)), 0
	for shared < shorter && a[shared] == b[shared] {
		shared++
	}
	isNumber := unicode.IsDigit(rune(a[0]))
	return a == b || !isNumber && shared >= minStem && 3*shared >= 2*shorter
}

// words splits text, without case or accents. In a script that has no spaces,
// every pair of characters counts as a word.
func words(text string) []string {
	plain := strings.Map(func(r rune) rune {
		if r >= '\u0300' && r <= '\u036f' {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(text))
	var found []string
	for word := range strings.FieldsFuncSeq(norm.NFC.String(plain), isSeparator) {
		if !strings.ContainsFunc(word, isUnspaced) {
			found = append(found, word)
			continue
		}
		found = append(found, strings.FieldsFunc(word, isUnspaced)...)
		for run := range strings.FieldsFuncSeq(word, func(r rune) bool { return !isUnspaced(r) }) {
			characters := []rune(run)
			for i := range max(1, len(characters)-1) {
				found = append(found, string(characters[i:min(i+2, len(characters))]))
			}
		}
	}
	return found
}

func isSeparator(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) }

func isUnspaced(r rune) bool {
	return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}
