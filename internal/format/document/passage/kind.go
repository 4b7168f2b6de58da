package passage

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// kind is what a cell holds, as far as that tells a name from a value.
type kind uint8

const (
	unknown kind = iota // not looked at yet
	words
	missing // such as "n/a", which may stand in any column
	number
	year
	date
	address // of a mailbox or a page
	code    // letters and digits
)

func (c *cell) is() kind {
	if c.kind == unknown {
		c.kind = kindOf(c.text)
	}
	return c.kind
}

func kindOf(text string) kind {
	const longestValue = 60
	text = strings.TrimSuffix(strings.TrimPrefix(text, strikeMark), strikeMark)
	if !strings.Contains(text, " ") && (strings.Contains(text, "://") || strings.Index(text, "@") > 0) {
		return address
	}
	if len(text) > longestValue {
		return words
	}
	switch strings.ToLower(text) {
	case "-", "–", "—", "?", "na", "n/a", "#n/a", "nan", "null", "none", "unknown", "tbd":
		return missing
	case "true", "false":
		return number
	}
	if !strings.ContainsFunc(text, unicode.IsDigit) {
		return words
	}
	if strings.ContainsFunc(text, unicode.IsLetter) {
		return code
	}
	if n, err := strconv.Atoi(text); err == nil && n >= 1900 && n < 2100 {
		return year
	}
	if strings.ContainsAny(text[1:], "-/:") {
		return date
	}
	return number
}

func hasPoint(number string) bool { return strings.ContainsAny(number, ".,") }

// caseOf tells "name", "Name" and "NAME" apart.
func caseOf(text string) [2]bool {
	first, _ := utf8.DecodeRuneInString(text)
	return [2]bool{unicode.IsUpper(first), strings.ContainsFunc(text, unicode.IsLower)}
}

// sameShape reports whether two codes differ only in their digits.
func sameShape(a, b string) bool {
	noDigits := func(r rune) rune {
		if unicode.IsDigit(r) {
			return -1
		}
		return r
	}
	return strings.Map(noDigits, a) == strings.Map(noDigits, b)
}

// isScale reports whether a row ends in three or more numbers at equal steps, as in "Size, 10, 20, 30".
func isScale(cells []cell) bool {
	if len(cells) < 4 {
		return false
	}
	var last, step int
	for i, c := range cells[1:] {
		n, err := strconv.Atoi(c.text)
		if err != nil || i > 0 && n == last || i > 1 && n-last != step {
			return false
		}
		last, step = n, n-last
	}
	return true
}

// wordsForValues reports whether a row has words in a column where another has a number or a date.
func wordsForValues(r, other row) bool {
	return slices.ContainsFunc(other.cells, func(value cell) bool {
		c, found := cellAt(r.cells, value.column)
		return found && c.is() == words && (value.is() == number || value.is() == date)
	})
}

// isNumeric reports whether a row has a number that cannot be a column's name.
func isNumeric(r row) bool {
	for i := range r.cells {
		if r.cells[i].is() == number {
			return !isScale(r.cells)
		}
	}
	return false
}

// hasValue reports whether a row has anything but words and codes.
func hasValue(r row) bool {
	return slices.ContainsFunc(r.cells, func(c cell) bool { return c.is() != words && c.is() != code })
}
