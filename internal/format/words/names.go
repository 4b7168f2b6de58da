package words

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Mentions reports whether a text has one of the names after an @. Case, accents and
// decoration may be left out, and the words of a name may be joined as in a handle.
func Mentions(text string, names ...string) bool {
	if !strings.ContainsAny(text, "@＠") {
		return false
	}
	text = normalized(text)
	for _, name := range names {
		for _, spelling := range spellings(name, " ", "", "_", "-", ".") {
			if has(text, "@"+spelling, isMention) || has(text, "@"+unaccented(spelling), isMention) {
				return true
			}
		}
	}
	return false
}

// Names reports whether a text has one of the names as a word. Case and decoration may be left out.
func Names(text string, names ...string) bool {
	text = normalized(text)
	return slices.ContainsFunc(names, func(name string) bool {
		return slices.ContainsFunc(spellings(name, " "), func(spelling string) bool { return has(text, spelling, isWhole) })
	})
}

func normalized(text string) string {
	return fold(norm.NFKC.String(strings.ReplaceAll(text, "™", " ")))
}

// spellings returns a name as it is, without the decoration at its ends, and its words with each joint. A note, as in "Ada (beta)", is not among those.
func spellings(name string, joints ...string) []string {
	name = strings.TrimSpace(normalized(name))
	if name == "" {
		return nil
	}
	all := []string{name}
	if note := strings.IndexAny(name, "([|"); note > 0 {
		name = name[:note]
	}
	isDecoration := func(r rune) bool { return scriptOf(r) == separator && r != '+' && r != '#' } // C++ is not C.
	if trimmed := strings.TrimFunc(name, isDecoration); trimmed != "" {
		all = append(all, trimmed)
	}
	parts := strings.FieldsFunc(name, isDecoration)
	for _, joint := range joints {
		if spelling := strings.Join(parts, joint); spelling != "" {
			all = append(all, spelling)
		}
	}
	return slices.Compact(all)
}

// has reports whether a text has a part in a place that fits.
func has(text, part string, fits func(before, after string) bool) bool {
	for from := 0; ; from++ {
		at := strings.Index(text[from:], part)
		if at < 0 {
			return false
		}
		if from += at; fits(text[:from], text[from+len(part):]) {
			return true
		}
	}
}

// isWhole allows for Arabic and Hebrew, which join small words to the front of a name, and for the scripts that have no spaces.
func isWhole(before, after string) bool {
	last, _ := utf8.DecodeLastRuneInString(before)
	return !unicode.IsLower(last) && !unicode.IsDigit(last) && last != '_' && !goesOn(after)
}

func goesOn(rest string) bool {
	next, _ := utf8.DecodeRuneInString(rest)
	return next == '_' || separator < scriptOf(next) && scriptOf(next) < hangul
}

// isMention rules out a longer handle, such as @ada.smith, and a link, such as example.com/@ada.
func isMention(before, after string) bool {
	longer := after != "" && strings.ContainsRune(".-@", rune(after[0])) && goesOn(after[1:])
	path, isPath := strings.CutSuffix(before, "/")
	return isWhole(before, after) && !longer && (!isPath || !strings.Contains(lastField(path), "."))
}

// lastField reads no further back than a host's name can be long.
func lastField(text string) string {
	text = text[max(0, len(text)-256):]
	return text[strings.LastIndexAny(text, " \n")+1:]
}
