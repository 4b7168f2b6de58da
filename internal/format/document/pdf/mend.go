package pdf

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// withoutOverprint drops what is drawn again in nearly the same place, for bold
// or a shadow. PDFium does so only if little is drawn in between.
func withoutOverprint(glyphs []glyph) []glyph {
	// Where two different texts overlap, a letter or two may meet their like by chance.
	const byChance = 2
	originals := findOriginals(glyphs)
	isEdge := func(i int) bool {
		return i == len(glyphs) || glyphs[i].follows != nothing || glyphs[i].text == " " || glyphs[i-1].text == " "
	}
	for start := 0; start < len(glyphs); start++ {
		end := start
		for end < len(glyphs) && originals[end] >= 0 {
			end++
		}
		if end-start > byChance || end > start && (start-originals[start] <= byChance || isEdge(start) && isEdge(end)) {
			for i := start; i < end; i++ {
				glyphs[i].text = ""
			}
		}
		start = end
	}
	return withoutEmpty(glyphs)
}

// findOriginals returns for each glyph the index of an earlier one like it in the same place, or -1.
func findOriginals(glyphs []glyph) []int {
	const cell = 4 // points; no overprint is further off than half of this
	type place struct {
		text string
		x, y int
	}
	seen := make(map[place]int, len(glyphs))
	originals := make([]int, len(glyphs))
	for i, g := range glyphs {
		originals[i] = -1
		reach := min(g.height()/6, g.width()/2, cell/2)
		for _, x := range [...]float32{g.x() - reach, g.x() + reach} {
			for _, y := range [...]float32{g.y() - reach, g.y() + reach} {
				j, found := seen[place{g.text, int(x / cell), int(y / cell)}]
				if b := glyphs[j]; found && max(abs(b.x()-g.x()), abs(b.y()-g.y()), abs(b.height()-g.height())) < reach {
					originals[i] = j
				}
			}
		}
		if originals[i] < 0 {
			seen[place{g.text, int(g.x() / cell), int(g.y() / cell)}] = i
		}
	}
	return originals
}

// withoutHiddenSpaces drops the space that some layout programs put under a ligature.
func withoutHiddenSpaces(glyphs []glyph) []glyph {
	var last glyph
	return keepGlyphs(glyphs, func(g *glyph) bool {
		isHidden := g.text == " " && utf8.RuneCountInString(last.text) > 1 && g.left > last.left && g.right < last.right+g.width()/4
		last = *g
		return !isHidden
	})
}

func withoutEmpty(glyphs []glyph) []glyph {
	return keepGlyphs(glyphs, func(g *glyph) bool { return g.text != "" })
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
	return withoutEmpty(glyphs)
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
		return step > 0.3 && step < 1.5 && abs(a.x()-b.x()) < 0.8*max(a.width(), b.width()) &&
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
