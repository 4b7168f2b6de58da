package passage

import (
	"strings"
	"unicode/utf8"
)

// breaks lists the places to cut at, best first.
var breaks = [][]string{
	{"\n\n"},
	{". ", ".\n", "? ", "?\n", "! ", "!\n", "。", "？", "！", "؟ ", "। "},
	{"\n"},
	{" ", "\t"},
	{",", ";", ">", "、", "，"},
}

// head returns the start of text, cut at the best break in the second half of size bytes.
func head(text string, size int) string {
	if len(text) <= size {
		return text
	}
	window := text[:runeStart(text, size)]
	for _, equals := range breaks {
		end := 0
		for _, mark := range equals {
			if i := strings.LastIndex(window[size/2:], mark); i >= 0 {
				end = max(end, size/2+i+len(mark))
			}
		}
		if end > 0 {
			return window[:end]
		}
	}
	return window
}

// tail returns at most size bytes from the end of text, in whole words if it has any.
func tail(text string, size int) string {
	if len(text) <= size {
		return text
	}
	end := text[runeStart(text, len(text)-size+utf8.UTFMax-1):]
	return strings.TrimLeft(end[strings.IndexAny(end, " \t\n")+1:], " \t\n")
}

// Shorten leaves out the middle of a name that is over size bytes, which must be 40 or more.
// Names that are alike tend to differ at one end.
func Shorten(name string, size int) string {
	if len(name) <= size {
		return name
	}
	const ellipsis = " … "
	start := strings.TrimSpace(head(name, size/2))
	return start + ellipsis + tail(name, size-len(start)-len(ellipsis))
}

// runeStart moves an index back to the start of its character.
func runeStart(text string, i int) int {
	for i > 0 && i < len(text) && !utf8.RuneStart(text[i]) {
		i--
	}
	return i
}
