package pdf

import (
	"math"
	"runtime"
	"unicode"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
)

const (
	// maxChars bounds one page. A dense one has 10,000.
	maxChars = 200_000
	// maxGlyphBytes is where characters in one place stop being gathered into one glyph.
	maxGlyphBytes = 64
)

// glyph is one shape on a page.
type glyph struct {
	// text is what it stands for, which may be several characters.
	text string
	// box is as high as the font, and as wide as the step to the next glyph. It is where
	// the glyph stands once the page has made turns quarter turns to set it upright.
	box
	turns int
	// follows is what PDFium thinks comes before it.
	follows boundary
	// isHyphen says that it breaks a word at the end of a line.
	isHyphen bool
	// isUnmapped says that text is the font's own code, which may or may not be that of Unicode.
	isUnmapped bool
}

type boundary uint8

const (
	nothing boundary = iota
	space
	newline
)

// glyphs returns those within the bounds of a page, in the order in which the file draws
// its lines. That is the order of reading in nearly all files, whatever their columns.
func (f *file) glyphs(p requests.Page, bounds box) ([]glyph, error) {
	loaded, err := f.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: p})
	if err != nil {
		return nil, err
	}
	t := textPage{f, loaded.TextPage}
	defer f.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: t.handle}) //nolint:errcheck // It only frees memory.
	chars, err := t.chars()
	if err != nil {
		return nil, err
	}

	glyphs := make([]glyph, 0, len(chars))
	g := glyph{follows: newline}
	for i, char := range chars {
		if char < 0 {
			continue
		}
		if char == '\r' || char == '\n' {
			g.follows = newline
			continue
		}
		breathe(i)
		place, err := f.FPDFText_GetLooseCharBox(&requests.FPDFText_GetLooseCharBox{TextPage: t.handle, Index: i})
		if err != nil {
			return nil, err
		}
		b := boxOf(place.Rect)
		if unicode.IsSpace(char) && b.width() == 0 || !b.touches(bounds) { // PDFium makes up spaces of no width.
			g.follows = max(g.follows, space)
			continue
		}
		// Each question to PDFium costs, so these are asked once a word, or for as long as there is doubt.
		if g.follows != nothing || chars[i-1] == ' ' {
			g.turns, g.isUnmapped = t.turns(i), t.isUnmapped(i)
		} else if g.isUnmapped || unicode.IsControl(char) {
			g.isUnmapped = t.isUnmapped(i)
		}
		g.text, g.box = string(char), b.turned(g.turns)
		if g.isHyphen = char == '\x02' && t.isHyphen(i); g.isHyphen {
			g.text = "-"
		} else if unicode.IsSpace(char) {
			g.text = " "
		}
		if last := len(glyphs) - 1; g.follows == nothing && glyphs[last].box == g.box && len(glyphs[last].text) < maxGlyphBytes {
			glyphs[last].text += g.text
		} else {
			glyphs = append(glyphs, g)
		}
		if g.follows = nothing; g.isHyphen {
			g.follows = newline
		}
	}
	return glyphs, nil
}

// breathe lets the goroutines end that wazero starts for each call. On a busy
// machine they would pile up, at a cost of a quarter more time and memory.
func breathe(i int) {
	if i%32 == 0 {
		runtime.Gosched()
	}
}

// textPage asks PDFium about the characters of a page.
type textPage struct {
	*file
	handle references.FPDF_TEXTPAGE
}

// chars returns them all. One beyond 16 bits may come in halves, and then -1 stands for the second.
func (t textPage) chars() ([]rune, error) {
	count, err := t.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: t.handle})
	if err != nil {
		return nil, err
	}
	if count.Count > maxChars {
		return nil, errMemory
	}
	chars := make([]rune, max(count.Count, 0))
	for i := range chars {
		breathe(i)
		char, err := t.FPDFText_GetUnicode(&requests.FPDFText_GetUnicode{TextPage: t.handle, Index: i})
		if err != nil {
			return nil, err
		}
		if chars[i] = rune(char.Unicode); i > 0 && utf16.IsSurrogate(chars[i-1]) && utf16.IsSurrogate(chars[i]) {
			chars[i-1], chars[i] = utf16.DecodeRune(chars[i-1], chars[i]), -1
		}
	}
	return chars, nil
}

func (t textPage) turns(index int) int {
	clockwise := optional(t.FPDFText_GetCharAngle(&requests.FPDFText_GetCharAngle{TextPage: t.handle, Index: index})).CharAngle
	return int(math.Round(float64(clockwise)/(math.Pi/2))) & 3
}

func (t textPage) isHyphen(index int) bool {
	return optional(t.FPDFText_IsHyphen(&requests.FPDFText_IsHyphen{TextPage: t.handle, Index: index})).IsHyphen
}

func (t textPage) isUnmapped(index int) bool {
	return optional(t.FPDFText_HasUnicodeMapError(&requests.FPDFText_HasUnicodeMapError{TextPage: t.handle, Index: index})).HasUnicodeMapError
}
