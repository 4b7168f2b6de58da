package pdf

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/bidi"
)

// A PDF holds Arabic and Hebrew as it looks, and the order that PDFium makes of it is
// only partly that of reading. So this file starts again from where each glyph stands.

func classOf(char rune) bidi.Class {
	properties, _ := bidi.LookupRune(char)
	return properties.Class()
}

func isRightToLeft(char rune) bool {
	if char < 0x590 {
		return false
	}
	class := classOf(char)
	return class == bidi.R || class == bidi.AL
}

// isRightToLeft is false for a note, which is in the order of reading already.
func (w word) isRightToLeft() bool {
	// The range has the marks of Hebrew and Arabic, which have no direction of their own.
	return w.glyphs != nil && strings.ContainsFunc(w.text, func(char rune) bool { return char >= 0x590 && char <= 0x6ff || isRightToLeft(char) })
}

// lean is 1 if all letters run from right to left, -1 if none does, and in between for a mix.
func lean(words []word) float32 {
	var sum, letters float32
	for _, w := range words {
		for _, char := range w.text {
			if isRightToLeft(char) {
				sum, letters = sum+1, letters+1
			} else if unicode.IsLetter(char) {
				sum, letters = sum-1, letters+1
			}
		}
	}
	return sum / max(letters, 1)
}

// logical returns a line in the order of reading. Its page helps to settle which way it runs.
func logical(words []word, pageLean float32) string {
	units := visual(words)
	if 2*lean(words)+pageLean > 0 {
		reverseLeftToRight(units)
		slices.Reverse(units)
	} else {
		for start := 0; start < len(units); start++ {
			end := start + rightToLeftRun(units[start:])
			reverseLeftToRight(units[start:end])
			slices.Reverse(units[start:end])
			start = max(start, end-1)
		}
	}
	return turnBrackets(strings.Join(units, ""))
}

func unitClass(unit string) bidi.Class {
	class := bidi.NSM
	for _, char := range unit {
		if class = classOf(char); class != bidi.NSM {
			break
		}
	}
	return class
}

// reverseLeftToRight reverses each number and Latin phrase, so that reversing all units restores them.
func reverseLeftToRight(units []string) {
	isArabic := slices.ContainsFunc(units, func(unit string) bool { return unitClass(unit) == bidi.AL })
	for start := 0; start < len(units); {
		length := leftToRightRun(units[start:], isArabic)
		slices.Reverse(units[start : start+length])
		start += max(length, 1)
	}
}

// leftToRightRun returns how many units at the start are a number or a Latin phrase.
// Among Arabic letters, signs such as "%" and "-" do not hold on to digits.
func leftToRightRun(units []string, isArabic bool) int {
	length, isPhrase := 0, false
	for i, unit := range units {
		switch class := unitClass(unit); {
		case class == bidi.L:
			length, isPhrase = i+1, true
		case class == bidi.EN, class == bidi.AN:
			length = i + 1
		case class == bidi.R, class == bidi.AL, class == bidi.S:
			return length
		case class == bidi.ET && length == i && (isPhrase || !isArabic) && (i > 0 || startsNumber(units[1:])):
			length++
		case isPhrase:
		case i > 0 && (class == bidi.CS || class == bidi.ES && !isArabic) && startsNumber(units[i+1:]):
		default:
			return length
		}
	}
	return length
}

func startsNumber(units []string) bool {
	return len(units) > 0 && (unitClass(units[0]) == bidi.EN || unitClass(units[0]) == bidi.AN)
}

// rightToLeftRun returns how many units at the start are a right-to-left phrase.
func rightToLeftRun(units []string) int {
	length := 0
	for i, unit := range units {
		switch class := unitClass(unit); {
		case class == bidi.R, class == bidi.AL, class == bidi.AN:
			length = i + 1
		case class == bidi.L, class == bidi.S, length == 0:
			return length
		}
	}
	return length
}

// turnBrackets makes each bracket face the word that it touches, or else its partner.
// Files differ in whether a mirrored bracket stands for what it means or for how it looks.
func turnBrackets(text string) string {
	const opening, closing = "([{", ")]}"
	turned, isOpen := []byte(text), false
	for i, char := range text {
		kind := max(strings.IndexRune(opening, char), strings.IndexRune(closing, char))
		if kind < 0 {
			continue
		}
		before, _ := utf8.DecodeLastRuneInString(text[:i])
		after, _ := utf8.DecodeRuneInString(text[i+1:])
		isFirst := i == 0 || unicode.IsSpace(before)
		isLast := i == len(text)-1 || unicode.IsSpace(after) || unicode.Is(unicode.Terminal_Punctuation, after)
		if isOpen = isFirst && !isLast || isFirst == isLast && !isOpen; isOpen {
			turned[i] = opening[kind]
		} else {
			turned[i] = closing[kind]
		}
	}
	return string(turned)
}
