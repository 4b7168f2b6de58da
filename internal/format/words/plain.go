package words

import (
	"strings"
	"unicode"
)

// Split returns a text's words in lower case, and stems none. It takes each letter of a script
// without case as a word, since most of those have no spaces either.
func Split(text string) []string {
	var spaced strings.Builder
	for _, r := range strings.ToLower(text) {
		switch {
		case unicode.IsLower(r), unicode.IsDigit(r):
			spaced.WriteRune(r)
		case unicode.IsLetter(r):
			spaced.WriteString(" " + string(r) + " ")
		default:
			spaced.WriteByte(' ')
		}
	}
	return strings.Fields(spaced.String())
}
