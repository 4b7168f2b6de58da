package passage

import (
	"cmp"
	"errors"
	"slices"
	"strings"
)

const (
	// MaxColumns is as many as a spreadsheet program has.
	MaxColumns = 16_384
	// lookahead is how many rows are held back, to tell the header from titles and data.
	lookahead = 24
	// maxMergedBytes bounds what each row repeats of a cell that is merged down.
	maxMergedBytes = 120
)

var errColumns = errors.New("it has a table of more than 16,384 columns; split it into smaller ones")

// Table takes a table cell by cell. It finds the header, and gives it to every passage.
type Table struct {
	w     *Writer
	sheet bool

	cells  []cell // the row that is being filled, without the cells that reach into it
	column int    // where its next cell goes
	open   bool   // text that is written goes to its last cell
	text   strings.Builder
	above  []cell // the last row
	merged []cell // the cells that reach down into this row, by column
	blank  bool   // the last row was empty

	queue  []row
	layout *layout
}

type cell struct {
	text          string
	column        int
	columns, rows int
	kind          kind
}

// row has only the cells with text.
type row struct {
	cells      []cell
	marked     bool
	afterBlank bool
}

// Table starts a table in running text. One that starts inside a cell interrupts the outer table.
func (w *Writer) Table() *Table {
	if n := len(w.tables); n > 0 {
		w.tables[n-1].interrupt()
	}
	t := &Table{w: w}
	w.tables = append(w.tables, t)
	return t
}

// Sheet starts a grid, in which one table may follow another after a blank row.
func (w *Writer) Sheet() *Table {
	t := w.Table()
	t.sheet = true
	return t
}

// Cell starts the next cell, which covers that many columns and rows. What is
// written to the [Writer] from now on goes into it.
func (t *Table) Cell(columns, rows int) {
	t.closeCell()
	for {
		covering, found := cellAt(t.merged, t.column)
		if !found {
			break
		}
		t.column = covering.column + covering.columns
	}
	t.Set(t.column, "", columns, rows)
	t.open = true
}

// CellAsAbove adds a cell that is merged with the one above it.
func (t *Table) CellAsAbove(columns int) {
	t.Cell(columns, 1)
	if above, found := cellAt(t.above, t.column-1); found {
		t.text.WriteString(Shorten(above.text, maxMergedBytes))
	}
}

// Set adds a whole cell to the row. Columns count from 0.
func (t *Table) Set(column int, text string, columns, rows int) {
	t.closeCell()
	if column >= MaxColumns || len(t.cells) >= MaxColumns {
		t.w.Fail(errColumns)
		return
	}
	if t.w.Err() != nil {
		return
	}
	columns = min(max(columns, 1), MaxColumns-column)
	t.cells = append(t.cells, cell{text: oneLine(text), column: column, columns: columns, rows: rows})
	t.column = column + columns
}

// EndRow ends a row, which may be blank. It is marked if the file sets it apart as a header.
func (t *Table) EndRow(marked bool) {
	t.closeCell()
	cells := t.cells
	hasText := slices.ContainsFunc(cells, func(c cell) bool { return c.text != "" })
	cells = append(cells, t.merged...)
	slices.SortStableFunc(cells, byColumn)
	cells = slices.CompactFunc(cells, func(a, b cell) bool { return a.column == b.column })
	t.merged = t.merged[:0]
	for _, c := range cells {
		if c.rows--; c.rows > 0 {
			c.text = Shorten(c.text, maxMergedBytes)
			t.merged = append(t.merged, c)
		}
	}
	t.above = slices.DeleteFunc(cells, func(c cell) bool { return c.text == "" })
	if !t.sheet {
		t.above = joinSigns(t.above)
	}
	t.cells, t.column = make([]cell, 0, len(t.cells)), 0
	if hasText {
		t.enqueue(t.above, marked)
	}
	t.blank = !hasText
}

