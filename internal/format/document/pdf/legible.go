package pdf

import (
	"strings"
	"unicode"
)

// legible drops the glyphs that stand for no character. It reports whether
// they were text, and more than the symbols in a formula or the bullets of a list.
func legible(glyphs []glyph) (kept []glyph, isGarbled bool) {
	const (
		minRun  = 3  // fewer glyphs in a row are taken for symbols
		minLost = 20 // glyphs, unless there is little else
	)
	trustCodes := looksLikeText(glyphs)
	lost, run := 0, 0
	var previous string
	kept = keepGlyphs(glyphs, func(g *glyph) bool {
		// Runs of one glyph, such as the parts of a tall bracket, are not text either.
		isRepeat := g.text == previous
		previous = g.text
		if g.text = printable(g.text); g.text != "" && (trustCodes || !g.isUnmapped || g.isHyphen) {
			run = 0
			return true
		}
		if g.follows == newline {
			run = 0
		}
		if !isRepeat {
			if run++; run == minRun {
				lost += minRun
			} else if run > minRun {
				lost++
			}
		}
		return false
	})
	return kept, lost >= minLost || lost > len(kept)
}

// keepGlyphs filters in place. A space or a new line before a glyph outlasts it.
func keepGlyphs(glyphs []glyph, keep func(*glyph) bool) []glyph {
	kept, pending := glyphs[:0], nothing
	for _, g := range glyphs {
		if pending = max(pending, g.follows); keep(&g) {
			g.follows, pending = pending, nothing
			kept = append(kept, g)
		}
	}
	return kept
}

// looksLikeText reports whether the codes of the unmapped glyphs seem to be ASCII, as in
// old files from TeX. Other fonts number their shapes, which gives controls and capitals.
func looksLikeText(glyphs []glyph) bool {
	var all, usual, odd int
	for _, g := range glyphs {
		if !g.isUnmapped {
			continue
		}
		all++
		if code := rune(g.text[0]); code < ' ' || code > '~' {
			odd++
		} else if unicode.IsLower(code) || unicode.IsDigit(code) {
			usual++
		}
	}
	return 2*usual >= all && 20*odd <= all
}

// printable drops controls, characters for private use, and those that stand for an error.
func printable(text string) string {
	return strings.Map(func(char rune) rune {
		if unicode.In(char, unicode.Cc, unicode.Co) || char >= unicode.ReplacementChar && char <= 0xffff {
			return -1
		}
		return char
	}, text)
}
