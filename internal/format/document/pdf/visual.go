package pdf

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/bidi"
)

// visual returns the glyphs of a line from left to right, each with its accents, and the gaps between them.
func visual(words []word) []string {
	var glyphs []glyph
	for _, w := range words {
		glyphs = append(glyphs, w.glyphs...)
	}
	bases := withMarks(clusters(glyphs))
	var sum float32
	for _, g := range bases {
		sum += g.height()
	}
	var units []string
	var last glyph
	isSpaced := false
	for _, g := range bases {
		if g.text == " " {
			isSpaced = true
			continue
		}
		height := max(g.height(), last.height(), sum/float32(len(bases)))
		switch gap := (g.left - last.right) / height; {
		case units == nil:
		case gap > cellGap:
			units = append(units, "\t")
		case isSpaced || gap > leastSpace(last, g, height):
			units = append(units, " ")
		}
		units, last, isSpaced = append(units, g.text), g, false
	}
	return units
}

// leastSpace returns the gap that parts a glyph from the one on its right if the file has no space there.
// Where a file spells out what a glyph stands for, as browsers do, PDFium's box is only that of
// its ink, or even of the ink of its accent. Such glyphs seem further apart than they are.
func leastSpace(left, right glyph, height float32) float32 {
	areLetters := strings.ContainsFunc(left.text, isRightToLeft) && strings.ContainsFunc(right.text, isRightToLeft)
	switch {
	case strings.ContainsFunc(left.text+right.text, unicode.IsMark) && min(left.height(), right.height()) < height/2:
		return 3 * spaceGap
	case areLetters && left.follows == nothing:
		return 2 * spaceGap
	case strings.ContainsFunc(left.text+right.text, unicode.IsPunct):
		return spaceGap
	}
	return spaceGap * 2 / 3
}

// clusters joins the characters of a glyph that the file spells out. PDFium cuts its box into equal slices.
func clusters(glyphs []glyph) []glyph {
	const exact = 0.02 // points
	slices.SortStableFunc(glyphs, func(a, b glyph) int { return cmp.Or(cmp.Compare(a.top, b.top), cmp.Compare(b.left, a.left)) })
	var joined []glyph
	for start, end := 0, 1; start < len(glyphs); start, end = end, end+1 {
		whole, hasMark := glyphs[start], isMark(glyphs[start])
		for ; end < min(len(glyphs), start+maxGlyphBytes); end++ {
			g := glyphs[end]
			if g.top != whole.top || abs(g.width()-glyphs[start].width()) > exact || abs(g.intersect(whole.box).width()) > exact {
				break
			}
			whole.box, hasMark = whole.union(g.box), hasMark || isMark(g)
		}
		parts := glyphs[start:end]
		for i := range parts {
			parts[i].text = ligature(parts[i].text)
		}
		if hasMark {
			var letters, marks string
			for _, g := range parts {
				if isMark(g) {
					marks += g.text
				} else {
					letters += g.text
				}
			}
			whole.text = letters + marks
			parts = []glyph{whole}
		}
		joined = append(joined, parts...)
	}
	return joined
}

func isMark(g glyph) bool { return unitClass(g.text) == bidi.NSM }

// withMarks sorts glyphs from left to right, and adds each vowel sign or accent to the letter that it stands on.
func withMarks(glyphs []glyph) []glyph {
	bases := slices.DeleteFunc(slices.Clone(glyphs), isMark)
	if len(bases) == 0 {
		return glyphs
	}
	slices.SortStableFunc(bases, func(a, b glyph) int { return cmp.Compare(a.x(), b.x()) })
	for _, mark := range glyphs {
		if !isMark(mark) {
			continue
		}
		i, _ := slices.BinarySearchFunc(bases, mark.x(), func(g glyph, x float32) int { return cmp.Compare(g.x(), x) })
		isLetter := func(i int) bool { return strings.ContainsFunc(bases[i].text, unicode.IsLetter) }
		if i == len(bases) || i > 0 && (!isLetter(i) || isLetter(i-1) && mark.x() < bases[i].left) {
			i--
		}
		if len(bases[i].text) < maxGlyphBytes && !strings.HasSuffix(bases[i].text, mark.text) { // A ligature may have it already.
			bases[i].text += mark.text
		}
	}
	return bases
}

// ligature mends a glyph of several right-to-left letters, which PDFium reverses like any others.
func ligature(text string) string {
	chars := []rune(text)
	// It gets lam with alef right if the file has that as one character.
	isLamAlef := len(chars) == 2 && chars[0] == 'ل' && strings.ContainsRune("اأإآ", chars[1])
	if slices.ContainsFunc(chars, isRightToLeft) && !isLamAlef {
		slices.Reverse(chars)
	}
	return string(chars)
}

// sharesLine reports whether two words, of which one runs from right to left, are on one line.
// A word with accents may have a tiny box far above the others: see leastSpace.
func sharesLine(a, b word) bool {
	const usualHeight = 12 // points
	rise, gap := abs(a.y()-b.y()), -a.intersect(b.box).width()
	isTiny := min(a.height(), b.height()) < usualHeight/3
	return rise < 0.6*max(a.height(), b.height()) || isTiny && rise < usualHeight && gap < 3*usualHeight
}
