package pdf

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/elizago/elizago/internal/format/document/pdf/pdftest"
)

var at = pdftest.At

// column returns content with one line under another.
func column(x, y float64, lines ...string) (content string) {
	for i, line := range lines {
		content += at(x, y-12*float64(i), line)
	}
	return content
}

func TestLayout(t *testing.T) {
	prose := slices.Repeat([]string{"words that run on and on"}, 9)
	for name, c := range map[string]struct{ content, want string }{
		"paragraphs": {column(36, 700, "One", "two") + column(36, 664, "Three", "four"), "One\ntwo\n\nThree\nfour"},
		"hyphens":    {column(36, 700, "an exam-", "ple of COVID-", "19 and anti-", "Roman talk"), "an example of COVID-19 and anti-Roman talk"},
		"columns": {
			column(36, 700, prose...) + at(36, 592, "to the end.") + column(300, 700, prose...),
			strings.Join(prose, "\n") + "\nto the end.\n\n" + strings.Join(prose, "\n"),
		},
		"table":                   {at(36, 700, "Tea") + at(200, 700, "3") + at(36, 688, "Iced coffee") + at(200, 688, "4"), "Tea\t3\nIced coffee\t4"},
		"table column by column":  {column(36, 700, "Tea", "Cake", "Soup") + column(200, 700, "3", "4", "5"), "Tea\t3\nCake\t4\nSoup\t5"},
		"addresses":               {column(36, 700, "Ada", "1 Elm St", "Leeds") + column(200, 700, "Bo", "2 Oak St", "York"), "Ada 1 Elm St Leeds\tBo 2 Oak St York"},
		"cells that wrap":         {column(36, 700, "Iced", "coffee") + column(150, 700, "with milk", "or without") + at(300, 700, "4"), "Iced coffee\twith milk or without\t4"},
		"cells in one string":     {"BT /Helvetica 10 Tf 36 700 Td 40 Tc (10) Tj ET", "1\t0"},
		"spaced heading":          {"BT /Helvetica 10 Tf 36 700 Td 3 Tc (MENU) Tj ET", "MENU"},
		"overprinted letters":     {at(36, 700, "Hill") + at(36.9, 699.5, "Hill"), "Hill"},
		"overprinted paragraph":   {column(36, 700, strings.Fields("a b c d e f g")...) + column(36.4, 700, strings.Fields("a b c d e f g")...), "a\nb\nc\nd\ne\nf\ng"},
		"accent by itself":        {at(36, 700, "Mu") + at(45.5, 700, "¨") + at(49.9, 700, "ller"), "Mu\u0308ller"},
		"turned":                  {"0 -1 1 0 0 700 cm " + column(36, 300, "First line", "Second line"), "First line\nSecond line"},
		"off the paper":           {at(36, 700, "Here") + at(700, 700, "Elsewhere"), "Here"},
		"text on a backdrop only": {pdftest.Picture + at(100, 400, "A title that is long enough to be more than a stamp"), "A title that is long enough to be more than a stamp"},
	} {
		t.Run(name, func(t *testing.T) { check(t, patient, pages(c.content), nil, []string{c.want}) })
	}
}

// table returns content with a line for each row. Its columns are 100 points wide, and all but the first
// are aligned left (0), in the centre (0.5) or right (1): the header by one share, and the values by another.
func table(header, values float64, rows ...string) (content string) {
	const digitWidth = 5.56 // and about that of a letter
	share := header
	for i, row := range rows {
		for j, cell := range strings.Split(row, "\t") {
			if x := 36 + 100*float64(j); cell != "" {
				content += at(x+min(float64(j), 1)*share*(80-digitWidth*float64(len(cell))), 700-16*float64(i), cell)
			}
		}
		share = values
	}
	return content
}

