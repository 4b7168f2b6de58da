package container

import (
	"encoding/xml"
	"errors"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	maxDepth = 256
	// maxTokenBytes bounds one tag or run of text, which the decoder holds whole.
	maxTokenBytes = 8 << 20
	// maxTextBytes bounds the text of one part, which a reader may keep.
	maxTextBytes = 96 << 20
)

var (
	errDepth = errors.New("its XML is nested more than 256 deep; copy its contents into a new file")
	errToken = errors.New("it has a tag or a run of text of more than 8 MiB; copy its contents into a new file")
	errText  = errors.New("it has more than 96 MiB of text; split it into smaller files")
)

// Element is a start tag in a stream of XML. Its contents can be read once, before the
// elements that follow it. What is not read is skipped.
//
// Names have no prefix, so the strict and the transitional kind of Office file read alike.
type Element struct {
	// Name is empty for a run of text.
	Name string
	// Data is the run of text. It lasts until the next element.
	Data []byte

	attributes []xml.Attr
	depth      int
	parser     *parser
}

type parser struct {
	archive   *Archive
	source    io.Reader
	tokenLeft int
	textLeft  int
	decoder   *xml.Decoder
	depth     int
	err       error
}

// Parse gives the root of a part to read. An error means that the part is missing or damaged.
func (a *Archive) Parse(name string, read func(root Element)) error {
	return a.Stream(name, func(part io.Reader) error {
		p := &parser{archive: a, textLeft: maxTextBytes, source: transform.NewReader(part, unicode.BOMOverride(transform.Nop))}
		p.decoder = xml.NewDecoder(p)
		p.decoder.Strict = false
		p.decoder.CharsetReader = func(label string, text io.Reader) (io.Reader, error) {
			if strings.EqualFold(label, "utf-16") {
				return text, nil // Its byte-order mark has been obeyed.
			}
			return charset.NewReaderLabel(label, text)
		}
		for root := range (Element{parser: p}).Children() {
			read(root)
			break
		}
		if p.err == nil && p.depth == 0 {
			_, p.err = io.Copy(io.Discard, part) // The checksum is tested at the end.
		}
		return p.err
	})
}

// Read feeds the decoder, and stops it in a token that is too long.
func (p *parser) Read(buffer []byte) (int, error) {
	if p.tokenLeft < 0 {
		p.archive.w.Fail(errToken)
	}
	if err := p.archive.w.Err(); err != nil {
		return 0, err
	}
	n, err := p.source.Read(buffer)
	p.tokenLeft -= n
	return n, err
}

// next returns the next start tag or text inside the element at that depth.
func (p *parser) next(depth int) (Element, bool) {
	for p.depth >= depth && p.err == nil {
		p.tokenLeft = maxTokenBytes
		var token xml.Token
		token, p.err = p.decoder.RawToken()
		switch token := token.(type) {
		case xml.StartElement:
			if p.depth++; p.depth > maxDepth {
				p.fail(errDepth)
				break
			}
			return Element{Name: token.Name.Local, attributes: token.Attr, depth: p.depth, parser: p}, true
		case xml.EndElement:
			if p.depth--; p.depth < 0 {
				p.err = errDamaged
			}
		case xml.CharData:
			if p.textLeft -= len(token); p.textLeft < 0 {
				p.fail(errText)
			}
			return Element{Data: token, depth: p.depth + 1}, true
		}
	}
	return Element{}, false
}

func (p *parser) fail(err error) {
	p.err = err
	p.archive.w.Fail(err)
}

// inside yields what is in an element and passes the test.
func (e Element) inside(test func(Element) bool) iter.Seq[Element] {
	return func(yield func(Element) bool) {
		for {
			inner, ok := e.parser.next(e.depth)
			if !ok || test(inner) && !yield(inner) {
				return
			}
		}
	}
}

// Contents yields the children and the text between them.
func (e Element) Contents() iter.Seq[Element] {
	return e.inside(func(inner Element) bool { return inner.depth == e.depth+1 })
}

// Children yields the elements directly inside.
func (e Element) Children() iter.Seq[Element] {
	return e.inside(func(inner Element) bool { return inner.depth == e.depth+1 && inner.Name != "" })
}

// Find yields the elements with one of these names, at any depth.
func (e Element) Find(names ...string) iter.Seq[Element] {
	return e.inside(func(inner Element) bool { return slices.Contains(names, inner.Name) })
}

// Text returns all the text inside.
func (e Element) Text() string {
	var text strings.Builder
	for run := range e.Find("") {
		text.Write(run.Data)
	}
	return text.String()
}

// Attr returns an attribute, or "".
func (e Element) Attr(name string) string {
	for _, a := range e.attributes {
		if a.Name.Local == name && a.Name.Space != "xmlns" {
			return a.Value
		}
	}
	return ""
}

// Link returns the attribute r:id, which an element may have beside a plain id.
func (e Element) Link() string {
	for _, a := range e.attributes {
		if a.Name.Local == "id" && a.Name.Space != "" {
			return a.Value
		}
	}
	return ""
}

// Int returns an attribute that is a whole number of 32 bits, or else fallback.
func (e Element) Int(name string, fallback int) int {
	if value := e.Attr(name); value != "" {
		if n, err := strconv.ParseInt(value, 10, 32); err == nil {
			return int(n)
		}
	}
	return fallback
}

// Bool returns an attribute that is true or false, or else fallback.
func (e Element) Bool(name string, fallback bool) bool {
	switch e.Attr(name) {
	case "1", "true", "on":
		return true
	case "0", "false", "off":
		return false
	}
	return fallback
}
