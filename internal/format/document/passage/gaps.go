package passage

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/elizago/elizago"
)

// Gaps go into prompts, so there are few of them and they are short.
const (
	maxGaps        = 10
	maxGapParts    = 8
	maxPartBytes   = 120
	maxReasonBytes = 300
)

// gap is all the parts that are unread for one reason.
type gap struct {
	elizago.Gap
	parts   []span
	unnamed int
}

// span is a named part, or numbered ones such as slides 3 to 5.
type span struct {
	name        string
	first, last int
}

// Gap notes a part that gave no text, or only some. Gaps with one reason are merged.
func (w *Writer) Gap(g elizago.Gap) {
	part := Shorten(oneLine(g.Part), maxPartBytes)
	g.Part, g.Reason = "", Shorten(oneLine(g.Reason), maxReasonBytes)
	known := func(other gap) bool { return other.Gap == g }
	if len(w.gaps) >= maxGaps-1 && !slices.ContainsFunc(w.gaps, known) {
		g = elizago.Gap{Reason: "there are more parts that could not be read"}
	}
	i := slices.IndexFunc(w.gaps, known)
	if i < 0 {
		i, w.gaps = len(w.gaps), append(w.gaps, gap{Gap: g})
	}
	if part != "" {
		w.gaps[i].add(part)
	}
}

// Unread is [Writer.Gap] for the slide or sheet that is being written, or else for the file.
func (w *Writer) Unread(reason string) {
	g := elizago.Gap{Reason: reason}
	if w.place.Slide > 0 {
		g.Part = fmt.Sprint("slide ", w.place.Slide)
	} else if w.place.Sheet != "" {
		g.Part = "sheet " + w.place.Sheet
	}
	w.Gap(g)
}

func (g *gap) add(part string) {
	next := span{name: part}
	if noun, digits, _ := strings.Cut(part, " "); noun == "page" || noun == "slide" {
		if n, err := strconv.Atoi(digits); err == nil && n > 0 {
			next = span{noun, n, n}
		}
	}
	if n := len(g.parts); n > 0 {
		if last := &g.parts[n-1]; last.name == next.name && (next.last == last.last || next.last == last.last+1) {
			last.last = next.last
			return
		}
	}
	if len(g.parts) < maxGapParts {
		g.parts = append(g.parts, next)
	} else {
		g.unnamed++
	}
}

func (w *Writer) mergedGaps() []elizago.Gap {
	var merged []elizago.Gap
	for _, g := range w.gaps {
		names := make([]string, len(g.parts))
		for i, part := range g.parts {
			names[i] = part.String()
		}
		g.Part = strings.Join(names, ", ")
		if g.unnamed > 0 {
			g.Part += fmt.Sprintf(" and %d more", g.unnamed)
		}
		merged = append(merged, g.Gap)
	}
	return merged
}

func (s span) String() string {
	switch s.first {
	case 0:
		return s.name
	case s.last:
		return fmt.Sprintf("%s %d", s.name, s.first)
	}
	return fmt.Sprintf("%ss %d to %d", s.name, s.first, s.last)
}