func TestEmptyCellsKeepTheirColumns(t *testing.T) {
	rows := []string{"Item\tDebit\tCredit\tLeft", "Rent\t1340\t\t60", "Refund\t\t220\t280", "\t8\t\t272", "Power\t88\t\t"}
	for _, header := range []float64{0, 0.5, 1} {
		for _, values := range []float64{0, 0.5, 1} {
			t.Run(fmt.Sprint(header, values), func(t *testing.T) {
				check(t, patient, pages(table(header, values, rows...)), nil, []string{strings.Join(rows, "\n")})
			})
		}
	}
	for name, c := range map[string]struct{ content, want string }{
		"no header": {table(1, 1, rows[1:]...), strings.Join(rows[1:], "\n")},
		"narrow columns": {
			at(36, 700, "Item") + at(80, 700, "Debit") + at(115, 700, "Credit") + at(36, 682, "Rent") + at(80, 682, "1340") + at(36, 664, "Refund") + at(115, 664, "220"),
			"Item\tDebit\tCredit\nRent\t1340\t\nRefund\t\t220",
		},
		"column by column": {
			column(36, 700, "Item", "Rent", "Refund", "Tea") + column(136, 700, "Debit", "1340", "", "3") + column(236, 700, "Credit", "", "220") + column(336, 700, "Left", "60", "280", "277"),
			"Item\tDebit\tCredit\tLeft\nRent\t1340\t\t60\nRefund\t\t220\t280\nTea\t3\t\t277",
		},
		"between prose": {
			at(36, 716, "Your account in March") + table(0, 0, rows[:3]...) + at(36, 652, "Thank you for banking with us, and do come again"),
			"Your account in March\n" + strings.Join(rows[:3], "\n") + "\nThank you for banking with us, and do come again",
		},
		"wide spaces in prose": {
			at(36, 700, "It was") + at(73, 700, "late and") + at(118, 700, "dark") + at(36, 688, "when they all") + at(104, 688, "came in"),
			"It was late and dark\nwhen they all came in",
		},
	} {
		t.Run(name, func(t *testing.T) { check(t, patient, pages(c.content), nil, []string{c.want}) })
	}
}

// drawn returns a PDF that shows any characters from left to right, each as a Helvetica "n".
// A bar parts glyphs that stand for several characters.
func drawn(text string) []byte {
	glyphs := strings.Split(text, "")
	if strings.Contains(text, "|") {
		glyphs = strings.Split(text, "|")
	}
	var meanings, codes string
	for i, g := range glyphs {
		codes += fmt.Sprintf("%02x", i+1)
		meanings += fmt.Sprintf("<%02x> <%s>\n", i+1, strings.Trim(fmt.Sprintf("%04x", utf16.Encode([]rune(g))), "[]"))
	}
	var f pdftest.File
	f.Fonts = fmt.Sprintf("/F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding << /Differences [1 %s] >> /ToUnicode %s >>",
		strings.Repeat("/n", len(glyphs)), f.Stream("", fmt.Sprintf("%d beginbfchar\n%sendbfchar", len(glyphs), meanings)))
	f.Page("BT /F 10 Tf 36 700 Td <"+codes+"> Tj ET", "")
	return f.Bytes()
}

func backwards(text string) string {
	chars := []rune(text)
	slices.Reverse(chars)
	return string(chars)
}

func TestScripts(t *testing.T) {
	r := backwards
	for name, c := range map[string]struct{ shown, want string }{
		"ligature":           {"o\ufb03ce", "office"},
		"beyond 16 bits":     {"a 🚀 b", "a 🚀 b"},
		"Hebrew":             {r("שלום עולם."), "שלום עולם."},
		"number":             {r(" שקלים") + "1,250.50" + r("המחיר "), "המחיר 1,250.50 שקלים"},
		"percent":            {r(" היום") + "15%" + r("הנחה "), "הנחה 15% היום"},
		"Latin in Hebrew":    {r(" במחשב החדש") + "Go 1.26" + r("התקנו את "), "התקנו את Go 1.26 במחשב החדש"},
		"Hebrew in Latin":    {"She said " + r("בוקר טוב") + " and left", "She said בוקר טוב and left"},
		"brackets":           {r("מחיר )כולל מס( סופי"), "מחיר (כולל מס) סופי"},
		"unmirrored ones":    {r("מחיר (כולל מס) סופי"), "מחיר (כולל מס) סופי"},
		"Arabic date":        {"31-12-2025" + r("حتى يوم "), "حتى يوم 2025-12-31"},
		"joined forms":       {r("\ufeb3\ufefc\ufee1 \ufedb\ufe98\ufe90"), "سلام كتب"},
		"Arabic ligatures":   {"م|لا|س| |في", "في سلام"},
		"Arabic-Indic digit": {"١٢٣" + r("العدد "), "العدد ١٢٣"},
	} {
		t.Run(name, func(t *testing.T) { check(t, patient, drawn(c.shown), nil, []string{c.want}) })
	}
}

