// Package splice edits text by ranges of bytes, so that all else stays as it is.
//
// Edits nest. A replacement can quote ranges of the source, and these are written
// with the edits inside them applied. So edits need not know of each other.
package splice

import (
	"cmp"
	"slices"
	"strings"
)

// A Spanner is a range of the source.
type Spanner interface{ Span() (start, end int) }

// Range is the plainest Spanner.
type Range struct{ Start, End int }

// Span returns the range's ends.
func (r Range) Span() (start, end int) { return r.Start, r.End }

func (r Range) contains(other Range) bool { return r.Start <= other.Start && other.End <= r.End }

// A Part of a replacement is a string, a Spanner to quote, or a []Part.
type Part any

type edit struct {
	Range
	parts    []Part
	sequence int
	// wraps is set if the edit quotes all that it replaces.
	wraps bool
}

// An Editor collects edits to one source.
type Editor struct {
	source  string
	newline string
	edits   []edit
}

// New returns an editor. Line feeds in new text become the line ends of source.
func New(source string) *Editor {
	e := &Editor{source: source, newline: "\n"}
	if 2*strings.Count(source, "\r\n") > strings.Count(source, "\n") {
		e.newline = "\r\n"
	}
	return e
}

// Replace puts parts in the place of a range. Of several edits to one range, the first that
// does not quote the range is used, and those that do are put around it in their order.
func (e *Editor) Replace(at Spanner, parts ...Part) {
	next := edit{Range: rangeOf(at), parts: e.flatten(nil, parts), sequence: len(e.edits)}
	next.wraps = slices.Contains(next.parts, Part(next.Range))
	e.edits = append(e.edits, next)
}

// Insert puts parts at an offset, after what was inserted there before.
func (e *Editor) Insert(offset int, parts ...Part) { e.Replace(Range{offset, offset}, parts...) }

func (e *Editor) flatten(flat, parts []Part) []Part {
	for _, part := range parts {
		switch part := part.(type) {
		case string:
			flat = append(flat, strings.ReplaceAll(strings.ReplaceAll(part, "\r\n", "\n"), "\n", e.newline))
		case Spanner:
			flat = append(flat, rangeOf(part))
		case []Part:
			flat = e.flatten(flat, part)
		default:
			panic("splice: a part is a string, a Spanner or a []Part")
		}
	}
	return flat
}

func rangeOf(s Spanner) Range {
	start, end := s.Span()
	return Range{start, end}
}

// Apply returns the edited text.
func (e *Editor) Apply() *Result {
	// In this order an edit is followed by those inside it.
	w := writer{source: e.source, edits: slices.Clone(e.edits)}
	slices.SortFunc(w.edits, func(a, b edit) int {
		bySequence := a.sequence - b.sequence
		if a.wraps {
			bySequence = -bySequence
		}
		return cmp.Or(a.Start-b.Start, rank(a.End > a.Start)-rank(b.End > b.Start), b.End-a.End, rank(b.wraps)-rank(a.wraps), bySequence)
	})
	w.write(Range{0, len(e.source)}, -1)
	return &Result{Text: w.out.String(), copied: w.copied, replaced: w.replaced}
}

func rank(b bool) int {
	if b {
		return 1
	}
	return 0
}

// A Result is edited text that knows where its parts came from.
type Result struct {
	Text string

	copied, replaced []placement
}

// A placement is a range of the source, and the offset at which it was written.
type placement struct {
	Range
	at int
}

// Kept reports whether a range of the source is still in the text, unedited.
func (r *Result) Kept(s Spanner) bool {
	return slices.ContainsFunc(r.copied, func(p placement) bool { return p.contains(rangeOf(s)) })
}

// Line returns the line of the text, from 1, at which an offset of the source or its replacement stands.
func (r *Result) Line(offset int) int {
	at := len(r.Text)
	for _, p := range r.replaced { // The innermost comes last.
		if p.Start <= offset && offset < p.End {
			at = p.at
		}
	}
	for _, p := range r.copied {
		if p.Start <= offset && offset < p.End {
			at = p.at + offset - p.Start
		}
	}
	return 1 + strings.Count(r.Text[:at], "\n")
}

type writer struct {
	source           string
	edits            []edit
	out              strings.Builder
	copied, replaced []placement
}

// write writes a range with those of its edits whose index is above outer.
func (w *writer) write(r Range, outer int) {
	i, _ := slices.BinarySearchFunc(w.edits, r.Start, func(e edit, start int) int { return e.Start - start })
	next := r.Start
	for i = max(i, outer+1); i < len(w.edits) && w.edits[i].Start <= r.End; i++ {
		e := w.edits[i]
		// An insertion at the edge of a quotation belongs to the text around it.
		atEdge := outer >= 0 && e.Start == e.End && (e.Start == r.Start || e.Start == r.End)
		// Deletions may overlap.
		if len(e.parts) == 0 && e.Start < next && e.End <= r.End {
			next = max(next, e.End)
		}
		if e.Start < next || e.End > r.End || atEdge {
			continue
		}
		w.copy(Range{next, e.Start})
		w.replaced = append(w.replaced, placement{e.Range, w.out.Len()})
		for _, part := range e.parts {
			if text, ok := part.(string); ok {
				w.out.WriteString(text)
			} else if quoted := part.(Range); e.contains(quoted) {
				w.write(quoted, i)
			} else {
				w.move(quoted)
			}
		}
		next = e.End
	}
	w.copy(Range{next, r.End})
}

// move writes a range from outside an edit, with the edits strictly inside it.
func (w *writer) move(r Range) {
	inside := slices.IndexFunc(w.edits, func(e edit) bool { return r.contains(e.Range) && e.Range != r && e.End > r.Start })
	if inside < 0 {
		w.copy(r)
	} else {
		w.write(r, inside-1)
	}
}

func (w *writer) copy(r Range) {
	w.copied = append(w.copied, placement{r, w.out.Len()})
	w.out.WriteString(w.source[r.Start:r.End])
}
