package words

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

const softHyphen, joiner, tatweel = '\u00ad', '\u200d', '\u0640'

// fold removes the differences that never matter from a word in NFKC. It leaves
// Latin accents for the stemmers, and the marks that are vowels or voicing.
func fold(word string) string {
	if isASCII(word) {
		return strings.ToLower(word)
	}
	var base rune
	return norm.NFC.String(strings.Map(func(r rune) rune {
		if scriptOf(r) != mark {
			base = r
			return foldLetter(r)
		} else if isOptional(r, base) {
			return -1
		}
		return r
	}, norm.NFD.String(cases.Fold().String(word))))
}

func isOptional(r, base rune) bool {
	if r == softHyphen || r == joiner || unicode.In(r, unicode.Variation_Selector, unicode.Me) {
		return true
	}
	switch scriptOf(base) {
	case greek, hebrew, arabic:
		return true
	case cyrillic: // Stress, and ё. But й and ї are letters.
		return r == '\u0301' || r == '\u0300' || base == 'е'
	case latin: // The dot of İ.
		return r == '\u0307' && base == 'i'
	case devanagari: // The nukta.
		return r == '\u093c'
	}
	return false
}

func foldLetter(r rune) rune {
	switch r {
	case '’', 'ʼ':
		return '\''
	case 'ى', 'ی':
		return 'ي'
	case 'ک':
		return 'ك'
	case 'ة':
		return 'ه'
	case 'ٱ':
		return 'ا'
	}
	if r < utf8.RuneSelf || !unicode.IsDigit(r) {
		return r
	}
	// Unicode has each script's digits in a row, from zero.
	zero := r
	for unicode.IsDigit(zero - 1) {
		zero--
	}
	return '0' + (r-zero)%10
}

var plainLetters = strings.NewReplacer("ı", "i", "ł", "l", "đ", "d", "ð", "d", "ħ", "h", "ø", "o", "æ", "ae", "œ", "oe", "þ", "th")

// unaccented spells the Latin letters of a folded word as an English keyboard would.
func unaccented(word string) string {
	if isASCII(word) {
		return word
	}
	var base script
	return plainLetters.Replace(norm.NFC.String(strings.Map(func(r rune) rune {
		if s := scriptOf(r); s != mark {
			base = s
		} else if base == latin {
			return -1
		}
		return r
	}, norm.NFD.String(word))))
}

const elisions = "c d j l m n s t qu jusqu lorsqu puisqu un all dall dell nell sull quest quell"

// withoutApostrophe returns the word in l'hôtel, Maria's, Ankara'da or don't, and all of O'Brien.
func withoutApostrophe(word string) (core string, elided bool) {
	head, tail, found := strings.Cut(word, "'")
	switch {
	case !found:
		return word, false
	case strings.HasSuffix(word, "n't"):
		return "not", false
	case len(tail) > 1 && slices.Contains(strings.Fields(elisions), head):
		core, _ = withoutApostrophe(tail)
		return core, true
	case head == "o" || strings.ContainsFunc(tail, func(r rune) bool { return scriptOf(r) > latin }):
		return head + strings.ReplaceAll(strings.TrimSuffix(tail, "'s"), "'", ""), false
	case len(tail) <= max(len(head), 4):
		return head, false
	}
	return strings.ReplaceAll(strings.TrimSuffix(word, "'s"), "'", ""), false
}
