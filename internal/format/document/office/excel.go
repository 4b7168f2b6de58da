package office

import (
	"errors"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/document/numformat"
	"github.com/elizago/elizago/internal/format/document/passage"
)

const (
	maxSharedStrings = 10_000_000
	// maxNumberFormats is far above the 250 or so that Excel allows.
	maxNumberFormats = 10_000
)

var errStrings = errors.New("it has more than 10 million different texts; split it into smaller files")

// workbook has what the sheets of an Excel file share.
//
// The library excelize would do some of this. But it holds whole sheets in memory or
// in temporary files, and it sets up 1.3 MB of tables at every start of the program.
type workbook struct {
	file
	from1904 bool
	styles   []cellStyle
	// The shared strings are in one piece, since a string of its own costs more than most cells hold.
	strings    strings.Builder
	stringEnds []int32
}

type cellStyle struct {
	format *numformat.Format
	bold   bool
}

func readExcel(f file, main part, root element) {
	b := &workbook{file: f}
	f.index(main.linked("styles"), b.readStyles)
	if name := main.linked("sharedStrings"); f.Has(name) {
		f.Check(f.Parse(name, b.readStrings))
	}
	for e := range root.Find("workbookPr", "sheet") {
		if e.Name == "workbookPr" {
			b.from1904 = e.Bool("date1904", b.from1904)
			continue
		}
		f.w.At(elizago.Place{Sheet: e.Attr("name")})
		switch sheet := main.links[e.Link()]; {
		case e.Attr("state") == "hidden", e.Attr("state") == "veryHidden":
			f.w.Unread(passage.Hidden)
		default:
			b.readSheet(f.open(sheet.target), sheet.kind == "chartsheet")
		}
	}
}

func (b *workbook) readStrings(root element) {
	for item := range root.Find("si") {
		if len(b.stringEnds) == maxSharedStrings {
			b.w.Fail(errStrings)
			return
		}
		b.strings.WriteString(richText(item))
		b.stringEnds = append(b.stringEnds, int32(b.strings.Len()))
	}
}

func (b *workbook) sharedString(index string) (string, bool) {
	i, err := strconv.Atoi(strings.TrimSpace(index))
	if err != nil || i < 0 || i >= len(b.stringEnds) {
		return "", false
	}
	start := int32(0)
	if i > 0 {
		start = b.stringEnds[i-1]
	}
	return b.strings.String()[start:b.stringEnds[i]], true
}

// richText joins the runs of a cell's text, without the hints on how to pronounce it.
func richText(parent element) string {
	var text strings.Builder
	for e := range parent.Children() {
		switch e.Name {
		case "t":
			text.WriteString(unescape(e.Text()))
		case "r":
			text.WriteString(richText(e))
		}
	}
	return text.String()
}

// unescape reads Excel's own spelling of a character, as in _x000D_.
func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	var plain strings.Builder
	for {
		before, after, found := strings.Cut(text, "_x")
		if plain.WriteString(before); !found {
			return plain.String()
		}
		code, err := strconv.ParseUint(after[:min(len(after), 4)], 16, 16)
		if err != nil || len(after) < 5 || after[4] != '_' || utf16.IsSurrogate(rune(code)) {
			plain.WriteString("_x")
			text = after
			continue
		}
		plain.WriteRune(rune(code))
		text = after[5:]
	}
}

func (b *workbook) readStyles(root element) {
	formats := map[int]*numformat.Format{}
	format := func(id int, code string) *numformat.Format {
		if formats[id] == nil && len(formats) < maxNumberFormats {
			formats[id] = new(numformat.Parse(code))
		}
		return formats[id]
	}
	var bold []bool // by font
	for list := range root.Children() {
		for e := range list.Children() {
			switch list.Name {
			case "numFmts":
				format(e.Int("numFmtId", 0), e.Attr("formatCode"))
			case "fonts":
				bold = append(bold, false)
				for weight := range e.Find("b") {
					bold[len(bold)-1] = weight.Bool("val", true)
				}
			case "cellXfs":
				id, font := e.Int("numFmtId", 0), e.Int("fontId", 0)
				b.styles = append(b.styles, cellStyle{format(id, numformat.Builtin(id)), font >= 0 && font < len(bold) && bold[font]})
			}
		}
	}
}
