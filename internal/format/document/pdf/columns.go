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
	for len(cells) > 0 {
		first, count := lines[cells[0]], 1
		for ; count < len(cells); count++ {
			if l := lines[cells[count]]; l.first().turns != first.first().turns || l.y()-first.y() > first.height()/4 {
				break
			}
		}
		joinLevel(lines, cells[:count])
		cells = cells[count:]
	}
	return slices.DeleteFunc(lines, func(l line) bool { return l.words == nil })
}

// stackedCells returns the indexes of the lines that are cells, and have others of their column before or after them.
func stackedCells(lines []line) []int {
	const minRows = 3
	var cells []int
	for start, end := 0, 1; start < len(lines); start, end = end, end+1 {
		if !lines[start].looksLikeCells() {
			continue
		}
		for end < len(lines) && lines[end].looksLikeCells() && lines[end].intersect(lines[end-1].box).width() > 0 {
			end++
		}
		for i := start; i < end && end-start >= minRows; i++ {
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
func joinLevel(lines []line, level []int) {
	var words []word
	hasFigure := false
	for _, i := range level {
		words = append(words, lines[i].words...)
		hasFigure = hasFigure || !slices.ContainsFunc(lines[i].words, word.hasLetters)
	}
	if len(level) == 1 || !hasFigure {
		return
	}
	slices.SortStableFunc(words, func(a, b word) int { return cmp.Compare(a.left, b.left) })
	for i := 1; i < len(words); i++ {
		if words[i].left < words[i-1].x() {
			return // They overlap.
		}
	}
	row := newLine(words[0])
	row.add(words[1:]...)
	for _, i := range level {
		lines[i] = line{}
	}
	lines[slices.Min(level)] = row
}
