package document

import (
	"strings"
	"unicode/utf8"
)

const (
	// maxPassageBytes is about 300 tokens, which the smallest embedding models take whole.
	maxPassageBytes = 1200
	// overlapBytes lets a statement that a cut runs through be whole on one side.
	overlapBytes = 160
)

// breaks lists the places to cut at, best first.
var breaks = [][]string{
	{"\n\n"},
	{". ", ".\n", "? ", "?\n", "! ", "!\n", "。", "？", "！"},
	{"\n"},
	{" ", "\t"},
}

// split cuts text into pieces of at most size bytes. Unless the cut is between
// paragraphs, the next piece repeats up to overlap bytes, which must be under half of size.
func split(text string, size, overlap int) []string {
	var pieces []string
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		if len(text) <= size {
			return append(pieces, text)
		}
		head := Head(text, size)
		pieces = append(pieces, strings.TrimSpace(head))
		next := len(head)
		if !strings.HasSuffix(head, "\n\n") {
			next -= repeated(head, overlap)
		}
		text = text[next:]
	}
	return pieces
}

// Head returns the start of text, cut at the best break within size bytes.
func Head(text string, size int) string {
	if len(text) <= size {
		return text
	}
	window := text[:runeStart(text, size)]
	for _, equals := range breaks {
		end := 0
		for _, mark := range equals {
			if i := strings.LastIndex(window, mark); i >= size/2 {
				end = max(end, i+len(mark))
			}
		}
		if end > 0 {
			return window[:end]
		}
	}
	return window
}

// repeated says how much of the end of head to repeat, in whole words if it has any.
func repeated(head string, overlap int) int {
	tail := head[runeStart(head, len(head)-overlap):]
	return len(tail) - (strings.IndexAny(tail, " \t\n") + 1)
}

// runeStart moves an index back to the start of its character.
func runeStart(text string, i int) int {
	for i > 0 && i < len(text) && !utf8.RuneStart(text[i]) {
		i--
	}
	return i
}
