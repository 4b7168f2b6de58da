package connector

import (
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	// maxFenceLine bounds what is repeated at the top of each part of a code block.
	maxFenceLine = 40
	// minText leaves a part room for some text between two fences.
	minText = 100
)

// boundaries are the places for a cut, best first.
var boundaries = [][]string{{"\n\n"}, {"\n"}, {". ", "! ", "? ", "。", "！", "？"}, {" "}}

// width is the length of a text in UTF-16 code units, which is how the platforms count.
func width(text string) (units int) {
	for _, r := range text {
		units += utf16.RuneLen(r)
	}
	return units
}

// fenceOf returns the backticks with which a line opens a code block, or "".
func fenceOf(line string) string {
	line = strings.TrimSpace(line)
	language := strings.TrimLeft(line, "`")
	if fence := line[:len(line)-len(language)]; len(fence) >= 3 && len(line) <= maxFenceLine && !strings.Contains(language, "`") {
		return fence
	}
	return ""
}

// closes reports whether a line ends the code block that fence opened.
func closes(line, fence string) bool {
	line = strings.TrimSpace(line)
	return line == fenceOf(line) && len(line) >= len(fence)
}

// split cuts Markdown into parts of at most limit units. A code block that is cut
// is closed, and opened again in the next part.
func split(text string, limit int) (parts []string) {
	add := func(part string) {
		part = strings.TrimRightFunc(strings.TrimLeft(part, "\r\n"), unicode.IsSpace)
		if part != "" {
			parts = append(parts, part)
		}
	}
	text = strings.TrimSpace(strings.ToValidUTF8(text, "\uFFFD"))
	reopened := ""
	for fitting(text, limit-width(reopened)) < len(text) {
		at := cutPoint(text, limit-width(reopened)-len("\n")-maxFenceLine)
		head, rest := reopened+text[:at], text[at:]
		opener, start, end := openBlock(head)
		text, reopened = rest, opener+"\n"
		next, after, _ := strings.Cut(rest, "\n")
		switch {
		case opener == "":
			reopened = ""
		case strings.TrimSpace(head[end:]) == "": // The block has only just begun.
			head = head[:start]
		case closes(next, fenceOf(opener)): // It was about to end.
			text, reopened = after, ""
			fallthrough
		default:
			head = strings.TrimSuffix(head, "\n") + "\n" + fenceOf(opener)
		}
		add(head)
	}
	add(reopened + text)
	return parts
}

// fitting returns how many bytes of text fit into limit units.
func fitting(text string, limit int) int {
	for i, r := range text {
		limit -= utf16.RuneLen(r)
		if limit < 0 {
			return i
		}
	}
	return len(text)
}

// cutPoint takes the best boundary that leaves the part at least half full.
func cutPoint(text string, limit int) int {
	end := fitting(text, limit)
	for _, marks := range boundaries {
		best := 0
		for _, mark := range marks {
			if i := strings.LastIndex(text[:end], mark); i >= end/2 {
				best = max(best, i+len(mark))
			}
		}
		if best > 0 {
			return best
		}
	}
	// Keep an accent with its letter, and the pieces of an emoji together.
	const joiner = '\u200d'
	for at := end; at > end/2; {
		before, size := utf8.DecodeLastRuneInString(text[:at])
		after, _ := utf8.DecodeRuneInString(text[at:])
		if before != joiner && after != joiner && !unicode.In(after, unicode.Mark, unicode.Sk) {
			return at
		}
		at -= size
	}
	return end
}

// openBlock finds the first line of the code block in which text ends, and where that line is.
func openBlock(text string) (opener string, start, end int) {
	at := 0
	for line := range strings.Lines(text) {
		if opener == "" && fenceOf(line) != "" {
			opener, start, end = strings.TrimSpace(line), at, at+len(line)
		} else if opener != "" && closes(line, fenceOf(opener)) {
			opener = ""
		}
		at += len(line)
	}
	return opener, start, end
}
