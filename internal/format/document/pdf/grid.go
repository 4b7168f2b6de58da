package pdf

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// A wider gap than tightGap parts two cells if they stand in different columns.
	tightGap = 0.65
	// A grid has at least minColumns, since no value can be mistaken in fewer.
	minColumns, maxColumns = 3, 64
	// maxGridLines is more than a sheet of paper holds.
	maxGridLines = 200
)

// grid has the bounds of a table's columns, from left to right.
type grid []box

// alignTables sets the cells of the lines that are rows of a table, so that an empty cell keeps its place.
func alignTables(lines []line) {
	phrases := make([][]line, len(lines))
	for i, l := range lines {
		// A line that a broken word joins to another is not written by itself.
		if !l.hasRightToLeft && !l.last().isBroken && (i == 0 || !lines[i-1].last().isBroken) {
			phrases[i] = l.phrases()
		}
	}
	for start := 0; start < len(lines); {
		end := min(start+maxGridLines, len(lines))
		rows := findTable(lines[start:end], phrases[start:end])
		for i, cells := range rows {
			mayBeHeader := i == 0 || filled(cells[1:]) == len(cells)-1 && isSetApart(lines[start:start+len(rows)], i)
			lines[start+i].cells, lines[start+i].joinsRow = cells, !mayBeHeader
		}
		start += max(len(rows), 1)
	}
}

// phrases cuts a line wherever a cell may start.
func (l line) phrases() []line {
	phrases := []line{newLine(l.first())}
	for _, w := range l.words[1:] {
		p := &phrases[len(phrases)-1]
		isSign := len(p.words) == 1 && slices.Contains([]string{"$", "€", "£", "¥"}, p.first().text) && w.isFigure()
		if !isSign && (w.startsCellAfter(p.last()) || w.left-p.right > max(tightGap*min(p.last().height(), w.height()), w.pitch())) {
			phrases = append(phrases, newLine(w))
		} else {
			p.add(w)
		}
	}
	return phrases
}

// pitch is somewhat more than the width of a word's characters, and so of a space in a typewriter's font.
func (w word) pitch() float32 {
	return min(1.1*w.width()/float32(max(utf8.RuneCountInString(w.text), 1)), w.height())
}

// findTable returns the cells of each row of the table that starts at the first line, if one does.
func findTable(lines []line, phrases [][]line) [][]line {
	if len(lines) < 2 || len(phrases[0]) < max(2, len(phrases[1])-2) {
		return nil
	}
	g, count := bodyGrid(lines, phrases)
	body := len(g)
	g = g.withHeader(phrases[0])
	if count < 2 || len(g) < minColumns || len(g) > body && len(phrases[0]) < len(phrases[1]) { // It may only stand over the header.
		return nil
	}
	rows := make([][]line, count)
	for i := range rows {
		if rows[i] = g.place(phrases[i]); rows[i] == nil {
			return nil
		}
	}
	if !isTable(lines[:count], rows) {
		return nil
	}
	return rows
}

// bodyGrid takes the lines after the first for as long as they fit together. It returns where they end.
func bodyGrid(lines []line, phrases [][]line) (g grid, end int) {
	const maxLoneLines, maxRowGap = 3, 3
	first := lines[0]
	end, floor := 1, first.bottom
	for i := 1; i < len(lines) && i-end <= maxLoneLines; i++ {
		l := lines[i]
		if phrases[i] == nil || l.first().turns != first.first().turns || l.y() > first.bottom || floor-l.top > maxRowGap*l.first().height() {
			break
		}
		if floor = min(floor, l.bottom); len(phrases[i]) == 1 { // A subheading, or more of a cell, if a row follows.
			continue
		}
		wider := g.with(phrases[i])
		if l.y() > lines[end-1].bottom || len(wider) > maxColumns || wider.place(phrases[i]) == nil || len(g) > 0 && len(wider) > len(g)+2 {
			break
		}
		g, end = wider, i+1
	}
	return g, end
}

// under returns the range of the columns that a box reaches into. If it is empty, a new column would go there.
func (g grid) under(b box) (from, to int) {
	for from < len(g) && g[from].right <= b.left {
		from++
	}
	for to = from; to < len(g) && g[to].left < b.right; {
		to++
	}
	return from, to
}

// with returns a grid that has room for a row. A phrase that spans columns changes none.
func (g grid) with(phrases []line) grid {
	g = slices.Clone(g)
	for _, p := range phrases {
		switch from, to := g.under(p.box); {
		case to == from && len(g) <= maxColumns:
			g = slices.Insert(g, from, p.box)
		case to == from+1:
			g[from] = g[from].union(p.box)
		}
	}
	return g
}

