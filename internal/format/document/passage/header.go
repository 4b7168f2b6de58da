package passage

import (
	"slices"
	"strings"
)

// verdict says whether a row is the header of those below it.
type verdict int

const (
	isData verdict = iota
	// mayBeHeader is a row of words above rows of words.
	mayBeHeader
	isHeader
)

// findHeader returns the first row that is not a title, and what it is.
func findHeader(rows []row, sheet bool) (int, verdict) {
	rows = firstTable(rows)
	width := 0
	for _, r := range rows {
		width = max(width, len(r.cells))
	}
	first := slices.IndexFunc(rows, func(r row) bool { return 2*len(r.cells) > width })
	if width == 1 && len(rows) > 2 && rows[1].afterBlank && !rows[2].afterBlank && (rows[1].marked || !rows[0].marked) {
		first = 1
	}
	found, best := first, judge(rows[first:], sheet)
	// A row such as "Exported by, Ann" looks like a header too, so look for a better one below.
	widest := len(rows[first].cells)
	for i := first + 1; i < len(rows); i++ {
		r := rows[i]
		setApart := r.afterBlank && i == first+1 && !rows[first].marked
		better := len(r.cells) > widest || len(r.cells) == widest && (setApart || isTier(rows[i-1], r))
		if better && (best != isHeader || i == found+1 || r.afterBlank) {
			next := judge(rows[i:], sheet)
			if next == isHeader || next == mayBeHeader && best != isHeader && r.afterBlank && len(r.cells) > widest {
				found, best = i, next
			}
		}
		widest = max(widest, len(r.cells))
	}
	if best == isHeader && hasRival(rows[found:], sheet) {
		return found + 1, mayBeHeader // Each passage gets both, and no value gets a wrong name.
	}
	return found, best
}

// hasRival reports whether the row under a header could as well be the header, under a title with commas.
func hasRival(rows []row, sheet bool) bool {
	return len(rows) > 3 && !rows[0].marked && len(rows[1].cells) == len(rows[0].cells) && !hasValue(rows[1]) && hasValue(rows[2]) &&
		len(new(layout).plain(rows[0].cells)) <= maxTitleBytes && len(new(layout).plain(rows[1].cells)) <= maxHeaderBytes &&
		wordsForValues(rows[1], rows[2]) && judge(rows[1:], sheet) == isHeader
}

// wordsForValues reports whether a row has words in a column where another has a number or a date.
func wordsForValues(r, other row) bool {
	return slices.ContainsFunc(other.cells, func(value cell) bool {
		c, found := cellAt(r.cells, value.column)
		return found && c.is() == words && (value.is() == number || value.is() == date)
	})
}

// firstTable cuts rows at the first blank one that follows a table.
func firstTable(rows []row) []row {
	const fewestRows = 3
	run := 0
	for i, r := range rows {
		if r.afterBlank {
			if run >= fewestRows {
				return rows[:i]
			}
			run = 0
		}
		if len(r.cells) > 1 {
			run++
		}
	}
	return rows
}

// isTier reports whether upper groups the columns of lower, as years do quarters.
func isTier(upper, lower row) bool {
	isTitle := len(upper.cells) == 1 && upper.cells[0].column <= lower.cells[0].column
	return !isTitle && !lower.afterBlank && slices.ContainsFunc(upper.cells, func(c cell) bool {
		left, _ := cellAt(lower.cells, c.column)
		right, _ := cellAt(lower.cells, c.column+c.columns-1)
		return left != nil && right != nil && left != right
	})
}

// isSubheader reports whether the first row under a header adds to its names, as units do.
func isSubheader(header row, rows []row) bool {
	top := rows[0]
	if top.afterBlank || top.cells[0].column <= header.cells[0].column && (!top.marked || len(top.cells) < 2 || rows[1].marked) {
		return false
	}
	names, values := vote(top, firstTable(rows)[1:])
	isValue := func(c cell) bool { return c.is() == number || c.is() == date }
	return names > 0 && values == 0 && !slices.ContainsFunc(top.cells, isValue) && hasValue(rows[1]) && len(rows[1].cells) >= len(top.cells)
}

