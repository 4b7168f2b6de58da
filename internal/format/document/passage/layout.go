package passage

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
)

const (
	// maxHeaderBytes bounds a header line that each passage repeats.
	maxHeaderBytes = 400
	// maxNameBytes bounds a column's name beside a value, and what stands for a row that is cut.
	maxNameBytes = 80
)

// layout is how the rows of one table are written.
//
// Small models lose count of columns, so each value gets its column's name. But that
// would garble a table whose header is a wrong guess, and two columns need no counting.
// Such tables have their header as a line at the top of each passage.
type layout struct {
	title    string // with a line end, or empty
	header   string // likewise
	names    []cell
	labelled bool

	columns []cell // those in use, in order
	sample  row    // of data
	rows    int
}

// start takes the titles and the header from the front of the queue, and writes them.
func (t *Table) start() {
	at, verdict := findHeader(t.queue, t.sheet)
	titles, rows := t.queue[:at], t.queue[at:]
	l, sample := new(layout), firstTable(rows)
	if verdict != isData {
		titles, rows = l.takeHeader(titles, rows)
	}
	l.columns, l.sample = columnsOf(l.names, sample), sample[len(sample)-1]
	t.layout, t.queue = l, rows

	w := t.w
	open := w.tables
	w.tables = nil // What follows is not for a cell.
	defer func() { w.tables = open }()
	lines := []string{w.caption()}
	if len(titles) > 0 {
		lines = nil
	}
	w.Break()
	for _, title := range titles {
		lines = append(lines, new(layout).plain(title.cells))
		w.Record(lines[len(lines)-1])
	}
	l.title = titleOf(lines, w.body)

	header := l.plain(l.names)
	l.labelled = verdict == isHeader && len(l.columns) > 2 || len(header) > maxHeaderBytes
	if len(header) > maxHeaderBytes {
		w.Line(header)
		l.title = titleOf(lines, w.body)
	} else if header != "" {
		w.keep(l.title, header)
		l.header = header + "\n"
	}
	w.last = block{table: t}
	for i := range l.names {
		l.names[i].text = Shorten(l.names[i].text, maxNameBytes)
	}
}

// takeHeader makes names of the first row, of the tiers above it and of the units below it. It returns the other rows.
func (l *layout) takeHeader(titles, rows []row) (otherTitles, data []row) {
	l.names, data = slices.Clone(rows[0].cells), rows[1:]
	for len(titles) > 0 && isTier(titles[len(titles)-1], rows[0]) {
		l.names, titles = joinTiers(titles[len(titles)-1].cells, l.names), titles[:len(titles)-1]
	}
	if n := len(titles); n > 0 && groupsTwins(titles[n-1], l.names) {
		l.names, titles = joinTiers(stretch(titles[n-1].cells), l.names), titles[:n-1]
	}
	if len(data) > 2 && isSubheader(rows[0], data) {
		l.names, data = joinTiers(l.names, data[0].cells), data[1:]
	}
	return titles, data
}

// groupsTwins reports whether columns have the same name, and upper starts a cell above the first of each group.
func groupsTwins(upper row, names []cell) bool {
	counts := map[string]int{}
	for _, name := range names {
		counts[name.text]++
	}
	first := slices.IndexFunc(names, func(name cell) bool { return counts[name.text] > 1 })
	return first >= 0 && !slices.ContainsFunc(names, func(name cell) bool {
		above, found := cellAt(upper.cells, name.column)
		return name.text == names[first].text && (!found || above.column != name.column)
	})
}

// stretch merges each cell with the empty ones after it, as they were before the table became CSV.
func stretch(cells []cell) []cell {
	cells, end := slices.Clone(cells), MaxColumns
	for i, c := range slices.Backward(cells) {
		cells[i].columns, end = end-c.column, c.column
	}
	return cells
}

// joinTiers puts the names in the upper row of a header before those below them.
func joinTiers(upper, lower []cell) []cell {
	names, used := slices.Clone(lower), map[int]bool{}
	for i, name := range names {
		above, found := cellAt(upper, name.column)
		if !found {
			continue
		}
		used[above.column] = true
		if name.is() == missing {
			names[i].text = above.text
		} else if !strings.HasPrefix(name.text, above.text) {
			names[i].text = Shorten(above.text, maxHeaderBytes) + " " + name.text
		}
	}
	for _, name := range upper {
		if !used[name.column] {
			names = append(names, name)
		}
	}
	slices.SortStableFunc(names, byColumn)
	return names
}

// caption is the last line of running text, if that is short enough to be a table's title.
func (w *Writer) caption() string {
	text := bytes.TrimRight(w.body[w.overlap:], "\n")
	start := bytes.LastIndexByte(text, '\n') + 1
	if w.last != (block{}) || len(text)-start > maxTitleBytes || start == 0 && w.overlap > 0 {
		return ""
	}
	return string(bytes.TrimSpace(text[start:]))
}

// titleOf joins the first lines above a table. It takes only what body still has, since
// a passage repeats nothing but the one before it.
func titleOf(lines []string, body []byte) string {
	title := ""
	for _, line := range lines {
		line = strings.TrimSpace(head(line, maxTitleBytes))
		if line != "" && len(title)+len(line) <= maxTitleBytes && bytes.Contains(body, []byte(line)) {
			title += line + "\n"
		}
	}
	return title
}

// columnsOf adds to names the columns that have cells but no name.
func columnsOf(names []cell, rows []row) []cell {
	columns := slices.Clone(names)
	for _, r := range rows {
		for _, c := range r.cells {
			if _, named := cellAt(names, c.column); !named {
				columns = append(columns, cell{column: c.column, columns: 1})
			}
		}
	}
	slices.SortFunc(columns, byColumn)
	return slices.Compact(columns)
}

func byColumn(a, b cell) int { return cmp.Compare(a.column, b.column) }
