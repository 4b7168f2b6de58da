// Package modeltext reads what language models write: XML and JSON that are wrapped
// in prose or code fences, unescaped, or cut off, and the reasoning and tool calls
// that a server has left in the text.
package modeltext

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// MayOpen reports whether text starts with marker, or could once it has grown.
func MayOpen(text, marker string) bool {
	return strings.HasPrefix(text, marker) || strings.HasPrefix(marker, text)
}

// Before cuts text at the first of the markers, or where one may be starting.
func Before(text string, markers ...string) string {
	end := len(text)
	for _, marker := range markers {
		if at := strings.Index(text, marker); at >= 0 {
			end = min(end, at)
		}
		for at := max(len(text)-len(marker), 0); at < end; at++ {
			if strings.HasPrefix(marker, text[at:]) {
				end = at
			}
		}
	}
	return text[:end]
}

// cutAnyPrefix removes the first of the prefixes that text has.
func cutAnyPrefix(text string, prefixes ...string) (string, bool) {
	for _, prefix := range prefixes {
		if rest, ok := strings.CutPrefix(text, prefix); ok {
			return rest, true
		}
	}
	return text, false
}

// indexUsed is [strings.Index] for a marker that the text uses, and does not just
// speak of: in code, in quotes, or as a word of a sentence.
func indexUsed(text, marker string) int {
	ticks, fences := 0, 0
	for from := 0; ; {
		found := strings.Index(text[from:], marker)
		if found < 0 {
			return -1
		}
		at := from + found
		passed := text[from:at]
		fences += strings.Count(passed, fence)
		if line := strings.LastIndexByte(passed, '\n'); line >= 0 {
			ticks, passed = 0, passed[line:]
		}
		ticks += strings.Count(passed, "`")
		from = at + len(marker)
		rest := text[from:]
		inCode := fences%2 == 1 && strings.Contains(rest, fence) || ticks%2 == 1 && strings.Contains(rest, "`")
		if !inCode && !isMentioned(text[:at], rest) {
			return at
		}
	}
}

// isMentioned reports whether what lies between two texts is quoted, or in the middle of a sentence.
func isMentioned(before, after string) bool {
	for _, quote := range []string{`"`, "'", "*"} {
		if strings.HasSuffix(before, quote) && strings.HasPrefix(after, quote) {
			return true
		}
	}
	word, spaced := strings.CutSuffix(before, " ")
	next, _ := utf8.DecodeRuneInString(strings.TrimPrefix(after, " "))
	return spaced && strings.TrimRight(word, ".!?\n") == word && (after != "" && after[0] == ' ' && unicode.IsLower(next) || strings.ContainsRune(".,;:)", next))
}
