package pdf

import (
	"math"
	"slices"
	"unicode"
	"unicode/utf16"

	"github.com/klippa-app/go-pdfium/references"
	"github.com/klippa-app/go-pdfium/requests"
)

// lineEndHyphen is what PDFium gives for a hyphen that a word goes on after, in the next line.
const lineEndHyphen = '\x02'

// word is a run of characters with no space in it.
type word struct {
	text string
	// box is where it stands once the page has made its turns, quarter turns that set it upright.
	box
	turns int
	// startsLine is PDFium's opinion.
	startsLine bool
	// isBroken says that a hyphen at the end of a line follows, which is not in text.
	isBroken bool
	// isUnmapped says that text has a font's own codes, which may or may not be those of Unicode.
	isUnmapped bool
	// glyphs is set on pages with right-to-left text. It includes the spaces that follow.
	glyphs []glyph
}

// glyph is what one shape stands for, which may be several characters.
type glyph struct {
	text string
	box
}

// textPage asks PDFium about the characters of a page. It keeps the first error.
type textPage struct {
	*file
	handle references.FPDF_TEXTPAGE
	err    error
}

// words returns those of a page, in the order in which the file draws its lines.
// That is the order of reading in nearly all files, whatever their columns.
func (f *file) words(p requests.Page) ([]word, error) {
	loaded, err := f.FPDFText_LoadPage(&requests.FPDFText_LoadPage{Page: p})
	if err != nil {
		return nil, err
	}
	t := &textPage{file: f, handle: loaded.TextPage}
	defer f.FPDFText_ClosePage(&requests.FPDFText_ClosePage{TextPage: t.handle}) //nolint:errcheck // It only frees memory.

	chars := t.chars()
	needsGlyphs := slices.ContainsFunc(chars, isRightToLeft)
	var words []word
	startsLine := true
	for start := 0; start < len(chars) && t.err == nil; {
		if unicode.IsSpace(chars[start]) {
			startsLine = startsLine || chars[start] == '\n'
			if needsGlyphs && len(words) > 0 {
				t.addGlyph(&words[len(words)-1], ' ', start)
			}
			start++
			continue
		}
		end, isBroken := start, false
		for ; end < len(chars) && !unicode.IsSpace(chars[end]) && !isBroken; end++ {
			isBroken = chars[end] == lineEndHyphen && t.isHyphen(end)
		}
		w := t.word(chars, start, end, needsGlyphs)
		if isBroken {
			w.text = w.text[:len(w.text)-1]
		}
		w.startsLine, w.isBroken = startsLine, isBroken
		words, start, startsLine = append(words, w), end, isBroken
	}
	return words, t.err
}

// word returns chars[start:end]. Each question to PDFium costs, so it asks only about the ends if it can.
func (t *textPage) word(chars []rune, start, end int, needsGlyphs bool) word {
	w := word{text: decode(chars[start:end]), turns: t.turns(start), isUnmapped: t.isUnmapped(start)}
	w.box = t.box(start).turned(w.turns)
	if end-start > 1 {
		w.box = w.union(t.box(end - 1).turned(w.turns))
		w.isUnmapped = w.isUnmapped && t.isUnmapped(end-1)
	}
	if needsGlyphs {
		for i := start; i < end; i++ {
			t.addGlyph(&w, chars[i], i)
		}
	}
	return w
}

func (t *textPage) addGlyph(w *word, char rune, index int) {
	b := t.box(index).turned(w.turns)
	switch last := len(w.glyphs) - 1; {
	case char == ' ' && (b.width() == 0 || !b.isLevelWith(w.box)): // PDFium made it up.
	case last >= 0 && w.glyphs[last].box == b:
		w.glyphs[last].text += string(char)
	default:
		w.glyphs = append(w.glyphs, glyph{string(char), b})
	}
}

// decode joins the halves in which characters beyond 16 bits may come.
func decode(chars []rune) string {
	joined := make([]rune, 0, len(chars))
	for _, char := range chars {
		if last := len(joined) - 1; last >= 0 && utf16.IsSurrogate(joined[last]) && utf16.IsSurrogate(char) {
			joined[last] = utf16.DecodeRune(joined[last], char)
		} else {
			joined = append(joined, char)
		}
	}
	return string(joined)
}

func (t *textPage) keep(err error) {
	if t.err == nil {
		t.err = err
	}
}

func (t *textPage) chars() []rune {
	count, err := t.FPDFText_CountChars(&requests.FPDFText_CountChars{TextPage: t.handle})
	t.keep(err)
	var chars []rune
	for i := 0; t.err == nil && i < count.Count; i++ {
		char, err := t.FPDFText_GetUnicode(&requests.FPDFText_GetUnicode{TextPage: t.handle, Index: i})
		t.keep(err)
		chars = append(chars, rune(optional(char, err).Unicode))
	}
	return chars
}

// box is as high as the font and as wide as the step to the next character.
func (t *textPage) box(index int) box {
	found, err := t.FPDFText_GetLooseCharBox(&requests.FPDFText_GetLooseCharBox{TextPage: t.handle, Index: index})
	t.keep(err)
	return boxOf(optional(found, err).Rect)
}

func (t *textPage) turns(index int) int {
	clockwise := optional(t.FPDFText_GetCharAngle(&requests.FPDFText_GetCharAngle{TextPage: t.handle, Index: index})).CharAngle
	return int(math.Round(float64(clockwise)/(math.Pi/2))) & 3
}

func (t *textPage) isHyphen(index int) bool {
	return optional(t.FPDFText_IsHyphen(&requests.FPDFText_IsHyphen{TextPage: t.handle, Index: index})).IsHyphen
}

func (t *textPage) isUnmapped(index int) bool {
	return optional(t.FPDFText_HasUnicodeMapError(&requests.FPDFText_HasUnicodeMapError{TextPage: t.handle, Index: index})).HasUnicodeMapError
}
