package office

import (
	"errors"
	"math"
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
	// uncalculated says that a formula's 0 only holds the place of a result.
	uncalculated bool
	// The shared strings are in one piece, since a string of its own costs more than most cells hold.
	strings    strings.Builder
	stringEnds []int32
	// ownFonts says where, in the shared strings that have any, the runs with fonts of their own start.
	ownFonts map[int]int
}

type cellStyle struct {
	format *numformat.Format
	font
}

type font struct{ bold, struck bool }

// show marks the first n bytes of a text if the font strikes them out.
func (f font) show(text string, n int) string {
	if !f.struck {
		return text
	}
	return passage.Strike(text[:n], text[n:])
}

func readExcel(f file, main part, root element) {
	b := &workbook{file: f, ownFonts: map[int]int{}}
	// How it is calculated is told after the sheets. The main pass meets any damage too.
	_ = f.Parse(main.name, func(root element) { b.uncalculated = isUncalculated(root) })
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

// isUncalculated reports whether a library wrote the workbook and left its formulas to whoever opens it.
func isUncalculated(root element) bool {
	const posedBuild = "4505" // of Excel 2007, as XlsxWriter and its kin claim to be
	for e := range root.Find("fileVersion", "calcPr") {
		if e.Name == "calcPr" {
			return e.Bool("fullCalcOnLoad", false) || !e.Bool("calcOnSave", true)
		}
		if e.Attr("rupBuild") != posedBuild {
			break
		}
	}
	return false
}

func (b *workbook) readStrings(root element) {
	for item := range root.Find("si") {
		if len(b.stringEnds) == maxSharedStrings {
			b.w.Fail(errStrings)
			return
		}
		text, own := richText(item)
		if own < len(text) {
			b.ownFonts[len(b.stringEnds)] = own
		}
		b.strings.WriteString(text)
		b.stringEnds = append(b.stringEnds, int32(b.strings.Len()))
	}
}

func (b *workbook) sharedString(index string, f font) (string, bool) {
	i, err := strconv.Atoi(strings.TrimSpace(index))
	if err != nil || i < 0 || i >= len(b.stringEnds) {
		return "", false
	}
	start := int32(0)
	if i > 0 {
		start = b.stringEnds[i-1]
	}
	text := b.strings.String()[start:b.stringEnds[i]]
	own, mixed := b.ownFonts[i]
	if !mixed {
		own = len(text)
	}
	return f.show(text, own), true
}

// richText joins the runs of a cell's text, without the hints on how to pronounce it.
// The cell's font holds up to own, where the first run with a font of its own starts.
func richText(parent element) (_ string, own int) {
	var text passage.Runs
	own = math.MaxInt
	for e := range parent.Children() {
		switch text.Struck = false; e.Name {
		case "t":
			text.Add(unescape(e.Text()))
		case "r":
			for part := range e.Children() {
				switch part.Name {
				case "rPr":
					text.Struck, own = readFont(part).struck, min(own, text.Len())
				case "t":
					text.Add(unescape(part.Text()))
				}
			}
		}
	}
	return text.String(), min(own, text.Len())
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
	var fonts []font
	for list := range root.Children() {
		for e := range list.Children() {
			switch list.Name {
			case "numFmts":
				format(e.Int("numFmtId", 0), e.Attr("formatCode"))
			case "fonts":
				fonts = append(fonts, readFont(e))
			case "cellXfs":
				id := e.Int("numFmtId", 0)
				style := cellStyle{format: format(id, numformat.Builtin(id))}
				if i := e.Int("fontId", 0); i >= 0 && i < len(fonts) {
					style.font = fonts[i]
				}
				b.styles = append(b.styles, style)
			}
		}
	}
}

func readFont(parent element) (f font) {
	for e := range parent.Children() {
		switch e.Name {
		case "b":
			f.bold = e.Bool("val", true)
		case "strike":
			f.struck = e.Bool("val", true)
		}
	}
	return f
}
