// Package webpage reads HTML. It streams, since a tree would take sixty times a page's size.
package webpage

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/elizago/elizago/internal/format/document/passage"
)

const (
	// maxTokenBytes bounds one tag or run of text. It leaves room for pictures in data URLs.
	maxTokenBytes = 16 << 20
	// maxLineBytes is the size from which a line is written before its end.
	maxLineBytes = 1 << 20
	// maxDepth is where browsers stop nesting elements too.
	maxDepth = 512
	// maxShellBytes holds what a page says until its scripts fill it, such as "Please enable JavaScript to continue".
	maxShellBytes = 50
)

var errLongToken = errors.New("it has a tag or a run of text of more than 16 MiB; save it as text")

// Read reads a page in UTF-8.
func Read(w *passage.Writer, text string) {
	switch p := read(w, strings.NewReader(text), false); {
	case p.hasScripts && p.textBytes <= maxShellBytes:
		w.Unread("the page has little or no text of its own, and what its scripts or frames show is not read")
	case p.hasPictures && p.textBytes == 0:
		w.Unread(passage.OnlyPictures)
	}
}

// ReadChapter reads a part of a book. Its title is left out, as that is often only a file's name.
func ReadChapter(w *passage.Writer, source io.Reader) (onlyPictures bool, err error) {
	p := read(w, source, true)
	return p.hasPictures && p.textBytes == 0, p.err
}

// page lays out a page's text much as a browser would.
type page struct {
	w       *passage.Writer
	chapter bool
	err     error // of the source

	hasPictures, hasScripts bool
	// textBytes counts what is shown, without spaces, until it is over maxShellBytes.
	textBytes int

	open []element
	line passage.Runs
	// marker is owed to the next line, as the first of a list item.
	marker string
}

// element is an open element, with what holds inside it.
type element struct {
	tag          atom.Atom
	name         string // of a tag that has no atom
	hidden       bool
	preformatted bool
	heading      bool
	struck       bool
	table        *table
	items        int // the number of an ordered list's last item
}

type table struct {
	*passage.Table
	inHead, hasData bool
}

func read(w *passage.Writer, source io.Reader, chapter bool) *page {
	p := &page{w: w, chapter: chapter, open: []element{{}}}
	tokens := html.NewTokenizer(source)
	tokens.SetMaxBuf(maxTokenBytes)
	tokens.AllowCDATA(chapter)
	for w.Err() == nil {
		switch kind := tokens.Next(); kind {
		case html.TextToken:
			text := tokens.Text()
			p.text(text)
			if top := p.top(); p.textBytes <= maxShellBytes && !top.hidden && top.tag != atom.Title {
				for word := range bytes.FieldsSeq(text) {
					p.textBytes += len(word)
				}
			}
		case html.StartTagToken, html.SelfClosingTagToken:
			tag := readTag(tokens)
			p.start(tag)
			if kind == html.SelfClosingTagToken {
				tokens.NextIsNotRawText()
				p.end(tag.atom, tag.name)
			}
		case html.EndTagToken:
			name, _ := tokens.TagName()
			p.end(identify(name))
		case html.ErrorToken:
			if err := tokens.Err(); errors.Is(err, html.ErrBufferExceeded) {
				w.Fail(errLongToken)
			} else if !errors.Is(err, io.EOF) {
				p.err = err
			}
			p.closeFrom(1)
			p.endLine()
			return p
		}
	}
	return p
}

func (p *page) top() *element { return &p.open[len(p.open)-1] }

func (p *page) text(text []byte) {
	if p.line.Len() > maxLineBytes {
		p.endLine()
	}
	top := p.top()
	switch p.line.Struck = top.struck; {
	case top.hidden:
	case top.preformatted:
		p.line.Add(string(text))
	default:
		for rest := string(text); rest != ""; {
			end := strings.IndexAny(rest, " \n\t\f")
			if end < 0 {
				p.line.Add(rest)
				break
			}
			p.line.Add(rest[:end])
			p.space()
			rest = rest[end+1:]
		}
	}
}

func (p *page) space() {
	if line := p.line.Tail(); line != "" && line[len(line)-1] != ' ' {
		p.line.Add(" ")
	}
}

func (p *page) endLine() {
	if line := strings.TrimLeft(p.line.String(), "\n"); strings.TrimSpace(line) != "" {
		p.w.Line(p.marker + line)
		p.marker = ""
	}
	p.line = passage.Runs{}
}

