package pdf

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// withoutOverprint drops each word that is drawn again in nearly the same place,
// for bold or a shadow. PDFium does so only if little is drawn in between.
func withoutOverprint(words []word) []word {
	const cell = 4 // points; no overprint is further off than half of this
	type place struct {
		text string
		x, y int
	}
	seen := make(map[place]box, len(words))
	kept, startsLine := words[:0], false
	for _, w := range words {
		reach := min(w.height()/6, w.width()/3, cell/2)
		isRepeat := false
		for _, x := range []float32{w.x() - reach, w.x() + reach} {
			for _, y := range []float32{w.y() - reach, w.y() + reach} {
				b, found := seen[place{w.text, int(x / cell), int(y / cell)}]
				isRepeat = isRepeat || found && abs(b.x()-w.x()) < reach && abs(b.y()-w.y()) < reach
			}
		}
		if startsLine = startsLine || w.startsLine; !isRepeat {
			seen[place{w.text, int(w.x() / cell), int(w.y() / cell)}] = w.box
			w.startsLine, startsLine = startsLine, false
			kept = append(kept, w)
		}
	}
	return kept
}

func abs(x float32) float32 { return max(x, -x) }

// legible drops what stands for no character. It reports whether that was text,
// and more than the symbols in a formula or the bullets of a list.
func legible(words []word) (kept []word, isGarbled bool) {
	const (
		minWordLength = 3  // shorter runs are taken for symbols
		minLost       = 20 // characters, unless there is little else
	)
	trustCodes := looksLikeText(words)
	lost, left := 0, 0
	for i := range words {
		w := &words[i]
		before := utf8.RuneCountInString(w.text)
		if w.isUnmapped && !trustCodes {
			w.text = ""
		}
		w.text = printable(w.text)
		after := utf8.RuneCountInString(w.text)
		left += after
		if before-after >= minWordLength || w.isUnmapped && before > 1 {
			lost += before - after
		}
	}
	return slices.DeleteFunc(words, func(w word) bool { return w.text == "" }), lost >= minLost || lost > left
}

// looksLikeText reports whether the codes of the unmapped words seem to be ASCII, as in
// old files from TeX. Other fonts number their shapes, which gives controls and capitals.
func looksLikeText(words []word) bool {
	var all, usual, odd int
	for _, w := range words {
		if !w.isUnmapped {
			continue
		}
		for _, char := range w.text {
			all++
			if char < ' ' || char > '~' {
				odd++
			} else if unicode.IsLower(char) || unicode.IsDigit(char) {
				usual++
			}
		}
	}
	return usual >= all/2 && odd <= all/20
}

func printable(text string) string {
	return strings.Map(func(char rune) rune {
		if unicode.In(char, unicode.Cc, unicode.Co) || char >= unicode.ReplacementChar && char <= 0xffff {
			return -1
		}
		return char
	}, text)
}
