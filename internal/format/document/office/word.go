package office

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/document/passage"
)

// pagePicture is the area of a picture that fills half of a page.
const pagePicture = 6 * inch * 7 * inch

const inch = 914_400

// word reads a Word file with its tracked changes accepted.
type word struct {
	canvas
	styles styles
	lists  lists
	// notes has the number that the text gives to each footnote, endnote and comment, by kind and id.
	notes map[string]map[string]int
	// lead is owed to the next paragraph: a note's number, or a paragraph that runs on.
	lead strings.Builder
	// seen has the paragraphs so far, while reading parts that repeat them.
	seen map[string]bool
	// allBold holds for the text of the table's row so far.
	allBold bool
}

func readWord(f file, main part, root element) {
	d := &word{canvas: canvas{file: f, part: main}, notes: map[string]map[string]int{"footnote": {}, "endnote": {}, "comment": {}}}
	d.textBox = d.blocks
	f.index(main.linked("styles"), d.styles.read)
	f.index(main.linked("numbering"), d.lists.read)
	d.blocks(root)
	d.endLead()
	switch {
	case d.pictures > 0 && !d.hasText:
		f.w.Unread(passage.OnlyPictures)
	case area(d.width, d.height) >= pagePicture:
		f.w.Unread(passage.LargePicture)
	}

	d.readNotes(main.linked("footnotes"), "Footnotes")
	d.readNotes(main.linked("endnotes"), "Endnotes")
	d.readNotes(main.linked("comments"), "Comments")
	f.w.At(elizago.Place{Heading: "Headers and footers"})
	d.seen = map[string]bool{}
	for _, l := range main.order {
		if l.kind == "header" || l.kind == "footer" {
			d.part = f.open(l.target)
			f.Check(f.Index(l.target, d.blocks))
		}
	}
}

func (d *word) readNotes(name, heading string) {
	if name == "" {
		return
	}
	d.w.At(elizago.Place{Heading: heading})
	d.part = d.open(name)
	d.Check(d.Parse(name, func(root element) {
		for note := range root.Children() {
			// A note that the text does not refer to was deleted, or is only a line above the notes.
			_, used := d.notes[note.Name][note.Attr("id")]
			if !used && note.Name != "comment" {
				continue
			}
			d.lead.WriteString(d.noteMark(note.Name, note.Attr("id")) + " ")
			if author := note.Attr("author"); author != "" {
				d.lead.WriteString(author + ": ")
			}
			d.blocks(note)
			d.lead.Reset()
		}
	}))
}

// noteMark numbers the notes of each kind in the order of the text.
func (d *word) noteMark(kind, id string) string {
	const maxNotes = 1 << 20
	numbers := d.notes[kind]
	if numbers[id] == 0 && len(numbers) < maxNotes {
		numbers[id] = len(numbers) + 1
	}
	return fmt.Sprintf("[%s %d]", kind, numbers[id])
}

func (d *word) blocks(parent element) {
	for e := range parent.Children() {
		d.block(e)
	}
}

func (d *word) block(e element) {
	switch e.Name {
	case "p":
		d.paragraph(e)
	case "tbl":
		d.endLead()
		table := d.w.Table()
		d.rows(e, table)
		table.Close()
	case "altChunk":
		d.w.Unread(passage.EmbeddedObject)
	case "del", "moveFrom", "Fallback", "sdtPr", "sectPr":
	default:
		d.blocks(e)
	}
}

func (d *word) endLead() {
	d.w.Paragraph(d.lead.String())
	d.lead.Reset()
}

func (d *word) paragraph(e element) {
	p := paragraph{word: d, properties: unset}
	p.inline(e)
	if text := p.text.String(); strings.HasSuffix(d.lead.String(), " ") {
		d.lead.WriteString(strings.TrimLeft(text, " "))
	} else {
		d.lead.WriteString(text)
	}
	if p.runsOn {
		return
	}
	text := strings.TrimSpace(d.lead.String())
	d.lead.Reset()
	properties := d.styles.resolve(p.properties)
	label := d.lists.next(properties, d.styles)
	if text == "" || d.seen[text] {
		return
	}
	d.hasText = true
	if d.seen != nil {
		if d.seen[text] = true; strings.Trim(text, "0123456789") != "" { // not only a page's number
			d.w.Line(text)
		}
		return
	}
	switch {
	case properties.outline >= titleLevel && properties.outline < bodyLevel:
		d.w.Heading(properties.outline, strings.TrimPrefix(strings.TrimSpace(label), bullet)+" "+text)
	case label != "":
		d.w.Line(label + " " + text)
	default:
		d.w.Paragraph(text)
	}
}

// rows reads the rows of a table, which content controls may wrap.
func (d *word) rows(parent element, table *passage.Table) {
	for e := range parent.Children() {
		switch e.Name {
		case "tr":
			d.allBold = true
			marked := d.cells(e, table)
			table.EndRow(marked || d.allBold)
		case "sdt", "sdtContent", "customXml":
			d.rows(e, table)
		}
	}
}

// cells reads a row, and reports whether it is marked as a header.
func (d *word) cells(parent element, table *passage.Table) (marked bool) {
	for e := range parent.Children() {
		switch e.Name {
		case "trPr":
			for property := range e.Children() {
				switch property.Name {
				case "tblHeader":
					marked = property.Bool("val", true)
				case "gridBefore":
					if n := property.Int("val", 0); n > 0 {
						table.Cell(n, 1)
					}
				case "del":
					return false
				}
			}
		case "tc":
			d.cell(e, table)
		case "sdt", "sdtContent", "customXml":
			d.cells(e, table)
		}
	}
	return marked
}

func (d *word) cell(cell element, table *passage.Table) {
	started := false
	for e := range cell.Children() {
		columns, asAbove := 1, false
		if e.Name == "tcPr" {
			for property := range e.Children() {
				switch property.Name {
				case "gridSpan":
					columns = property.Int("val", 1)
				case "vMerge":
					asAbove = cmp.Or(property.Attr("val"), "continue") == "continue"
				}
			}
		}
		switch {
		case started:
		case asAbove:
			table.CellAsAbove(columns)
		default:
			table.Cell(columns, 1)
		}
		started = true
		d.block(e)
	}
	d.endLead()
}
