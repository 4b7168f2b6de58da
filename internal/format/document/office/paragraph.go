package office

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/elizago/elizago/internal/format/document/passage"
)

// paragraph gathers the text of a paragraph in Word.
type paragraph struct {
	word       *word
	properties properties
	runsOn     bool
	struck     bool // by its style
	text       passage.Runs

	// These are of the run that is being read.
	bold   bool
	raised bool // a superscript after a digit
}

func (p *paragraph) inline(parent element) {
	for e := range parent.Children() {
		p.word.w.Holding(p.word.lead.Len() + p.text.Len())
		switch e.Name {
		case "pPr":
			p.runsOn = p.properties.read(e)
			p.struck = p.word.styles.resolve(p.properties).strike == on
			p.text.Struck = p.struck
		case "rPr":
			if !p.runProperties(e) {
				p.skipHidden(parent)
			}
		case "t":
			text := e.Text()
			if p.raised && strings.IndexAny(text, "-−0123456789") == 0 {
				text = "^" + text // Or else 10 squared would be 102.
			}
			p.text.Add(text)
			p.word.allBold = p.word.allBold && (p.bold || strings.TrimSpace(text) == "")
		case "r":
			p.inline(e)
			p.raised, p.bold, p.text.Struck = false, false, p.struck
		case "tab", "ptab":
			p.text.Add("\t")
		case "br", "cr":
			p.text.Add("\n")
		case "noBreakHyphen":
			p.text.Add("-")
		case "sym", "symEx":
			p.text.Add(symbol(e.Attr("font"), e.Attr("char")))
		case "checkBox":
			p.checkBox(e)
		case "footnoteReference", "endnoteReference", "commentReference":
			p.text.Add(p.word.noteMark(strings.TrimSuffix(e.Name, "Reference"), e.Attr("id")))
		case "drawing", "pict", "object":
			p.word.shapes(e)
		case "num", "den", "sub", "sup", "deg":
			p.operand(e)
		case "d", "rad", "nary":
			p.text.Add(map[string]string{"rad": "√"}[e.Name] + "(")
			p.inline(e)
			p.text.Add(")")
		case "chr":
			p.text.Add(e.Attr("val"))
		case "del", "moveFrom", "Fallback", "sdtPr", "sdtEndPr", "ctrlPr", "rt":
		default:
			p.inline(e)
		}
	}
}

// runProperties reports whether the run can be seen.
func (p *paragraph) runProperties(parent element) bool {
	visible, run := true, unset
	for e := range parent.Children() {
		switch e.Name {
		case "rStyle":
			run.style = e.Attr("val")
		case "strike", "dstrike":
			run.strike.read(e)
		case "vanish":
			visible = !e.Bool("val", true)
		case "b":
			p.bold = e.Bool("val", true)
		case "vertAlign":
			last, _ := utf8.DecodeLastRuneInString(p.text.Tail())
			p.raised = e.Attr("val") == "superscript" && unicode.IsDigit(last)
		}
	}
	if strike := p.word.styles.resolve(run).strike; strike != inherited {
		p.text.Struck = strike == on
	}
	return visible
}

func (p *paragraph) skipHidden(run element) {
	for t := range run.Find("t") {
		if strings.TrimSpace(t.Text()) != "" {
			p.word.w.Unread(passage.HiddenText)
		}
	}
}

// checkBox writes the box of an old form.
func (p *paragraph) checkBox(box element) {
	mark := "☐"
	for e := range box.Find("default", "checked") {
		if mark = "☐"; e.Bool("val", true) {
			mark = "☒"
		}
	}
	p.text.Add(mark)
}

// operand writes a part of a formula as it would be typed on one line.
func (p *paragraph) operand(e element) {
	inner := paragraph{word: p.word}
	inner.inline(e)
	text := inner.text.String()
	if utf8.RuneCountInString(text) > 1 {
		text = "(" + text + ")"
	}
	if text != "" {
		p.text.Add(map[string]string{"den": "/", "sub": "_", "sup": "^"}[e.Name] + text)
	}
}

// symbol returns the character that a code stands for in a font. Without it, 5 μg would be read as 5 g.
func symbol(font, hex string) string {
	const (
		latin = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ£³´¸¹»®¬¥Ö·¢ÒÓÔ"
		greek = "αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ≤≥×÷≠≈→←∞√•′®©™"
		codes = "o¨qûüýþàè"
		dings = "☐☐☐✗✓☒☑→→"
	)
	code, err := strconv.ParseUint(hex, 16, 21)
	if err != nil {
		return ""
	}
	r := rune(code)
	if r>>8 == 0xf0 { // Word moves these fonts to the codes for private use.
		r &= 0xff
	}
	from, to := latin, greek
	if strings.HasPrefix(font, "Wingdings") || font == "Webdings" {
		from, to = codes, dings
	} else if font != "Symbol" {
		return string(r)
	}
	if i := strings.IndexRune(from, r); i >= 0 {
		return string([]rune(to)[utf8.RuneCountInString(from[:i])])
	}
	if font == "Symbol" && (r < 0x80 || r == '°' || r == '±') {
		return string(r)
	}
	return "•"
}
