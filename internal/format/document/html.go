package document

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
	"golang.org/x/net/html/charset"
)

func readHTML(data []byte, o *outline) error {
	// Left to itself, charset decides by the first kilobyte, and takes ASCII there for Windows-1252.
	var contentType string
	if utf8.Valid(data) {
		contentType = "text/html; charset=utf-8"
	}
	encoding, _, _ := charset.DetermineEncoding(data, contentType)
	decoded, err := encoding.NewDecoder().Bytes(data)
	if err != nil {
		return fmt.Errorf("%w; save it as UTF-8", err)
	}
	root, err := html.Parse(bytes.NewReader(bytes.TrimPrefix(decoded, []byte("\ufeff"))))
	if err != nil {
		return fmt.Errorf("%w; save it as Markdown or text", err)
	}
	page := htmlPage{outline: o}
	page.visit(root)
	return nil
}

// htmlPage lays out a page's text much as a browser would.
type htmlPage struct {
	*outline
	gap          string // the widest separator that is owed before the next text
	preformatted int    // how many pre elements are open
}

// The separators, narrowest first.
const (
	wordGap      = " "
	cellGap      = " | "
	lineGap      = "\n"
	paragraphGap = "\n\n"
)

var gaps = []string{wordGap, cellGap, lineGap, paragraphGap}

func (p *htmlPage) separate(gap string) {
	if slices.Index(gaps, gap) > slices.Index(gaps, p.gap) {
		p.gap = gap
	}
}

func (p *htmlPage) visit(node *html.Node) {
	if node.Type == html.TextNode {
		p.text(node.Data)
		return
	}
	if isHidden(node) {
		return
	}
	switch node.DataAtom {
	case atom.Title:
		p.heading(1, innerText(node))
		return
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		p.heading(int(node.Data[1]-'0'), innerText(node))
		return
	case atom.Img:
		p.text(" " + attribute(node, "alt") + " ")
	case atom.Pre:
		p.preformatted++
		defer func() { p.preformatted-- }()
	}
	gap := gapAround(node.DataAtom)
	p.separate(gap)
	if gap == cellGap && node.FirstChild == nil {
		p.text("-") // An empty cell keeps the columns in step.
	}
	for child := range node.ChildNodes() {
		p.visit(child)
	}
	p.separate(gap)
}

func (p *htmlPage) text(text string) {
	if p.preformatted > 0 {
		p.emit(text)
		return
	}
	if strings.TrimLeftFunc(text, unicode.IsSpace) != text {
		p.separate(wordGap)
	}
	for word := range strings.FieldsSeq(text) {
		p.emit(word)
		p.separate(wordGap)
	}
	if text != "" && strings.TrimRightFunc(text, unicode.IsSpace) == text {
		p.gap = ""
	}
}

func (p *htmlPage) emit(text string) {
	p.write(p.gap)
	p.write(text)
	p.gap = ""
}

func gapAround(element atom.Atom) string {
	switch element {
	case atom.P, atom.Pre, atom.Blockquote, atom.Table, atom.Ul, atom.Ol, atom.Dl, atom.Hr, atom.Section, atom.Article, atom.Figure:
		return paragraphGap
	case atom.Br, atom.Div, atom.Li, atom.Tr, atom.Dt, atom.Dd, atom.Caption, atom.Figcaption, atom.Header, atom.Footer,
		atom.Main, atom.Aside, atom.Address, atom.Details, atom.Summary, atom.Center, atom.Form, atom.Option:
		return lineGap
	case atom.Td, atom.Th:
		return cellGap
	case atom.Button, atom.Label:
		return wordGap
	}
	return ""
}

// isHidden picks out what is not part of the page's own text.
func isHidden(node *html.Node) bool {
	switch node.DataAtom {
	case atom.Script, atom.Style, atom.Noscript, atom.Template, atom.Svg, atom.Iframe, atom.Nav:
		return true
	}
	return slices.ContainsFunc(node.Attr, func(a html.Attribute) bool { return a.Key == "hidden" })
}

func attribute(node *html.Node, key string) string {
	for _, a := range node.Attr {
		if a.Key == key {
			return a.Val
		}
	}
	return ""
}

func innerText(node *html.Node) string {
	var text strings.Builder
	for inner := range node.Descendants() {
		if inner.Type == html.TextNode && !isHidden(inner.Parent) {
			text.WriteString(inner.Data)
		} else if inner.DataAtom == atom.Br {
			text.WriteString(wordGap)
		}
	}
	return text.String()
}
