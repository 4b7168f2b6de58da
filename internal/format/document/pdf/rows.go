package pdf

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// maxCellLines is the most lines that are taken for one cell, and not for a column of prose.
	maxCellLines = 8
	// A column that is drawn by itself has at least minRows cells, of at most maxCellWords.
	minRows, maxCellWords = 3, 3
)

func (w word) startsCellAfter(before word) bool {
	// The lesser height, as a note's is that of its whole field.
	return w.left-before.right > cellGap*min(before.height(), w.height())
}

// joinRows puts each row of a table on one line, if its cells wrap or are drawn column by column.
func joinRows(lines []line) []line {
	var rows []line
	for len(lines) > 0 {
		if count := joinColumn(rows, lines); count > 0 {
			lines = lines[count:]
			continue
		}
		l := lines[0]
		start := rowStart(rows, l)
		rows, lines = append(rows, l), lines[1:]
		for _, part := range rows[start+1:] {
			rows[start].add(part.words...)
		}
		rows = rows[:start+1]
	}
	return rows
}

// joinColumn adds the first of the lines to the rows that they stand beside, if they are a column of short cells.
// It returns how many it added.
func joinColumn(rows, lines []line) int {
	const maxRows = 200 // on a page
	top := len(rows) - 1
	for top >= 0 && len(rows)-top < maxRows && rows[top].y() < lines[0].bottom && rows[top].right < lines[0].left {
		top--
	}
	if top < 0 || len(rows)-top < minRows {
		return 0
	}
	var beside []int
	for row := top; row < len(rows) && len(beside) < len(lines); row++ {
		cell := lines[len(beside)]
		if !cell.isLevelWith(rows[row].box) {
			continue // The row's cell is empty.
		}
		initial, _ := utf8.DecodeRuneInString(cell.first().text)
		if !cell.isRightOf(rows[row]) || len(cell.words) > maxCellWords || cell.width() > 12*cell.height() || unicode.IsLower(initial) {
			return 0
		}
		beside = append(beside, row)
	}
	if len(beside) < max(minRows, (len(rows)-top)/2) {
		return 0
	}
	for i, row := range beside {
		rows[row].add(lines[i].words...)
	}
	return len(beside)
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
	hasLetters := func(w word) bool { return strings.ContainsFunc(w.text, unicode.IsLetter) }
	return start > 0 && l.left > row.words[start-1].right && l.left < last.right &&
		slices.ContainsFunc(row.words[start:], hasLetters) && slices.ContainsFunc(l.words, hasLetters) &&
		!row.hasRightToLeft && !l.hasRightToLeft
}
