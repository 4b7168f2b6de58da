package extract

import (
	"bytes"
	"math"
	"unicode"
	"unicode/utf8"

	"github.com/ledongthuc/pdf"
)

// maxSavedStates is far above the 28 that PDF readers must support.
const maxSavedStates = 4096

// pdfPage follows a page's operators to learn where each glyph lands. The
// library's Page.Content skips forms and knows no widths for two-byte fonts.
type pdfPage struct {
	file         *pdfFile
	layout       layout
	state        graphicsState
	saved        []graphicsState
	line, cursor matrix
}

type graphicsState struct {
	transform                                      matrix
	font                                           *pdfFont
	size, leading, stretch, letterSpace, wordSpace float64
}

func (p *pdfPage) draw(stream, resources pdf.Value, depth int) {
	fonts := map[string]*pdfFont{}
	pdf.Interpret(stream, func(stack *pdf.Stack, operator string) {
		p.file.check()
		switch operator {
		case "Tf":
			p.state.size = stack.Pop().Float64()
			name := stack.Pop().Name()
			if fonts[name] == nil {
				fonts[name] = p.file.font(resources.Key("Font").Key(name))
			}
			p.state.font = fonts[name]
		case "Do":
			p.drawForm(resources.Key("XObject").Key(stack.Pop().Name()), resources, depth+1)
		default:
			p.apply(operator, stack)
		}
		for stack.Len() > 0 {
			stack.Pop()
		}
	})
}

func (p *pdfPage) drawForm(form, resources pdf.Value, depth int) {
	if form.Key("Subtype").Name() != "Form" {
		return
	}
	if depth > maxPDFDepth {
		panic(errPDFLoop)
	}
	if own := form.Key("Resources"); !own.IsNull() {
		resources = own
	}
	outer := p.state
	if values := form.Key("Matrix"); values.Len() == len(identity) {
		var m matrix
		for i := range m {
			m[i] = values.Index(i).Float64()
		}
		p.state.transform = m.times(p.state.transform)
	}
	p.draw(form, resources, depth)
	p.state = outer
}

func (p *pdfPage) apply(operator string, stack *pdf.Stack) {
	state := &p.state
	switch operator {
	case "q":
		if len(p.saved) < maxSavedStates {
			p.saved = append(p.saved, *state)
		}
	case "Q":
		if last := len(p.saved) - 1; last >= 0 {
			*state, p.saved = p.saved[last], p.saved[:last]
		}
	case "cm":
		state.transform = popMatrix(stack).times(state.transform)
	case "BT":
		p.startLine(identity)
	case "Tm":
		p.startLine(popMatrix(stack))
	case "Td", "TD":
		y, x := stack.Pop().Float64(), stack.Pop().Float64()
		if operator == "TD" {
			state.leading = -y
		}
		p.startLine(shift(x, y).times(p.line))
	case "TL":
		state.leading = stack.Pop().Float64()
	case "Tc":
		state.letterSpace = stack.Pop().Float64()
	case "Tw":
		state.wordSpace = stack.Pop().Float64()
	case "Tz":
		state.stretch = stack.Pop().Float64() / 100
	case "T*", "'", `"`:
		p.startLine(shift(0, -state.leading).times(p.line))
		p.show(stack.Pop().RawString())
	case "Tj":
		p.show(stack.Pop().RawString())
	case "TJ":
		items := stack.Pop()
		for i := range items.Len() {
			// An item is a string or a number, and reads as nothing in the other role.
			p.show(items.Index(i).RawString())
			p.advance(-items.Index(i).Float64() / 1000 * state.size)
		}
	}
}

func (p *pdfPage) startLine(at matrix) { p.line, p.cursor = at, at }

func (p *pdfPage) advance(distance float64) {
	p.cursor = shift(distance*p.state.stretch, 0).times(p.cursor)
}

func (p *pdfPage) show(codes string) {
	state := &p.state
	if state.font == nil {
		return
	}
	for text, width := range state.font.glyphs(codes) {
		at := matrix{state.size * state.stretch, 0, 0, state.size, 0, 0}.times(p.cursor).times(state.transform)
		p.layout.place(text, at, width)
		p.file.textBytes += len(text)
		p.advance(width*state.size + state.letterSpace)
		if text == " " && !state.font.twoBytes {
			p.advance(state.wordSpace)
		}
	}
}

// matrix is an affine transformation, in PDF's order: a b c d e f.
type matrix [6]float64

var identity = shift(0, 0)

func shift(x, y float64) matrix { return matrix{1, 0, 0, 1, x, y} }

func popMatrix(stack *pdf.Stack) (m matrix) {
	for i := range m {
		m[len(m)-1-i] = stack.Pop().Float64()
	}
	return m
}

func (m matrix) times(n matrix) matrix {
	return matrix{
		m[0]*n[0] + m[1]*n[2], m[0]*n[1] + m[1]*n[3],
		m[2]*n[0] + m[3]*n[2], m[2]*n[1] + m[3]*n[3],
		m[4]*n[0] + m[5]*n[2] + n[4], m[4]*n[1] + m[5]*n[3] + n[5],
	}
}

// offset says how far the origin of m lies from a point, along its baseline and across it, in ems.
func (m matrix) offset(x, y float64) (along, across float64) {
	dx, dy := m[4]-x, m[5]-y
	emSquared := m[0]*m[0] + m[1]*m[1]
	return (dx*m[0] + dy*m[1]) / emSquared, math.Abs(dy*m[0]-dx*m[1]) / emSquared
}

// Distances between glyphs, in ems.
const (
	// wordDistance lies between the widest kerning and the narrowest space.
	wordDistance = 0.15
	// lineDistance is more than a superscript rises.
	lineDistance      = 0.7
	paragraphDistance = 1.8
)

// layout rebuilds the spaces and line ends that a PDF shows only by position.
// It keeps the order of drawing, which is nearly always that of reading.
type layout struct {
	text []byte
	x, y float64 // where the last glyph ended
}

// place adds a glyph whose em square is at, and whose width is in ems.
func (l *layout) place(glyph string, at matrix, width float64) {
	along, across := at.offset(l.x, l.y)
	l.x, l.y = at[4]+width*at[0], at[5]+width*at[1]
	switch {
	case len(l.text) == 0:
	case across > paragraphDistance:
		l.separate(paragraphGap)
	case across > lineDistance:
		if !l.joinHyphenated(glyph) {
			l.separate(lineGap)
		}
	case along > wordDistance, along < -1:
		l.separate(wordGap)
	}
	if glyph == wordGap {
		l.separate(wordGap)
	} else {
		l.text = append(l.text, glyph...)
	}
}

func (l *layout) separate(gap string) {
	l.text = bytes.TrimRight(l.text, wordGap)
	if !bytes.HasSuffix(l.text, []byte(lineGap)) {
		l.text = append(l.text, gap...)
	}
}

// joinHyphenated mends a word that the end of a line broke, and reports whether there was one.
func (l *layout) joinHyphenated(glyph string) bool {
	hyphen, size := utf8.DecodeLastRune(l.text)
	stem := l.text[:len(l.text)-size]
	before, _ := utf8.DecodeLastRune(stem)
	after, _ := utf8.DecodeRuneInString(glyph)
	broken := (hyphen == '-' || hyphen == '\u2010' || hyphen == '\u00ad') && unicode.IsLetter(before) && unicode.IsLower(after)
	if broken {
		l.text = stem
	}
	return broken
}
