package pdf

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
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
	glyphs = withAccents(withoutOverprint(glyphs))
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
	return a.intersect(b.box).height() > -height && gap(i) <= min(spaceGap+min(gap(i-1), gap(i+1)), letterSpacing)
}

// withoutOverprint drops each glyph that is drawn again in nearly the same place,
// for bold or a shadow. PDFium does so only if little is drawn in between.
func withoutOverprint(glyphs []glyph) []glyph {
	const cell = 4 // points; no overprint is further off than half of this
	type place struct {
		text string
		x, y int
	}
	seen := make(map[place]box, len(glyphs))
	var last glyph
	return keepGlyphs(glyphs, func(g *glyph) bool {
		// Some layout programs put a space under a ligature.
		if g.text == " " && utf8.RuneCountInString(last.text) > 1 && g.left > last.left && g.right < last.right+g.width()/4 {
			return false
		}
		reach := min(g.height()/6, g.width()/3, cell/2)
		for _, x := range [...]float32{g.x() - reach, g.x() + reach} {
			for _, y := range [...]float32{g.y() - reach, g.y() + reach} {
				b, found := seen[place{g.text, int(x / cell), int(y / cell)}]
				if found && abs(b.x()-g.x()) < reach && abs(b.y()-g.y()) < reach && abs(b.height()-g.height()) < reach {
					return false
				}
			}
		}
		seen[place{g.text, int(g.x() / cell), int(g.y() / cell)}], last = g.box, *g
		return true
	})
}

// withAccents joins each accent that is drawn by itself, as TeX does, to the letter under it.
func withAccents(glyphs []glyph) []glyph {
	const (
		alone    = "`´ˆ˜¯˘˙¨˚˝ˇ¸˛"
		joined   = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328"
		lookBack = 100 // PDFium may put the rest of the line in between.
	)
	for i, accent := range glyphs {
		at := strings.Index(alone, accent.text)
		if at < 0 || utf8.RuneCountInString(accent.text) != 1 {
			continue
		}
		near := glyphs[max(i-lookBack, 0):min(i+2, len(glyphs))]
		under := slices.IndexFunc(near, func(g glyph) bool {
			return g.left < accent.x() && accent.x() < g.right && g.isLevelWith(accent.box) && strings.ContainsFunc(g.text, unicode.IsLetter)
		})
		if under >= 0 && near[under] != accent {
			mark := []rune(joined)[utf8.RuneCountInString(alone[:at])]
			near[under].text = strings.Replace(near[under].text, "ı", "i", 1) + string(mark)
			glyphs[i].text = ""
		}
	}
	return keepGlyphs(glyphs, func(g *glyph) bool { return g.text != "" })
}

// turnColumns turns Chinese and Japanese that runs downwards, so that it reads like any other text.
func turnColumns(glyphs []glyph) {
	isWide := func(g glyph) bool {
		return strings.ContainsFunc(g.text, func(char rune) bool { return char >= '⺀' && char < '가' || char >= '︐' && char <= '｠' })
	}
	// runsDown reports whether glyph i stands under the one before.
	runsDown := func(i int) bool {
		if i >= len(glyphs) {
			return false
		}
		a, b := glyphs[i-1], glyphs[i]
		step := (a.y() - b.y()) / max(a.height(), b.height())
		return step > 0.3 && step < 1.5 && abs(a.x()-b.x()) < max(a.width(), b.width())/2 &&
			a.turns == b.turns && (isWide(a) || isWide(b))
	}
	isBeside := func(i, j int) bool {
		return i >= 0 && j < len(glyphs) && abs(glyphs[i].y()-glyphs[j].y()) < glyphs[i].height()/4 && abs(glyphs[j].left-glyphs[i].right) < glyphs[i].height()/4
	}
	for start := 0; start < len(glyphs); {
		end := start + 1
		for runsDown(end) {
			end++
		}
		// The end of one short line may stand over the start of the next.
		if end-start > 2 || end-start == 2 && !isBeside(start-1, start) && !isBeside(end-1, end) {
			for i := start; i < end; i++ {
				glyphs[i].box, glyphs[i].turns = glyphs[i].turned(1), (glyphs[i].turns+1)%4
			}
		}
		start = end
	}
}