// withHeader is like with, but a name may stand beside its values, as one on the left does over figures on the right.
func (g grid) withHeader(names []line) grid {
	all := g.with(names)
	lacks := func(column box, boxes grid) bool {
		from, to := boxes.under(column)
		return from == to
	}
	header := grid(nil).with(names)
	for i := 1; i < len(all); i++ {
		if a, b := all[i-1], all[i]; lacks(a, g) && lacks(b, header) || lacks(a, header) && lacks(b, g) {
			all = slices.Replace(all, i-1, i+1, a.union(b))
		}
	}
	return all
}

// place returns a cell for each column, or nil if the phrases do not fit.
func (g grid) place(phrases []line) []line {
	cells, last := make([]line, len(g)), -1
	for _, p := range phrases {
		at, to := g.under(p.box)
		if at == to && len(phrases) == 1 { // It stands between two columns, as a subheading may.
			at = max(at-1, 0)
		} else if at == to || at < last || at == last && p.first().startsCellAfter(cells[at].last()) {
			return nil
		}
		for i, w := range p.words {
			// Cells that nearly touch are one phrase, but so is a sentence that spans columns.
			if from, _ := g.under(w.box); from > at && from < to && (i == 0 || len(phrases) > 1 && w.standsOff(p.words[i-1])) {
				at = from
			}
			if cells[at].words == nil {
				cells[at] = newLine(w)
			} else {
				cells[at].add(w)
			}
		}
		last = at
	}
	return cells
}

// standsOff reports whether there is more than a space between two words, or both are figures.
func (w word) standsOff(before word) bool {
	return w.left-before.right > max(w.height()/3, w.pitch()) && (w.hasLetters() || w.isFigure()) || w.isFigure() && before.isFigure()
}

func (w word) isFigure() bool {
	return !w.hasLetters() && strings.ContainsFunc(w.text, unicode.IsDigit)
}

// isTable tells a table from justified prose, formulas and the labels of a drawing, whose gaps line up by chance.
func isTable(lines []line, rows [][]line) bool {
	const minAligned, minAlignedIfTight = 2, 9
	aligned, fullest, spaced := 0, 0, 0
	for column := range rows[0] {
		n, ok := alignment(rows, column)
		if !ok {
			return false
		}
		aligned += n
	}
	for i, cells := range rows {
		if fullest = max(fullest, filled(cells)); lines[i].hasCells() {
			spaced++
		}
	}
	return filled(rows[0]) >= minColumns && fullest >= len(rows[0])-1 && (spaced > 1 && aligned >= minAligned || aligned >= minAlignedIfTight)
}

func filled(cells []line) (count int) {
	for _, c := range cells {
		if c.words != nil {
			count++
		}
	}
	return count
}

// alignment counts the cells that have an edge or their middle in line with one just above, and reports whether they make a column.
func alignment(rows [][]line, column int) (aligned int, ok bool) {
	var cells []line
	for _, row := range rows {
		if c := row[column]; c.words != nil {
			if slices.ContainsFunc(cells[max(len(cells)-3, 0):], func(a line) bool {
				return min(abs(a.left-c.left), abs(a.right-c.right), abs(a.x()-c.x())) < c.first().height()/8
			}) {
				aligned++
			}
			cells = append(cells, c)
		}
	}
	switch {
	case rows[0][column].words != nil: // A header is often aligned otherwise.
		return aligned, 3*aligned >= 2*(len(cells)-2)
	case len(cells) == 1: // such as the only credit on a page
		return 0, cells[0].last().isFigure()
	}
	return aligned, 3*aligned >= 2*(len(cells)-1)
}

// isSetApart reports whether there is more room above a row than above the ones next to it, as there is between two tables.
func isSetApart(rows []line, i int) bool {
	room := func(i int) float32 { return rows[i-1].bottom - rows[i].top }
	usual := room(i) - rows[i].first().height()/2
	return (i > 1 && room(i-1) < usual) && (i+1 == len(rows) || room(i+1) < usual)
}

// row returns the text of a line's cells, with a tab between each two.
func (l line) row() string {
	texts := make([]string, len(l.cells))
	for i, c := range l.cells {
		if texts[i] = strings.ReplaceAll(c.text(), "\t", " "); c.words != nil && c.last().isBroken {
			texts[i] += "-"
		}
	}
	return strings.Join(texts, "\t")
}
