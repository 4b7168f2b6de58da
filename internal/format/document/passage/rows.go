package passage

import (
	"bytes"
	"slices"
	"strings"
)

const (
	separator = " | "
	// maxHeaderBytes bounds a header line that each passage repeats.
	maxHeaderBytes = 400
	// maxNameBytes bounds a column's name beside a value, and what stands for a row that is cut.
	maxNameBytes = 80
	// maxLabelledBytes is the size of a document from which rows go without names, to save room.
	maxLabelledBytes = 16 << 20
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

	columns   []int // those in use, in order
	hasValues bool
	rows      int
}

// start writes the titles and the header at the front of the queue.
func (t *Table) start() {
	at, verdict := findHeader(t.queue, t.sheet)
	titles, rows := t.queue[:at], t.queue[at:]
	l := &layout{hasValues: hasValue(rows[min(1, len(rows)-1)])}
	t.layout, t.queue = l, rows
	if verdict == isData {
		l.columns = columnsOf(firstTable(rows))
	} else {
		l.columns, l.names, t.queue = columnsOf(rows[:1]), slices.Clone(rows[0].cells), rows[1:]
	}

	w := t.w
	outer := w.tables
	w.tables = nil // What follows is not for the open cell.
	defer func() { w.tables = outer }()
	caption := w.caption()
	w.Break()
	for _, title := range titles {
		w.Record(new(layout).plain(title.cells))
	}
	for ; verdict != isData && len(titles) > 0 && isTier(titles[len(titles)-1], rows[0]); titles = titles[:len(titles)-1] {
		l.group(titles[len(titles)-1])
	}
	l.title = titleOf(titles, caption, w.body)
	w.last = block{table: t}
	if verdict == isData {
		return
	}
	header := l.plain(l.names)
	l.labelled = verdict == isHeader && len(l.names) > 2 || len(header) > maxHeaderBytes
	if len(header) > maxHeaderBytes {
		w.Line(header)
		w.last = block{table: t}
	} else {
		w.keep(l.title, header)
		l.header = header + "\n"
	}
	for i := range l.names {
		l.names[i].text = Shorten(l.names[i].text, maxNameBytes)
	}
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

// titleOf joins the first title rows, or else takes the caption. It takes only what
// body still has, since a passage repeats nothing but the one before it.
func titleOf(titles []row, caption string, body []byte) string {
	lines := []string{caption}
	if len(titles) > 0 {
		lines = nil
	}
	for _, r := range titles {
		lines = append(lines, strings.TrimSpace(head(new(layout).plain(r.cells), maxTitleBytes)))
	}
	title := ""
	for _, line := range lines {
		if line != "" && len(title)+len(line) <= maxTitleBytes && bytes.Contains(body, []byte(line)) {
			title += line + "\n"
		}
	}
	return title
}

// group puts the names in an upper tier of the header before those of their columns.
func (l *layout) group(tier row) {
	for i, name := range l.names {
		if above, found := cellAt(tier.cells, name.column); found && !strings.HasPrefix(name.text, above.text) {
			l.names[i].text = Shorten(above.text, maxNameBytes) + " " + name.text
		}
	}
}

func columnsOf(rows []row) []int {
	var columns []int
	for _, r := range rows {
		for _, c := range r.cells {
			columns = append(columns, c.column)
		}
	}
	slices.Sort(columns)
	return slices.Compact(columns)
}

func (t *Table) write(r row) {
	w, l := t.w, t.layout
	if w.Err() != nil {
		return
	}
	l.rows++
	resumed := w.last.table != t
	if resumed { // after a table in one of its cells
		l.title = ""
		w.Break()
	}
	w.last = block{table: t}
	if l.labelled && l.header != "" && w.written > maxLabelledBytes {
		l.labelled, resumed = false, true
	}
	lead, line := l.title, ""
	switch isNote := len(r.cells) == 1 && (r.cells[0].columns > 1 || r.afterBlank); {
	case l.labelled && isNote:
		line = r.cells[0].text
	case l.labelled:
		line = l.pairs(r.cells)
	default:
		if resumed && l.header != "" {
			w.keep(l.title, strings.TrimSuffix(l.header, "\n"))
		}
		lead, line = lead+l.header, l.plain(r.cells)
	}
	if len(lead)+len(line) <= MaxBytes {
		w.keep(lead, line)
	} else {
		t.writeLong(lead, r.cells)
	}
}

// writeLong spreads a row over passages. Each repeats the row's first cell, and names its values.
func (t *Table) writeLong(lead string, cells []cell) {
	const fewestBytes = 200 // A shorter part of a cell is not worth a line.
	w, l := t.w, t.layout
	key, line := "", ""
	for _, c := range cells {
		name, text := l.label(c), c.text
		for again := ""; text != "" && w.Err() == nil; again = name {
			if line != "" && again == "" {
				line += separator
			}
			room := MaxBytes - len(w.body) - len(line) - len(name)
			if again != "" || room < min(len(text), fewestBytes) {
				w.body = append(w.body, strings.TrimSuffix(line, separator)...)
				w.restart(lead + key + again)
				line, room = "", MaxBytes-len(lead)-len(key)-len(name)
			}
			part := head(text, room)
			text = strings.TrimLeft(text[len(part):], " ")
			if again == "" {
				line += name
			}
			line += part
			if key == "" {
				key = name + strings.TrimSpace(head(part, maxNameBytes)) + separator
			}
		}
	}
	w.body = append(append(w.body, line...), '\n')
}

// plain joins cells, with a dash for each column that is empty.
func (l *layout) plain(cells []cell) string {
	parts := make([]string, 0, len(cells))
	columns := l.columns
	for _, c := range cells {
		for ; len(columns) > 0 && columns[0] <= c.column; columns = columns[1:] {
			if columns[0] < c.column {
				parts = append(parts, "-")
			}
		}
		parts = append(parts, c.text)
	}
	return strings.Join(parts, separator)
}

// pairs joins cells, each after the name of its column.
func (l *layout) pairs(cells []cell) string {
	var line strings.Builder
	for i, c := range cells {
		if i > 0 {
			line.WriteString(separator)
		}
		line.WriteString(l.label(c))
		line.WriteString(c.text)
		if line.Len() > MaxBytes {
			break // It will not be used.
		}
	}
	return line.String()
}

func (l *layout) label(c cell) string {
	if name, found := cellAt(l.names, c.column); found {
		return strings.TrimSuffix(name.text, ":") + ": "
	}
	return ""
}

// keep adds a line whole. If that takes a new passage, it starts with lead.
func (w *Writer) keep(lead, line string) {
	if len(w.body)+len(line) > MaxBytes {
		w.restart(lead)
	}
	w.body = append(append(w.body, line...), '\n')
}

// restart begins a passage with text that the last one has too.
func (w *Writer) restart(lead string) {
	w.flush()
	w.body, w.overlap = append(w.body, lead...), len(lead)
}
