package office

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"strconv"
	"strings"

	"github.com/elizago/elizago/internal/format/document/numformat"
	"github.com/elizago/elizago/internal/format/document/passage"
)

const maxMerges = 1_000_000

var errMerges = errors.New("it has a sheet with more than a million merged ranges; split it into smaller files")

// position is of a cell, from 0, or the size of a range.
type position struct{ row, column int }

// unfilled has, by column, the row at which an array formula without results ends. Only its first cell has the formula.
type unfilled map[int]int

func (u unfilled) add(cells string) {
	if first, last, ok := parseRange(cells); ok {
		for column := first.column; column <= last.column; column++ {
			u[column] = last.row + 1
		}
	}
}

func (b *workbook) readSheet(sheet part, isChart bool) {
	before := b.w.Len()
	merges := b.readMerges(sheet.name)
	b.Check(b.Parse(sheet.name, func(root element) {
		for e := range root.Children() {
			switch e.Name {
			case "sheetData":
				b.readRows(e, merges)
			case "oleObjects":
				b.w.Unread(passage.EmbeddedObject)
			}
		}
	}))
	hasCells := b.w.Len() > before

	b.index(sheet.linked("comments"), func(root element) {
		for comment := range root.Find("comment") {
			for text := range comment.Find("text") {
				remark, _ := richText(text)
				b.remark("Comment on "+comment.Attr("ref"), remark)
			}
		}
	})
	if name := sheet.linked("drawing"); name != "" {
		c := canvas{file: b.file, part: b.open(name), skipCharts: hasCells && !isChart}
		b.Check(b.Parse(name, c.shapes))
		if c.pictures > 0 && !c.hasText && !hasCells {
			b.w.Unread(passage.OnlyPictures)
		}
	}
}

func (b *workbook) readRows(data element, merges map[position]position) {
	table := b.w.Sheet()
	defer table.Close()
	var at position
	pending := unfilled{}
	for row := range data.Children() {
		if skipped := row.Int("r", 0) - 1 - at.row; skipped > 0 {
			table.EndRow(false)
			table.RepeatRow(skipped - 1)
			at.row += skipped
		}
		allBold := true
		at.column = 0
		for cell := range row.Children() {
			if cell.Name != "c" {
				continue
			}
			if named, ok := parsePosition(cell.Attr("r")); ok {
				at.column = named.column
			}
			var style cellStyle
			if i := cell.Int("s", 0); i >= 0 && i < len(b.styles) {
				style = b.styles[i]
			}
			if text := b.cellText(cell, style, at, pending); text != "" {
				size := merges[at]
				table.Set(at.column, text, size.column, size.row)
				allBold = allBold && style.bold
			}
			at.column++
		}
		table.EndRow(allBold)
		at.row++
	}
}

func (b *workbook) cellText(cell element, style cellStyle, at position, pending unfilled) string {
	value, kind, isFormula, array := "", cell.Attr("t"), false, ""
	for e := range cell.Children() {
		switch e.Name {
		case "is":
			return style.show(richText(e))
		case "v":
			value = e.Text()
		case "f":
			if isFormula = true; e.Attr("t") == "array" {
				array = e.Attr("ref")
			}
		}
	}
	switch {
	case b.uncalculated && value == "0" && (kind == "" || kind == "n") && (isFormula || at.row < pending[at.column]):
		pending.add(array)
		b.w.Unread(passage.NoValues)
		return ""
	case value == "":
		if isFormula && kind != "str" {
			b.w.Unread(passage.NoValues)
		}
		return ""
	case kind == "s":
		text, found := b.sharedString(value, style.font)
		if !found {
			b.Check(fs.ErrNotExist)
		}
		return text
	}
	text := b.valueText(value, kind, style.format)
	return style.show(text, len(text))
}

func (b *workbook) valueText(value, kind string, format *numformat.Format) string {
	switch kind {
	case "b":
		return strings.ToUpper(strconv.FormatBool(value == "1" || value == "true"))
	case "d":
		return numformat.ISODate(value)
	case "", "n":
		if number, err := strconv.ParseFloat(strings.TrimSpace(value), 64); err == nil {
			if format == nil {
				format = new(numformat.Format)
			}
			return format.Show(number, b.from1904)
		}
	}
	return unescape(value)
}

// readMerges returns the size of each merged range by its first cell. They are listed
// after the cells, and a search for their tags is ten times as fast as parsing the sheet twice.
func (b *workbook) readMerges(sheet string) map[position]position {
	merges := map[position]position{}
	_ = b.Stream(sheet, func(part io.Reader) error { // The parser meets any damage again.
		tags := bufio.NewReader(part)
		for b.w.Err() == nil {
			tag, err := tags.ReadSlice('<')
			if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
				return err
			}
			if name, rest, _ := bytes.Cut(tag, []byte(" ref=")); bytes.HasSuffix(name, []byte("mergeCell")) {
				if first, last, ok := parseRange(strings.Trim(string(rest), "\"'/<> \t\r\n")); ok {
					merges[first] = position{last.row - first.row + 1, last.column - first.column + 1}
				}
				if len(merges) > maxMerges {
					b.w.Fail(errMerges)
				}
			}
		}
		return nil
	})
	return merges
}

// parseRange reads a name such as B2:C12.
func parseRange(name string) (first, last position, ok bool) {
	from, to, _ := strings.Cut(name, ":")
	first, ok = parsePosition(from)
	last, also := parsePosition(to)
	return first, last, ok && also
}

// parsePosition reads a cell's name, such as B12.
func parsePosition(name string) (position, bool) {
	const maxLetters = 3
	letters, column := 0, 0
	for ; letters < min(len(name), maxLetters) && name[letters] >= 'A' && name[letters] <= 'Z'; letters++ {
		column = column*26 + int(name[letters]-'A') + 1
	}
	if letters == 0 {
		return position{}, false
	}
	row, err := strconv.Atoi(name[letters:])
	return position{row - 1, column - 1}, err == nil
}
