package passage

import (
	"regexp"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// terminalColor matches the escape sequences in a log that was written for a terminal.
var terminalColor = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("\x1b\\[[0-9;]*[mK]") })

// clean removes what cannot be seen, yet would keep a word from being found.
func clean(text string) string {
	if isPlainASCII(text) {
		return text
	}
	if strings.Contains(text, "\x1b[") {
		text = terminalColor().ReplaceAllLiteralString(text, "")
	}
	return norm.NFC.String(strings.Map(func(r rune) rune {
		switch {
		case r == '\n', r == '\t':
			return r
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r), r == '\u00ad', r == '\u200b', r == '\ufeff':
			return -1
		}
		return r
	}, text))
}

func isPlainASCII(text string) bool {
	for i := range len(text) {
		if c := text[i]; c > '~' || c < ' ' && c != '\n' && c != '\t' {
			return false
		}
	}
	return true
}

// oneLine cleans text, and leaves one space between its words.
func oneLine(text string) string {
	text = strings.TrimSpace(clean(text))
	if !strings.ContainsAny(text, "\n\t") && !strings.Contains(text, "  ") {
		return text
	}
	var line strings.Builder
	for word := range strings.FieldsSeq(text) {
		if line.Len() > 0 {
			line.WriteByte(' ')
		}
		line.WriteString(word)
	}
	return line.String()
}
