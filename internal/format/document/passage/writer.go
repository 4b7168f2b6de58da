// Package passage cuts the text, headings and tables of a document into passages.
// The readers of all formats write to it, so that they give the same text for the same content.
package passage

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/elizago/elizago"
)

const (
	// MaxBytes is about 300 tokens, which the smallest embedding models take whole.
	MaxBytes = 1200
	// MaxPassages bounds a document.
	MaxPassages = 100_000
	// MaxTextBytes is what that many passages hold.
	MaxTextBytes = MaxPassages * MaxBytes

	// overlapBytes lets a statement that a cut runs through be whole on one side.
	overlapBytes = 160
	// maxTitleBytes bounds a heading or a table's title, since many passages repeat it.
	maxTitleBytes = 160
	maxChainBytes = 400
	maxHeldBytes  = 16 << 20
)

var (
	errPassages = errors.New("it has more than 100,000 passages; split it into smaller files")
	errHeld     = errors.New("it has more than 16 MiB in one paragraph or in its notes; split it into smaller files")
	errText     = errors.New("it unfolds into far more text than its size allows; split it, or remove what repeats")
)

// Writer gathers one document. After an error it ignores what it is given, so a
// reader only has to ask [Writer.Err] now and then.
type Writer struct {
	ctx      context.Context
	err      error
	maxBytes int
	written  int
	passages []elizago.Passage
	gaps     []gap

	place    elizago.Place
	headings []heading
	body     []byte // the open passage, each line with its line end
	overlap  int    // how much of body repeats the last passage
	last     block  // what was written last

	tables  []*Table // those that are open, outermost first
	inCells int      // bytes that went into their cells, which are held until a row ends
}

type heading struct {
	level int
	title string
}

// block describes the end of the body.
type block struct {
	heading string // its title, if nothing is under it yet
	table   *Table
}

// NewWriter returns a writer that fails once ctx ends, or its passages are over maxBytes in all.
func NewWriter(ctx context.Context, maxBytes int) *Writer {
	return &Writer{ctx: ctx, maxBytes: maxBytes}
}

// Err says why the reading must stop, if it must.
func (w *Writer) Err() error {
	if w.err == nil && w.ctx.Err() != nil {
		w.err = context.Cause(w.ctx)
	}
	return w.err
}

// Fail stops the reading. The first reason is kept.
func (w *Writer) Fail(err error) {
	if w.err == nil {
		w.err = err
	}
}

// Holding fails the writer if a reader has gathered a paragraph of that many bytes.
func (w *Writer) Holding(n int) {
	if n > maxHeldBytes {
		w.Fail(errHeld)
	}
}

// Len grows with each piece of text that is written outside an open table.
func (w *Writer) Len() int { return w.written + len(bytes.TrimSpace(w.body)) }

// At starts a passage in another place, under no heading but the place's own.
func (w *Writer) At(place elizago.Place) {
	place.Heading = Shorten(oneLine(place.Heading), maxChainBytes)
	place.Sheet = Shorten(oneLine(place.Sheet), maxTitleBytes)
	w.endSection()
	w.place, w.headings, w.last = place, nil, block{}
}

// Heading starts a section, whose passages have the title in their place.
// The outermost level is the lowest. In a table's cell it is only text.
func (w *Writer) Heading(level int, title string) {
	if title = oneLine(title); title == "" || w.intoCell(title) {
		return
	}
	outer := len(w.headings)
	w.headings = slices.DeleteFunc(w.headings, func(h heading) bool { return h.level >= level })
	w.headings = append(w.headings, heading{level, Shorten(title, maxTitleBytes)})
	titles := make([]string, len(w.headings))
	for i, h := range w.headings {
		titles[i] = h.title
	}
	chain := strings.Join(slices.Compact(titles), " > ")
	if len(w.headings) > outer && len(chain) <= maxChainBytes {
		w.last.heading = "" // It is in the chain of its subheading.
	}
	w.endSection()
	w.place.Heading, w.last = Shorten(chain, maxChainBytes), block{heading: title}
	w.written += len(title)
	if len(title) > maxTitleBytes || len(chain) > maxChainBytes {
		w.Line(title)
	}
}

// endSection ends the open passage. A heading with nothing under it is a passage itself.
func (w *Writer) endSection() {
	if w.last.heading != "" {
		w.Line(w.last.heading)
	}
	w.flush()
}

// Paragraph adds text, with a blank line around it.
func (w *Writer) Paragraph(text string) {
	if text = strings.Trim(text, "\n"); strings.TrimSpace(text) != "" {
		w.Break()
		w.Line(text)
		w.Break()
	}
}

// Break ends a paragraph.
func (w *Writer) Break() {
	if len(w.body) > w.overlap && !w.inCell() && !bytes.HasSuffix(w.body, []byte("\n\n")) {
		w.body = append(w.body, '\n')
	}
}

// Line adds running text and a line end. Passages are cut between its paragraphs or
// sentences. A blank line ends a paragraph.
func (w *Writer) Line(text string) {
	if w.intoCell(text) {
		return
	}
	if text = strings.TrimRight(clean(text), " \t\n"); text == "" {
		w.Break()
		return
	}
	for text != "" && w.Err() == nil {
		n := min(len(text), MaxBytes)
		w.body, text = append(w.body, text[:n]...), text[n:]
		for len(w.body) > MaxBytes {
			w.cut()
		}
	}
	if w.err == nil {
		w.body, w.last = append(w.body, '\n'), block{}
	}
}

// Record adds text that is cut only if no passage can hold it, such as a line of a log.
func (w *Writer) Record(text string) {
	if text = clean(text); len(w.body)+len(text) > MaxBytes {
		w.flush()
	}
	w.Line(text)
}

// Finish returns the document. If it has no text, it has a gap.
func (w *Writer) Finish(mediaType string) (elizago.Document, error) {
	w.endSection()
	if err := w.Err(); err != nil {
		return elizago.Document{}, err
	}
	if len(w.passages)+len(w.gaps) == 0 {
		w.Gap(elizago.Gap{Reason: "it has no text"})
	}
	return elizago.Document{Type: mediaType, Passages: w.passages, Gaps: w.mergedGaps()}, nil
}

// cut makes a passage of the start of a body that is too long. Unless the cut is
// between paragraphs, the next passage repeats the last words.
func (w *Writer) cut() {
	text := head(string(w.body), MaxBytes)
	again := ""
	if w.emit(text) && !strings.HasSuffix(text, "\n\n") {
		again = tail(text, overlapBytes)
	}
	w.body, w.overlap = append(w.body[:0], w.body[len(text)-len(again):]...), len(again)
}

// flush ends the open passage.
func (w *Writer) flush() {
	w.emit(string(w.body))
	w.body, w.overlap = w.body[:0], 0
}

// emit adds a passage, unless it has nothing new.
func (w *Writer) emit(text string) bool {
	if text = strings.TrimRight(text, " \t\n"); len(text) <= w.overlap {
		return false
	}
	if w.overlap == 0 {
		text = strings.TrimLeft(text, "\n")
	}
	switch w.written += len(text); {
	case len(w.passages) == MaxPassages:
		w.Fail(errPassages)
	case w.written > w.maxBytes:
		w.Fail(errText)
	default:
		w.passages = append(w.passages, elizago.Passage{Text: text, Overlap: w.overlap, Place: w.place})
	}
	return true
}
