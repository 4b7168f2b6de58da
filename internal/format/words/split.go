package words

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

type script uint8

const (
	separator script = iota
	// mark belongs to the character before it.
	mark
	// other is digits, and letters of which nothing more is known.
	other
	latin
	cyrillic
	greek
	arabic
	hebrew
	devanagari
	bengali
	tamil
	hangul
	han
	hiragana
	katakana
	// thai stands for Lao, Khmer and Myanmar too.
	thai
	scripts
)

func (s script) isUnspaced() bool { return s >= han }

// joins reports whether a word may have both scripts.
func (s script) joins(next script) bool {
	return next == mark || next == s || next != separator && s < hangul && next < hangul
}

var scriptTables = [...]struct {
	script script
	table  **unicode.RangeTable
}{
	{latin, &unicode.Latin}, {cyrillic, &unicode.Cyrillic}, {han, &unicode.Han}, {hiragana, &unicode.Hiragana},
	{katakana, &unicode.Katakana}, {hangul, &unicode.Hangul}, {arabic, &unicode.Arabic}, {greek, &unicode.Greek},
	{hebrew, &unicode.Hebrew}, {devanagari, &unicode.Devanagari}, {bengali, &unicode.Bengali}, {tamil, &unicode.Tamil},
	{thai, &unicode.Thai}, {thai, &unicode.Lao}, {thai, &unicode.Khmer}, {thai, &unicode.Myanmar},
}

func scriptOf(r rune) script {
	switch {
	case 'a' <= r|0x20 && r|0x20 <= 'z':
		return latin
	case isDigit(r):
		return other
	case r < utf8.RuneSelf, r == 'ʼ':
		return separator
	case r == 'ー':
		return katakana
	case r == softHyphen, r == joiner, r == tatweel, unicode.IsMark(r):
		return mark
	case unicode.IsDigit(r):
		return other
	case !unicode.IsLetter(r) && !unicode.IsNumber(r):
		return separator
	}
	for _, known := range scriptTables {
		if unicode.Is(*known.table, r) {
			return known.script
		}
	}
	return other
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isApostrophe(r rune) bool { return r == '\'' || r == '’' || r == 'ʼ' }

// token is a word in its place.
type token struct {
	*word
	// before is the spaces and punctuation in front of it.
	before string
	// isName is set for a capital in the middle of a sentence.
	isName bool
}

func (t token) opensSentence() bool { return strings.ContainsAny(t.before, ".!?:\n\"“«¿¡") }

// split appends the words of the first limit bytes of text.
func split(tokens []token, text string, limit int) []token {
	text = text[:min(len(text), limit)]
	if !isASCII(text) {
		// NFKC would make letters of the sign, and a space of the accent that some type for an apostrophe.
		text = norm.NFKC.String(strings.ReplaceAll(strings.ReplaceAll(text, "™", " "), "´", "'"))
		text = text[:min(len(text), limit)]
	}
	for {
		start, end := nextWord(text)
		if start == end {
			markNames(tokens)
			return tokens
		}
		tokens = append(tokens, token{word: lookUp(text[start:end]), before: text[:start]})
		text = text[end:]
	}
}

// unhyphenated returns the last two words as one, if a hyphen joins them: e-mail is also email.
func unhyphenated(tokens []token) *word {
	n := len(tokens)
	if n < 2 || tokens[n-1].before != "-" || tokens[n-2].script >= hangul || tokens[n-1].script >= hangul {
		return nil
	}
	return lookUp(tokens[n-2].written + tokens[n-1].written)
}

// nextWord finds the first word of text, or run of a script that has no spaces.
func nextWord(text string) (start, end int) {
	first := separator
	for i, r := range text {
		switch s := scriptOf(r); {
		case first == separator:
			if s > mark {
				start, first = i, s
			}
		case first.joins(s):
		case isApostrophe(r) && first < hangul && beginsWithLetter(text[i+utf8.RuneLen(r):]):
		default:
			return start, i
		}
	}
	if first == separator {
		return 0, 0
	}
	return start, len(text)
}

func beginsWithLetter(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return scriptOf(r) > other && scriptOf(r) < hangul
}

// markNames finds none in a text that is all in capitals, or in title case.
func markNames(tokens []token) {
	capitalised := 0
	for i := range tokens {
		t := &tokens[i]
		t.isName = i > 0 && t.capitalised && !t.opensSentence()
		if t.isName && t.stopIn != 0 {
			capitalised++
		} else if !t.capitalised && len(t.written) > 1 {
			capitalised--
		}
	}
	if capitalised > 1 {
		for i := range tokens {
			tokens[i].isName = false
		}
	}
}

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}
