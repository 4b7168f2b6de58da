package office

import (
	"strconv"
	"strings"

	"github.com/elizago/elizago/internal/format/document/numformat"
)

const (
	bullet = "-"
	// maxLists and maxPatternBytes are far above what Word makes.
	maxLists        = 50_000
	maxPatternBytes = 200
)

// lists counts the items of Word's lists, whose numbers are not in the text.
type lists struct {
	schemes map[string]*scheme
	byID    map[string]*list
}

// scheme is a way of numbering. The lists that share one count on from each other.
type scheme struct {
	levels  [maxListDepth]listLevel
	style   string // of the list whose scheme it stands for
	counts  [maxListDepth]int
	started [maxListDepth]bool
}

type listLevel struct {
	start   int
	format  string
	pattern string // such as "%1.%2."
	legal   bool   // all its numbers are digits
}

type list struct {
	scheme   string
	levels   map[int]listLevel // in place of the scheme's
	restarts map[int]int       // for its first item at each depth
}

func (l *lists) read(root element) {
	l.schemes, l.byID = map[string]*scheme{}, map[string]*list{}
	for e := range root.Children() {
		switch {
		case e.Name == "abstractNum" && len(l.schemes) < maxLists:
			l.schemes[e.Attr("abstractNumId")] = readScheme(e)
		case e.Name == "num" && len(l.byID) < maxLists:
			l.byID[e.Attr("numId")] = readList(e)
		}
	}
}

func readScheme(parent element) *scheme {
	var s scheme
	for e := range parent.Children() {
		switch e.Name {
		case "numStyleLink":
			s.style = e.Attr("val")
		case "lvl":
			s.levels[listDepth(e.Int("ilvl", 0))] = readLevel(e)
		}
	}
	return &s
}

func readList(parent element) *list {
	l, depth := list{levels: map[int]listLevel{}, restarts: map[int]int{}}, 0
	for e := range parent.Find("abstractNumId", "lvlOverride", "startOverride", "lvl") {
		switch e.Name {
		case "abstractNumId":
			l.scheme = e.Attr("val")
		case "lvlOverride":
			depth = listDepth(e.Int("ilvl", 0))
		case "startOverride":
			l.restarts[depth] = e.Int("val", 1)
		case "lvl":
			l.levels[depth] = readLevel(e)
		}
	}
	return &l
}

func readLevel(parent element) listLevel {
	var level listLevel
	for e := range parent.Find("start", "numFmt", "lvlText", "isLgl") {
		switch e.Name {
		case "start":
			level.start = e.Int("val", 1)
		case "numFmt":
			level.format = e.Attr("val")
		case "lvlText":
			if len(e.Attr("val")) <= maxPatternBytes {
				level.pattern = e.Attr("val")
			}
		case "isLgl":
			level.legal = e.Bool("val", true)
		}
	}
	return level
}

func listDepth(n int) int { return min(max(n, 0), maxListDepth-1) }

// next counts a paragraph, and returns its indented number or bullet. That is "" if it is in no list.
func (l *lists) next(p properties, styles styles) string {
	list := l.byID[p.list]
	if list == nil || l.schemes[list.scheme] == nil {
		return ""
	}
	s, depth := l.schemes[list.scheme], listDepth(p.depth)
	if linked := l.byID[styles[s.style].list]; s.style != "" && linked != nil && l.schemes[linked.scheme] != nil {
		s = l.schemes[linked.scheme]
	}
	levels := s.levels
	for i, level := range list.levels {
		levels[i] = level
	}

	s.counts[depth]++
	for i := range depth + 1 {
		if start, ok := list.restarts[i]; ok {
			s.counts[i] = start
			delete(list.restarts, i)
		} else if !s.started[i] {
			s.counts[i] = levels[i].start
		}
		s.started[i] = true
	}
	clear(s.started[depth+1:])

	own := levels[depth] //nolint:gosec // The depth was bounded above.
	label := own.pattern
	if own.format == "bullet" {
		label = bullet
	}
	for i, level := range levels[:depth+1] {
		number := counter(s.counts[i], level.format, own.legal)
		label = strings.ReplaceAll(label, "%"+strconv.Itoa(i+1), number)
	}
	if label == "" {
		return ""
	}
	return strings.Repeat("  ", depth) + label
}

func counter(n int, format string, legal bool) string {
	first := "1"
	switch format {
	case "none", "bullet":
		return ""
	case "decimalZero":
		if n < 10 {
			return "0" + strconv.Itoa(n)
		}
	case "lowerLetter":
		first = "a"
	case "upperLetter":
		first = "A"
	case "lowerRoman":
		first = "i"
	case "upperRoman":
		first = "I"
	}
	if legal {
		first = "1"
	}
	return numformat.Counter(n, first)
}