// separate ends the word, line or paragraph at either edge of an element.
func (p *page) separate(tag atom.Atom) {
	switch display := displayOf(tag); {
	case display == inline:
	case display == word, p.top().heading:
		p.space()
	case display == line:
		p.endLine()
	default:
		p.endLine()
		p.w.Break()
	}
}

func (p *page) start(tag tag) {
	p.closeImplied(tag.atom)
	parent := p.top()
	e := element{tag: tag.atom, name: tag.name, preformatted: parent.preformatted, heading: parent.heading, table: parent.table}
	e.struck = parent.struck || tag.struck
	e.hidden = parent.hidden || tag.hidden || isNeverShown(tag.atom) || tag.atom == atom.Title && (p.chapter || p.w.Len() > 0)
	p.hasPictures = p.hasPictures || tag.atom == atom.Img || tag.atom == atom.Image
	p.hasScripts = p.hasScripts || tag.atom == atom.Script && !tag.isData || tag.atom == atom.Iframe || tag.atom == atom.Frame
	if !e.hidden {
		p.separate(tag.atom)
	}
	if isVoid(tag.atom) || len(p.open) > maxDepth && !e.hidden {
		if tag.atom == atom.Img && !e.hidden {
			p.text([]byte(" " + tag.alt + " "))
		}
		return
	}
	if !e.hidden {
		p.enter(&e, tag)
	}
	if len(p.open) <= 2*maxDepth {
		p.open = append(p.open, e)
	}
}

// enter starts what a visible element stands for.
func (p *page) enter(e *element, tag tag) {
	switch e.tag {
	case atom.Title, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		e.heading = true
	case atom.Pre, atom.Textarea:
		e.preformatted = true
	case atom.Sup:
		if line := p.line.Tail(); line != "" && line[len(line)-1] >= '0' && line[len(line)-1] <= '9' {
			p.line.Struck = e.struck
			p.line.Add("^") // Or else 10 squared would be 102.
		}
	case atom.Ol:
		e.items = tag.start - 1
	case atom.Li:
		p.marker = "- "
		if list := p.top(); list.tag == atom.Ol {
			list.items++
			p.marker = strconv.Itoa(list.items) + ". "
		}
	case atom.Table:
		e.table = &table{Table: p.w.Table()}
	case atom.Thead:
		if e.table != nil {
			e.table.inHead = true
		}
	case atom.Td, atom.Th:
		if e.table != nil {
			e.table.hasData = e.table.hasData || e.tag == atom.Td
			e.table.Cell(tag.columns, tag.rows)
		}
	}
}

// leave ends what a visible element stands for.
func (p *page) leave(e element) {
	if level, ok := headingLevel(e.tag); ok {
		p.w.Heading(level, p.line.String())
		p.line = passage.Runs{}
		return
	}
	p.separate(e.tag)
	switch {
	case e.tag == atom.Li:
		p.marker = ""
	case e.table == nil:
	case e.tag == atom.Table:
		e.table.Close()
	case e.tag == atom.Thead:
		e.table.inHead = false
	case e.tag == atom.Tr:
		e.table.EndRow(e.table.inHead || !e.table.hasData)
		e.table.hasData = false
	}
}

func (p *page) end(tag atom.Atom, name string) {
	_, isHeading := headingLevel(tag)
	if tag == atom.Body || tag == atom.Html {
		return // What follows them is shown all the same.
	}
	for i, e := range slices.Backward(p.open) {
		_, alsoHeading := headingLevel(e.tag)
		if i > 0 && (e.tag == tag && e.name == name || isHeading && alsoHeading) {
			p.closeFrom(i)
			return
		}
		// A stray end tag closes no table, and that of an inline element no block.
		if e.tag == atom.Table || isCell(e.tag) && !isTablePart(tag) || isFormatting(tag) && displayOf(e.tag) > word {
			return
		}
	}
}

// closeImplied closes the elements whose end tags may be left out before this tag.
func (p *page) closeImplied(tag atom.Atom) {
	if displayOf(tag) < line || tag == atom.Br {
		return
	}
	outermost := len(p.open)
	for i, e := range slices.Backward(p.open) {
		if endsAt(e.tag, tag) {
			outermost = i
		} else if e.tag == atom.Table || !isTablePart(tag) && displayOf(e.tag) > word && e.tag != atom.Div {
			break
		}
	}
	p.closeFrom(outermost)
}

func (p *page) closeFrom(depth int) {
	for len(p.open) > depth {
		e := *p.top()
		p.open = p.open[:len(p.open)-1]
		if !e.hidden {
			p.leave(e)
		}
	}
}
