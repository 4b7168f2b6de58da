package webpage

import (
	"bytes"
	"strconv"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// tag is a start tag, with the attributes that bear on the text.
type tag struct {
	atom          atom.Atom
	name          string
	hidden        bool
	struck        bool
	isData        bool // of a script that is not run
	alt           string
	columns, rows int
	start         int
}

func readTag(tokens *html.Tokenizer) tag {
	t := tag{start: 1}
	name, more := tokens.TagName()
	t.atom, t.name = identify(name)
	t.struck = t.atom == atom.Del || t.atom == atom.S || t.atom == atom.Strike
	for more {
		var key, value []byte
		switch key, value, more = tokens.TagAttr(); string(key) {
		case "hidden":
			t.hidden = t.hidden || string(value) != "until-found"
		case "role":
			t.hidden = t.hidden || string(value) == "navigation"
		case "style":
			t.struck = t.struck || bytes.Contains(value, []byte("line-through"))
		case "type":
			t.isData = bytes.HasSuffix(value, []byte("json"))
		case "alt":
			t.alt = string(value)
		case "colspan":
			t.columns = number(value)
		case "rowspan":
			t.rows = number(value)
		case "start":
			t.start = number(value)
		}
	}
	return t
}

// identify returns a tag's atom, or else its name.
func identify(name []byte) (atom.Atom, string) {
	if known := atom.Lookup(name); known != 0 {
		return known, ""
	}
	return 0, string(name)
}

func number(value []byte) int {
	n, _ := strconv.Atoi(string(bytes.TrimSpace(value))) // Browsers ignore a bad one too.
	return n
}

// display is what an element sets its text apart as.
type display int

const (
	inline display = iota
	word
	line
	paragraph
)

func displayOf(tag atom.Atom) display {
	switch tag {
	case atom.P, atom.Pre, atom.Blockquote, atom.Table, atom.Dl, atom.Hr, atom.Section, atom.Article, atom.Figure,
		atom.Title, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		return paragraph
	case atom.Br, atom.Div, atom.Ul, atom.Ol, atom.Li, atom.Dt, atom.Dd, atom.Figcaption, atom.Header, atom.Footer, atom.Nav,
		atom.Main, atom.Aside, atom.Address, atom.Details, atom.Summary, atom.Center, atom.Form, atom.Fieldset, atom.Legend, atom.Option,
		atom.Caption, atom.Thead, atom.Tbody, atom.Tfoot, atom.Tr, atom.Td, atom.Th:
		return line
	case atom.Button, atom.Label, atom.Select, atom.Textarea, atom.Input, atom.Rt:
		return word
	}
	return inline
}

// endsAt reports whether an open element ends where a block with that tag starts.
func endsAt(open, next atom.Atom) bool {
	switch open {
	case atom.P:
		return true
	case atom.Li, atom.Option:
		return next == open
	case atom.Dt, atom.Dd:
		return next == atom.Dt || next == atom.Dd
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		return displayOf(next) == paragraph && next != atom.P
	case atom.Td, atom.Th, atom.Caption:
		return isTablePart(next) && next != atom.Table
	case atom.Tr:
		return isTablePart(next) && next != atom.Table && !isCell(next)
	case atom.Thead, atom.Tbody, atom.Tfoot:
		return next == atom.Thead || next == atom.Tbody || next == atom.Tfoot
	}
	return false
}

// headingLevel puts a page's title above its headings.
func headingLevel(tag atom.Atom) (int, bool) {
	switch tag {
	case atom.Title:
		return 0, true
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		return int(tag.String()[1] - '0'), true
	}
	return 0, false
}

func isCell(tag atom.Atom) bool { return tag == atom.Td || tag == atom.Th }

func isTablePart(tag atom.Atom) bool {
	return isCell(tag) || tag == atom.Table || tag == atom.Tr || tag == atom.Thead || tag == atom.Tbody || tag == atom.Tfoot
}

func isFormatting(tag atom.Atom) bool {
	switch tag {
	case atom.A, atom.B, atom.I, atom.U, atom.Em, atom.Strong, atom.Font, atom.Small, atom.Big:
		return true
	}
	return false
}

// isNeverShown picks out what is not part of the page's own text.
func isNeverShown(tag atom.Atom) bool {
	switch tag {
	case atom.Script, atom.Style, atom.Noscript, atom.Noframes, atom.Noembed, atom.Template, atom.Svg, atom.Iframe, atom.Nav, atom.Rp:
		return true
	}
	return false
}

// isVoid picks out the elements that have no end tag.
func isVoid(tag atom.Atom) bool {
	switch tag {
	case atom.Area, atom.Base, atom.Br, atom.Col, atom.Embed, atom.Frame, atom.Hr, atom.Img, atom.Input, atom.Link,
		atom.Meta, atom.Param, atom.Source, atom.Track, atom.Wbr:
		return true
	}
	return false
}