// joinSigns joins an amount with its signs, which reports put in cells of their own to line up the digits.
func joinSigns(cells []cell) []cell {
	joined := cells[:0]
	for _, c := range cells {
		if n := len(joined); n > 0 && joined[n-1].column+joined[n-1].columns == c.column {
			switch left := &joined[n-1]; {
			case slices.Contains([]string{"$", "€", "£", "¥"}, left.text) && left.columns == 1 && strings.ContainsAny(c.text, "0123456789—"),
				slices.Contains([]string{")", "%", ")%"}, c.text) && kindOf(left.text) == number:
				left.text, left.columns = left.text+c.text, left.columns+c.columns
				continue
			}
		}
		joined = append(joined, c)
	}
	return joined
}

// RepeatCell adds the last cell n more times.
func (t *Table) RepeatCell(n int) {
	if n <= 0 || len(t.cells) == 0 {
		return
	}
	t.closeCell()
	last := t.cells[len(t.cells)-1]
	if last.text == "" { // Sheets pad their rows with these.
		t.column += min(n, MaxColumns)
		return
	}
	for ; n > 0 && t.w.Err() == nil; n-- {
		t.Set(t.column, last.text, last.columns, last.rows)
	}
}

// RepeatRow adds the last row n more times.
func (t *Table) RepeatRow(n int) {
	if n <= 0 {
		return
	}
	for i := range t.merged {
		t.merged[i].rows -= n
	}
	t.merged = slices.DeleteFunc(t.merged, func(c cell) bool { return c.rows <= 0 })
	for ; n > 0 && !t.blank && t.w.Err() == nil; n-- {
		t.enqueue(t.above, false)
	}
}

// Close ends the table.
func (t *Table) Close() {
	t.EndRow(false)
	t.drain(0)
	t.w.tables = slices.DeleteFunc(t.w.tables, func(open *Table) bool { return open == t })
	t.w.Break()
}

// interrupt writes out all that there is so far. The rest of the open cell is running text.
func (t *Table) interrupt() {
	t.closeCell()
	if cells := slices.DeleteFunc(t.cells, func(c cell) bool { return c.text == "" }); len(cells) > 0 {
		t.enqueue(cells, false)
	}
	t.cells = nil
	t.drain(0)
}

func (t *Table) closeCell() {
	if t.open && len(t.cells) > 0 {
		t.cells[len(t.cells)-1].text = oneLine(t.text.String())
	}
	t.text.Reset()
	t.open = false
}

func (t *Table) enqueue(cells []cell, marked bool) {
	t.queue = append(t.queue, row{cells: cells, marked: marked, afterBlank: t.blank})
	t.drain(lookahead)
}

// drain writes rows until no more than keep are waiting.
func (t *Table) drain(keep int) {
	for len(t.queue) > keep {
		if t.layout == nil || t.sheet && t.layout.endsBefore(t.queue) {
			t.start()
			continue
		}
		t.write(t.queue[0])
		t.queue = t.queue[1:]
	}
}

func (w *Writer) inCell() bool { return len(w.tables) > 0 && w.tables[len(w.tables)-1].open }

// intoCell adds text to the open cell, if there is one.
func (w *Writer) intoCell(text string) bool {
	if !w.inCell() {
		return false
	}
	if w.inCells += len(text); w.inCells > w.maxBytes {
		w.Fail(errText)
		return true
	}
	cell := &w.tables[len(w.tables)-1].text
	cell.WriteString(text)
	cell.WriteByte(' ')
	return true
}

// cellAt finds the cell that covers a column.
func cellAt(cells []cell, column int) (*cell, bool) {
	i, found := slices.BinarySearchFunc(cells, column, func(c cell, column int) int { return cmp.Compare(c.column, column) })
	if !found {
		i--
	}
	if i < 0 || column >= cells[i].column+cells[i].columns {
		return nil, false
	}
	return &cells[i], true
}
