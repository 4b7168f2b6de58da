package opendocument

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/elizago/elizago/internal/format/document/numformat"
	"github.com/elizago/elizago/internal/format/document/passage"
)

func (r *reader) blocks(parent element) {
	for e := range parent.Children() {
		r.block(e)
	}
}

func (r *reader) block(e element) {
	switch e.Name {
	case "p", "h":
		r.paragraph(e)
	case "list":
		r.list(e)
	case "table":
		r.table(e, r.w.Table())
	case "frame":
		r.frame(e)
	case "annotation":
		r.note("Comment:", e)
	case "tracked-changes", "forms": // The first has what was deleted.
	default:
		if !strings.HasSuffix(e.Name, "-source") { // That says how an index is made.
			r.blocks(e)
		}
	}
}

func (r *reader) paragraph(e element) {
	label, inList := r.lists.label, len(r.lists.open) > 0
	r.lists.label = ""
	line := passage.Runs{Struck: r.inStruckCell}
	r.inline(e, &line)
	text := strings.TrimSpace(line.String())
	if text == "" || r.seen[text] {
		return
	}
	if r.hasText = true; r.seen != nil {
		r.seen[text] = true
	}
	switch level := min(max(e.Int("outline-level", 1), 1), maxListDepth); {
	case e.Name == "h":
		if !inList && !e.Bool("is-list-header", false) {
			label = r.styles.outline.next(level - 1)
		}
		r.w.Heading(level, strings.TrimPrefix(strings.TrimSpace(label), bullet)+" "+text)
	case r.styles.titles[e.Attr("style-name")]:
		r.w.Heading(0, text)
	case inList && strings.TrimSpace(label) != "":
		r.w.Line(label + " " + text)
	default:
		r.w.Paragraph(text)
	}
}

func (r *reader) inline(parent element, line *passage.Runs) {
	const maxSpaces = 16
	defer func(outer bool) { line.Struck = outer }(line.Struck)
	line.Struck = r.styles.strikes(parent.Attr("style-name"), line.Struck)
	for e := range parent.Contents() {
		r.w.Holding(r.notes.Len() + line.Len())
		switch e.Name {
		case "":
			line.Add(strings.ReplaceAll(string(e.Data), "\n", " "))
		case "s":
			line.Add(strings.Repeat(" ", min(max(e.Int("c", 1), 1), maxSpaces)))
		case "tab":
			line.Add("\t")
		case "line-break":
			line.Add("\n")
		case "note":
			mark := ""
			for part := range e.Children() {
				if part.Name == "note-citation" {
					mark = "[" + cmp.Or(e.Attr("note-class"), "footnote") + " " + part.Text() + "]"
					line.Add(mark)
				} else {
					r.note(mark, part)
				}
			}
		case "annotation", "frame", "custom-shape", "g", "rect", "ellipse":
			r.block(e)
		case "ruby-text", "page-number", "page-count", "hidden-text":
		default:
			r.inline(e, line)
		}
	}
}

// note keeps a note for the end of the text, sheet or slide.
func (r *reader) note(mark string, body element) {
	if text := r.flatten(body); text != "" {
		r.notes.WriteString(mark + " " + text + "\n")
	}
}

// flatten returns the paragraphs inside an element as one line.
func (r *reader) flatten(parent element) string {
	var line passage.Runs
	for p := range parent.Find("creator", "p", "h") {
		r.inline(p, &line)
		if p.Name == "creator" {
			line.Add(":")
		}
		line.Add(" ")
	}
	return strings.TrimSpace(strings.ReplaceAll(line.String(), "\n", " "))
}

// frame reads the first thing in a frame. The others stand in for it in programs that cannot show it.
func (r *reader) frame(frame element) {
	shown, isPicture := frame.Attr("class") == "page-number", false
	for e := range frame.Children() {
		switch {
		case e.Name == "desc" || e.Name == "title":
			if text := strings.TrimSpace(e.Text()); isPicture && strings.Contains(text, " ") {
				r.w.Paragraph("Picture: " + text)
			}
		case shown:
		case e.Name == "image":
			isPicture = true
			r.pictures++
			r.largest = max(r.largest, inches(frame.Attr("width"))*inches(frame.Attr("height")))
		case e.Name == "object", e.Name == "object-ole", e.Name == "plugin":
			r.w.Unread(passage.EmbeddedObject)
		default:
			open := r.lists.open
			r.lists.open = nil
			r.block(e)
			r.lists.open = open
		}
		shown = true
	}
}

// inches reads a length such as "12.5cm". It is 0 for any other text.
func inches(length string) float64 {
	for unit, perInch := range map[string]float64{"in": 1, "cm": 2.54, "mm": 25.4, "pt": 72} {
		if digits, ok := strings.CutSuffix(length, unit); ok {
			n, _ := strconv.ParseFloat(digits, 64)
			return n / perInch
		}
	}
	return 0
}

func (r *reader) table(e element, table *passage.Table) {
	open := r.lists.open
	r.lists.open = nil
	r.rows(e, table, false)
	table.Close()
	r.lists.open = open
}

func (r *reader) rows(parent element, table *passage.Table, marked bool) {
	for e := range parent.Children() {
		switch e.Name {
		case "table-row":
			for cell := range e.Children() {
				if cell.Name == "table-cell" { // The others are covered by a merged one.
					r.cell(cell, table)
				}
			}
			table.EndRow(marked)
			table.RepeatRow(e.Int("number-rows-repeated", 1) - 1)
		case "table-header-rows":
			r.rows(e, table, true)
		case "table-rows", "table-row-group":
			r.rows(e, table, marked)
		case "shapes":
			r.blocks(e)
		}
	}
}

func (r *reader) cell(cell element, table *passage.Table) {
	table.Cell(cell.Int("number-columns-spanned", 1), cell.Int("number-rows-spanned", 1))
	defer func(outer bool) { r.inStruckCell = outer }(r.inStruckCell)
	r.inStruckCell = r.styles.strikes(cell.Attr("style-name"), false)
	hadText := r.hasText
	r.hasText = false
	date, isEmpty := cell.Attr("date-value"), true
	for e := range cell.Children() {
		isEmpty = false
		if date == "" || e.Name != "p" { // A date as it is shown may be 01/02/03.
			r.block(e)
		}
	}
	if !r.hasText {
		value := cmp.Or(numformat.ISODate(date), cell.Attr("value"), cell.Attr("string-value"), cell.Attr("boolean-value"), cell.Attr("time-value"))
		if r.inStruckCell {
			value = passage.Strike(value, "")
		}
		r.w.Line(value)
		r.hasText = value != ""
	}
	if isEmpty && cell.Attr("formula") != "" && cell.Attr("value-type") == "" {
		r.w.Unread(passage.NoValues)
	}
	r.hasText = r.hasText || hadText
	table.RepeatCell(cell.Int("number-columns-repeated", 1) - 1)
}
