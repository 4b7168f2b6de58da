package pdf

import (
	"strings"
)

// word is a run of glyphs with no space in it, or the whole of a note.
type word struct {
	text string
	box
	turns int
	// glyphs includes the spaces that follow.
	glyphs []glyph
	// startsLine is PDFium's opinion.
	startsLine bool
	// isBroken says that a hyphen at the end of a line follows, which is not in text.
	isBroken bool
}

func gatherWords(glyphs []glyph) []word {
	glyphs = withAccents(withoutHiddenSpaces(withoutOverprint(glyphs)))
	turnColumns(glyphs)
	var words []word
	follows := newline
	for start := 0; start < len(glyphs); {
		first := glyphs[start]
		if follows = max(follows, first.follows); first.text == " " {
			start++
			continue
		}
		w := word{box: first.box, turns: first.turns, startsLine: follows == newline}
		var text strings.Builder
		end := start
		for ; end == start || end < len(glyphs) && continuesWord(glyphs, end); end++ {
			if w.isBroken = glyphs[end].isHyphen; !w.isBroken {
				text.WriteString(glyphs[end].text)
			}
			w.box = w.union(glyphs[end].box)
		}
		for follows = nothing; end < len(glyphs) && glyphs[end].text == " " && glyphs[end].follows != newline; {
			end++
		}
		w.text, w.glyphs = text.String(), glyphs[start:end]
		words, start = append(words, w), end
	}
	return words
}

// continuesWord reports whether a glyph belongs to the one before it. PDFium
// misses some gaps, and takes each letter of turned text for a line of its own.
func continuesWord(glyphs []glyph, i int) bool {
	const letterSpacing = 0.8 // the most that even a heading has
	a, b := glyphs[i-1], glyphs[i]
	height := max(a.height(), b.height())
	gap := func(i int) float32 {
		if i < 1 || i >= len(glyphs) {
			return height
		}
		return max(glyphs[i].left-glyphs[i-1].right, glyphs[i-1].left-glyphs[i].right, 0) / height
	}
	switch {
	case b.text == " ", a.isHyphen, a.turns != b.turns, b.follows == space:
		return false
	case b.follows == newline:
		return gap(i) < spaceGap && b.left > a.left && abs(a.y()-b.y()) < spaceGap*height
	}
	slopes := b.left > a.x() && a.intersect(b.box).height() > 0
	return (slopes || a.isLevelWith(b.box)) && gap(i) <= min(spaceGap+min(gap(i-1), gap(i+1)), letterSpacing)
}
