package office

import (
	"cmp"
	"strconv"
	"strings"
)

// Word's outline levels, and one above them for a document's title.
const (
	noLevel    = -2
	titleLevel = -1
	bodyLevel  = 9
)

// properties are those of a paragraph or of its style that bear on the text.
type properties struct {
	style   string // the id of the style that it is based on
	outline int
	list    string
	depth   int // in the list
	strike  setting
}

// setting is a property that is on, off, or as in the style.
type setting int

const (
	inherited setting = iota
	off
	on
)

// read takes one of several elements, any of which turns it on.
func (s *setting) read(e element) {
	if *s = max(*s, off); e.Bool("val", true) {
		*s = on
	}
}

var unset = properties{outline: noLevel, depth: noLevel}

// read takes a pPr element, and reports whether the paragraph runs on into the next:
// it is a large initial, or its mark was deleted.
func (p *properties) read(parent element) (runsOn bool) {
	for e := range parent.Children() {
		switch e.Name {
		case "pStyle":
			p.style = e.Attr("val")
		case "outlineLvl":
			p.outline = e.Int("val", noLevel)
		case "numPr":
			p.read(e)
		case "numId":
			p.list = e.Attr("val")
		case "ilvl":
			p.depth = e.Int("val", noLevel)
		case "framePr":
			runsOn = e.Attr("dropCap") == "drop" || e.Attr("dropCap") == "margin"
		case "rPr":
			for range e.Find("del", "moveFrom") {
				runsOn = true
			}
		}
	}
	return runsOn
}

// styles has Word's styles by id.
type styles map[string]properties

func (s *styles) read(root element) {
	*s = styles{}
	for style := range root.Find("style") {
		p, name := unset, ""
		for e := range style.Children() {
			switch e.Name {
			case "name":
				name = e.Attr("val")
			case "basedOn":
				p.style = e.Attr("val")
			case "pPr":
				p.read(e)
			case "rPr":
				for strike := range e.Find("strike", "dstrike") {
					p.strike.read(strike)
				}
			}
		}
		// The id is in the author's language, but the name of a built-in style is English.
		if level := levelByName(name); level != noLevel {
			p.outline = level
		}
		(*s)[style.Attr("styleId")] = p
	}
}

func levelByName(name string) int {
	name = strings.ToLower(name)
	if digits, ok := strings.CutPrefix(name, "heading"); ok {
		if n, err := strconv.Atoi(strings.TrimSpace(digits)); err == nil && n > 0 {
			return n - 1
		}
	}
	switch name {
	case "title":
		return titleLevel
	case "subtitle", "author", "date", "toc heading": // They are often based on a title or a heading.
		return bodyLevel
	}
	return noLevel
}

// resolve fills in what a paragraph has from its style, and from the styles that that is based on.
func (s styles) resolve(p properties) properties {
	const maxBases = 16 // They may form a circle.
	for id, n := p.style, 0; id != "" && n < maxBases; n++ {
		base, ok := s[id]
		if !ok {
			base = properties{outline: levelByName(id), depth: noLevel}
		}
		if p.outline == noLevel {
			p.outline = base.outline
		}
		if p.depth == noLevel {
			p.depth = base.depth
		}
		p.list, p.strike, id = cmp.Or(p.list, base.list), cmp.Or(p.strike, base.strike), base.style
	}
	return p
}
