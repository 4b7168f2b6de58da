package passage

import "strings"

const (
	separator = " | "
	// maxLabelledBytes is the size of a document from which rows go without names, to save room.
	maxLabelledBytes = 16 << 20
)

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
		for ; len(columns) > 0 && columns[0].column <= c.column; columns = columns[1:] {
			if columns[0].column+columns[0].columns <= c.column {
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
