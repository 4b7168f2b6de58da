package pdf

import (
	"slices"
	"strings"
	"unicode"
)

// maxCellLines is the most lines that are taken for one cell, and not for a column of prose.
const maxCellLines = 8

func (w word) startsCellAfter(before word) bool {
	// The lesser height, as a note's is that of its whole field.
	return w.left-before.right > cellGap*min(before.height(), w.height())
}

func (w word) hasLetters() bool { return strings.ContainsFunc(w.text, unicode.IsLetter) }

// joinRows puts each row of a table on one line, even if its cells wrap.
func joinRows(lines []line) []line {
	var rows []line
	for _, l := range lines {
		start := rowStart(rows, l)
		rows = append(rows, l)
		for _, part := range rows[start+1:] {
			rows[start].add(part.words...)
		}
		rows = rows[:start+1]
	}
	return rows
}

// isRightOf is false for right-to-left lines, which must stay apart to be put in order.
func (l line) isRightOf(other line) bool {
	return l.left > other.right && l.first().turns == other.first().turns && !l.hasRightToLeft && !other.hasRightToLeft
}

// rowStart returns the first of the lines that make one row with l, or len(lines) if l starts a row.
func rowStart(lines []line, l line) int {
	start := len(lines)
	if start > 0 && wrapsLastCell(lines[start-1], l) {
		return start - 1
	}
	// A new cell goes back up, to the right of the lines of the cell before.
	for start > 0 && lines[start-1].bottom < l.top-l.first().height()/4 && l.isRightOf(lines[start-1]) {
		if start--; len(lines)-start > maxCellLines {
			return len(lines)
		}
	}
	if start < len(lines) && lines[start].top < l.bottom-maxCellLines*l.height()/2 {
		return len(lines)
	}
	return start
}

// wrapsLastCell reports whether l has more of the words in a row's last cell.
func wrapsLastCell(row, l line) bool {
	const maxRowWords = 300
	last := row.last()
	if len(row.words) > maxRowWords {
		return false
	}
	if gap := last.bottom - l.top; abs(gap) > last.height()/2 || l.left < row.left+2*last.height() || l.first().turns != last.turns {
		return false
	}
	start := len(row.words) - 1
	for start > 0 && !row.words[start].startsCellAfter(row.words[start-1]) {
		start--
	}
	return start > 0 && l.left > row.words[start-1].right && l.left < last.right &&
		slices.ContainsFunc(row.words[start:], word.hasLetters) && slices.ContainsFunc(l.words, word.hasLetters) &&
		!row.hasRightToLeft && !l.hasRightToLeft
}
