package passage

import "slices"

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
		setApart := r.afterBlank && i == first+1 && !rows[first].marked && (r.marked || i+1 < len(rows) && wordsForValues(r, rows[i+1]))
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
