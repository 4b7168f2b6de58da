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
