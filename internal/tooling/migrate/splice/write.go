package splice

import (
	"slices"
	"strings"
)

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
