package opendocument

import (
	"strings"

	"github.com/elizago/elizago/internal/format/document/numformat"
)

const (
	bullet        = "-"
	maxListDepth  = 10
	maxAffixBytes = 100
)

// listStyle says how each level of a list is numbered. It also has the counts of the last such list.
type listStyle struct {
	levels [maxListDepth]listLevel
	counts [maxListDepth]int
}

type listLevel struct {
	bulleted       bool
	first          string // such as "1" or "a", or "" for no number
	prefix, suffix string
	start, shown   int // shown counts the levels in a number such as 1.2
}

// lists counts the items of lists, whose numbers are not in the text.
type lists struct {
	open  []*listStyle
	label string // owed to the next paragraph
}

func readListStyle(style element) *listStyle {
	var s listStyle
	for e := range style.Children() {
		level := listLevel{
			bulleted: e.Name == "list-level-style-bullet" || e.Name == "list-level-style-image",
			first:    e.Attr("num-format"), prefix: e.Attr("num-prefix"), suffix: e.Attr("num-suffix"),
			start: e.Int("start-value", 1), shown: e.Int("display-levels", 1),
		}
		if n := e.Int("level", 0); n >= 1 && n <= maxListDepth && len(level.prefix)+len(level.suffix) <= maxAffixBytes {
			s.levels[n-1] = level
		}
	}
	return &s
}

func (r *reader) list(list element) {
	outer := r.lists.open
	depth := min(len(outer), maxListDepth-1)
	style := r.styles.lists[list.Attr("style-name")]
	switch {
	case style == nil && depth > 0:
		style = outer[len(outer)-1]
	case style == nil:
		style = new(listStyle)
	}
	if depth == 0 && !list.Bool("continue-numbering", false) && list.Attr("continue-list") == "" {
		clear(style.counts[:])
	}
	r.lists.open = append(outer, style) //nolint:gocritic // It is put back below.
	for item := range list.Children() {
		r.lists.label = ""
		counted := item.Name != "list-item"
		for e := range item.Children() {
			// An item that starts with a list only carries on a deeper level.
			if !counted && e.Name != "list" && e.Name != "soft-page-break" {
				counted = true
				if start := item.Int("start-value", -1); start >= 0 {
					style.counts[depth] = start - style.levels[depth].start
				}
				r.lists.label = strings.Repeat("  ", depth) + style.next(depth)
			}
			r.block(e)
		}
	}
	r.lists.open, r.lists.label = outer, ""
}

// next counts an item, and returns its number or bullet.
func (s *listStyle) next(depth int) string {
	s.counts[depth]++
	clear(s.counts[depth+1:])
	level := s.levels[depth]
	if level.bulleted {
		return bullet
	}
	var numbers []string
	for i := max(depth+1-level.shown, 0); i <= depth; i++ {
		if s.levels[i].first != "" {
			numbers = append(numbers, numformat.Counter(s.levels[i].start+max(s.counts[i], 1)-1, s.levels[i].first))
		}
	}
	if len(numbers) == 0 {
		return ""
	}
	return level.prefix + strings.Join(numbers, ".") + level.suffix
}
