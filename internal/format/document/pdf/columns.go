package pdf

import (
	"cmp"
	"slices"
	"unicode"
	"unicode/utf8"
)

// joinColumns makes rows of a table that is drawn column by column.
// It leaves columns of prose alone, and blocks with no figures, such as two addresses.
func joinColumns(lines []line) []line {
	cells := stackedCells(lines)
	slices.SortStableFunc(cells, func(i, j int) int {
		return cmp.Or(cmp.Compare(lines[i].first().turns, lines[j].first().turns), cmp.Compare(lines[i].y(), lines[j].y()))
	})
	var rows []int // of the table so far, from the bottom up
	for len(cells) > 0 {
		first, count := lines[cells[0]], 1
		for ; count < len(cells); count++ {
			if l := lines[cells[count]]; l.first().turns != first.first().turns || l.y()-first.y() > first.height()/4 {
				break
			}
		}
		if n := len(rows); n > 0 && first.bottom-lines[rows[n-1]].top > 2*first.height() {
			rows = nil
		}
		// A header of several lines is left to joinRows, which keeps each name together.
		isTop := count == len(cells) || lines[cells[count]].bottom-first.top > first.height()/2
		if level := cells[:count]; joinLevel(lines, level, len(rows) > 0 && isTop && count >= minColumns) {
			// A row whose first cell is empty was drawn after those below it.
			rows = append(rows, slices.Min(level))
			for i := len(rows) - 1; i > 0 && rows[i] > rows[i-1]; i-- {
				lines[rows[i]], lines[rows[i-1]] = lines[rows[i-1]], lines[rows[i]]
				rows[i], rows[i-1] = rows[i-1], rows[i]
			}
		} else {
			rows = nil
		}
		cells = cells[count:]
	}
	return slices.DeleteFunc(lines, func(l line) bool { return l.words == nil })
}

// stackedCells returns the indexes of the lines that are cells, and have others of their column before or after them.
func stackedCells(lines []line) []int {
	const minRows = 3
	var cells []int
	var top box
	for start, end := 0, 1; start < len(lines); start, end = end, end+1 {
		if !lines[start].looksLikeCells() {
			continue
		}
		for end < len(lines) && lines[end].looksLikeCells() && lines[end].intersect(lines[end-1].box).width() > 0 {
			end++
		}
		// A column that is mostly empty is short, but starts level with the one before.
		isSparse := len(cells) > 0 && cells[len(cells)-1] == start-1 && lines[start].isLevelWith(top) && !lines[end-1].hasCells() && lines[end-1].last().isFigure()
		if end-start < minRows && !isSparse {
			continue
		}
		top = lines[start].box
		for i := start; i < end; i++ {
			cells = append(cells, i)
		}
	}
	return cells
}

// looksLikeCells reports whether a line is one short cell, or several of any length.
func (l line) looksLikeCells() bool {
	const maxCellBytes = 40
	size := 0
	for _, w := range l.words {
		size += len(w.text)
	}
	initial, _ := utf8.DecodeRuneInString(l.first().text)
	return !l.hasRightToLeft && !l.last().isBroken && (l.hasCells() || size <= maxCellBytes && !unicode.IsLower(initial))
}

func (l line) hasCells() bool {
	for i := 1; i < len(l.words); i++ {
		if l.words[i].startsCellAfter(l.words[i-1]) {
			return true
		}
	}
	return false
}

// joinLevel moves the words of some level lines to the earliest of them, if they make a row.
// Words alone make one only as a header.
func joinLevel(lines []line, level []int, isHeader bool) bool {
	var words []word
	hasFigure := false
	for _, i := range level {
		words = append(words, lines[i].words...)
		hasFigure = hasFigure || !slices.ContainsFunc(lines[i].words, word.hasLetters)
	}
	if len(level) == 1 || !hasFigure && !isHeader {
		return false
	}
	slices.SortStableFunc(words, func(a, b word) int { return cmp.Compare(a.left, b.left) })
	for i := 1; i < len(words); i++ {
		if words[i].left < words[i-1].x() {
			return false // They overlap.
		}
	}
	row := newLine(words[0])
	row.add(words[1:]...)
	for _, i := range level {
		lines[i] = line{}
	}
	lines[slices.Min(level)] = row
	return true
}