// judge compares the first row with those below it: a header has names where they have values.
func judge(rows []row, sheet bool) verdict {
	top, below := rows[0], firstTable(rows)[1:]
	if top.marked && (len(below) == 0 || slices.ContainsFunc(below, func(r row) bool { return !r.marked })) {
		return isHeader
	}
	if len(below) == 0 {
		return isData
	}
	if isScale(top.cells) && !isScale(below[0].cells) {
		return isHeader
	}
	names, values := vote(top, below)
	// Tables in running text are often forms, or only there for the layout.
	isProse := func(c cell) bool {
		return len(c.text) > maxTitleBytes || strings.HasSuffix(c.text, ":") && !hasValue(top)
	}
	switch {
	case values > 0 && values >= names, !sheet && slices.ContainsFunc(top.cells, isProse):
		return isData
	case names > 0 && (sheet || len(below) > 1):
		return isHeader
	}
	return mayBeHeader
}

// vote counts the cells of top that stand out from their columns, and those that fit in.
func vote(top row, below []row) (names, values int) {
	numerals := 0 // such as years or sizes, of which a header has several or none
	for i := range top.cells {
		c := &top.cells[i]
		column := compare(c, below)
		switch mostlyValues := column.values > 0 && 3*column.values >= 2*column.cells; {
		case c.is() == missing:
		case c.is() == number && !hasPoint(c.text) && column.cells > 1 && column.decimals == column.cells:
			numerals++
		case column.alike:
			values++
		case c.is() == year && mostlyValues:
			numerals++
		case c.is() == number, c.is() == code && column.codes > 0:
		case mostlyValues:
			names++
		case c.is() == words && column.cells > 3 && (2*column.distinct <= column.cells || column.unlike == column.cells):
			names++
		}
	}
	if numerals > 1 {
		names += numerals
	}
	return names, values
}

// column sums up the cells below one.
type column struct {
	cells, distinct, values, codes, decimals int
	unlike                                   int  // those that are far longer, or in another case
	alike                                    bool // one has the same text, or is the same kind of value
}

func compare(top *cell, below []row) column {
	var sum column
	seen := make([]string, 0, lookahead)
	sameKind := 0
	for _, r := range below {
		c, found := cellAt(r.cells, top.column)
		if !found || c.is() == missing || len(r.cells) == 1 && r.afterBlank {
			continue
		}
		sum.cells++
		if !slices.Contains(seen, c.text) {
			seen = append(seen, c.text)
		}
		if c.is() != words {
			sum.values++
		}
		if len(c.text) > 2*len(top.text) || caseOf(c.text) != caseOf(top.text) {
			sum.unlike++
		}
		if c.is() == number && hasPoint(c.text) {
			sum.decimals++
		}
		switch c.is() {
		case words:
		case code:
			sum.codes++
			if top.is() == code && sameShape(top.text, c.text) {
				sameKind++
			}
		case top.is():
			sameKind++
		case year:
			if top.is() == number {
				sameKind++
			}
		}
	}
	sum.distinct = len(seen)
	sum.alike = 2*sameKind > sum.cells || slices.Contains(seen, top.text) && sum.values == 0
	return sum
}

// endsBefore reports whether another table starts at the first of these rows of a sheet.
func (l *layout) endsBefore(rows []row) bool {
	setApart := rows[0].afterBlank || rows[0].marked || len(rows[0].cells) > len(l.columns)
	if l.rows == 0 || !setApart || isNumeric(rows[0]) {
		return false
	}
	at, verdict := findHeader(rows, true)
	if verdict == isData || at+1 == len(rows) || slices.ContainsFunc(rows[:at+1], isNumeric) {
		return false // A total is often bold and set apart, like a header.
	}
	top, next := rows[at], rows[at+1]
	if _, values := vote(top, firstTable(rows[at:])[1:]); values > 0 && !top.marked {
		return false
	}
	if verdict == isHeader && (wordsForValues(top, next) || hasValue(next) && (at > 0 || len(top.cells) != len(l.columns))) {
		return true
	}
	// Rows of words differ in many ways, so they start a table only if they do not fit this one.
	misfit := wordsForValues(top, l.sample) && wordsForValues(next, l.sample) || len(top.cells) > len(l.columns)
	return rows[0].afterBlank && (misfit || top.marked && verdict == isHeader)
}

func isNumeric(r row) bool {
	for i := range r.cells {
		if r.cells[i].is() == number {
			return !isScale(r.cells)
		}
	}
	return false
}

func hasValue(r row) bool {
	return slices.ContainsFunc(r.cells, func(c cell) bool { return c.is() != words && c.is() != code })
}

// HasHeader reports whether the first of these records is clearly the header of the others.
func HasHeader(records [][]string) bool {
	var rows []row
	for _, record := range records {
		var r row
		for i, text := range record {
			r.cells = append(r.cells, cell{text: oneLine(text), column: i, columns: 1})
		}
		rows = append(rows, r)
	}
	return len(rows) > 2 && judge(rows, false) == isHeader
}