func TestVowelSignsStayWithTheirLetters(t *testing.T) {
	glyphs := []glyph{
		{text: "ب", box: box{0, 0, 6, 12}, follows: newline},
		{text: "ت", box: box{6, 0, 12, 12}},
		{text: "ك", box: box{12, 0, 18, 12}},
		{text: "\u064f", box: box{14, 9, 16, 13}},
		{text: "\u0650", box: box{7, -1, 9, 1}},
	}
	if got, want := layOut(gatherWords(glyphs), nil), "ك\u064fت\u0650ب"; got != want {
		t.Errorf("got %+q, want %+q", got, want)
	}
}

func TestJapaneseWithNoFontAndNoMapping(t *testing.T) {
	for encoding, second := range map[string]string{"UniJIS-UCS2-H": "0 -12", "UniJIS-UCS2-V": "-12 0"} {
		f := pdftest.File{Fonts: `/F << /Type /Font /Subtype /Type0 /BaseFont /Mincho /Encoding /` + encoding + ` /DescendantFonts [<<
			/Type /Font /Subtype /CIDFontType0 /BaseFont /Mincho /CIDSystemInfo << /Registry (Adobe) /Ordering (Japan1) /Supplement 2 >> >>] >>`}
		f.Page("BT /F 10 Tf 300 700 Td <65e5672c8a9e> Tj "+second+" Td <306e672c> Tj ET", "")
		t.Run(encoding, func(t *testing.T) { check(t, patient, f.Bytes(), nil, []string{"日本語\nの本"}) })
	}
}

// FuzzLayOut checks that, wherever glyphs stand, laying them out loses no letter and adds none.
func FuzzLayOut(f *testing.F) {
	f.Add("ab- c\nשלום (12%) لا\u064b 日本語¨", []byte{6, 0, 1, 6, 0, 9, 200, 244, 2, 0, 3, 66, 0, 0, 130})
	f.Fuzz(func(t *testing.T, text string, moves []byte) {
		if len(moves) < 3 {
			return
		}
		var glyphs []glyph
		var x, y float32
		for i, char := range []rune(text) {
			move := moves[3*(i%(len(moves)/3)):]
			x, y = x+float32(int8(move[0])), y+float32(int8(move[1]))
			size := float32(move[2]>>2&3) * 4
			glyphs = append(glyphs, glyph{text: string(char), box: box{x, y, x + size/2, y + size}, follows: boundary(move[2] % 3), turns: int(move[2] >> 6)})
		}
		if len(glyphs) > 0 {
			glyphs[0].follows = newline
		}
		glyphs, _ = legible(glyphs)
		words := gatherWords(glyphs)
		want := "note"
		for _, w := range words {
			want += w.text
		}
		got := layOut(words, []word{{text: "note", box: box{x, y, x + 9, y + 9}}})
		if !utf8.ValidString(got) || !slices.Equal(letters(got), letters(unfold(want))) {
			t.Errorf("got %q from %q", got, want)
		}
	})
}

func letters(text string) []rune {
	chars := slices.DeleteFunc([]rune(text), func(char rune) bool { return !unicode.IsLetter(char) && !unicode.IsDigit(char) })
	slices.Sort(chars)
	return chars
}
