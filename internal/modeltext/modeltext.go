// Package modeltext reads what language models write: XML and JSON that are wrapped
// in prose or code fences, unescaped, or cut off, and the reasoning and tool calls
// that a server has left in the text.
package modeltext

import "strings"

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
	ticks := 0
	for from := 0; ; {
		found := strings.Index(text[from:], marker)
		if found < 0 {
			return -1
		}
		at := from + found
		ticks += strings.Count(text[from:at], "`")
		from = at + len(marker)
		before, after := text[max(at-2, 0):at], text[from:min(from+1, len(text))]
		quoted := (after == `"` || after == "'") && strings.HasSuffix(before, after)
		inSentence := len(before) == 2 && before[1] == ' ' && !strings.ContainsAny(before, ".!?\n") && strings.ContainsAny(after, " .,;:)")
		if inCode := ticks%2 == 1 && strings.Contains(text[from:], "`"); !inCode && !quoted && !inSentence {
			return at
		}
	}
}
