package numformat

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// section is the part of a code for some of the values, such as the negative ones.
type section struct {
	comparison string // such as ">=", or "" for all values
	threshold  float64

	parts                    []string // text as it stands, and the marks below
	places, fewestDigits     int      // before the point
	decimals, fewestDecimals int
	scale                    float64
	hasPoint, grouped        bool
	scientific, fraction     bool
	clock                    clock
}

// These stand for digits in a section's parts.
const (
	placeMark   = "\x00"
	pointMark   = "\x01"
	generalMark = "\x02"
)

// Parse reads a format code. What it does not understand is shown as it stands.
func Parse(code string) Format {
	if len(code) > maxCodeBytes || strings.ContainsAny(code, placeMark+pointMark+generalMark) {
		return Format{}
	}
	var sections []section
	for code != "" && len(sections) < 3 { // A fourth is for text.
		s := section{scale: 1}
		for code != "" && code[0] != ';' {
			code = s.take(code)
		}
		sections, code = append(sections, s), strings.TrimPrefix(code, ";")
	}
	if len(sections) > 1 && sections[0].comparison == "" {
		sections[0].comparison = ">="
		if len(sections) > 2 {
			sections[0].comparison = ">"
		}
		if sections[1].comparison == "" {
			sections[1].comparison = "<"
		}
	}
	return Format{sections}
}

// take reads one item from the start of code, and returns the rest.
func (s *section) take(code string) string {
	const keyword = "general"
	if len(code) >= len(keyword) && strings.EqualFold(code[:len(keyword)], keyword) {
		s.parts = append(s.parts, generalMark)
		return code[len(keyword):]
	}
	item, rest := cutRune(code)
	switch item {
	case `"`:
		item, rest, _ = strings.Cut(rest, `"`)
	case `\`:
		item, rest = cutRune(rest)
	case "_", "*": // padding
		_, rest = cutRune(rest)
		return rest
	case "[":
		item, rest, _ = strings.Cut(rest, "]")
		item = s.bracket(item)
	case "0", "#", "?":
		item = s.digit(item == "0")
	case ".":
		if !s.hasPoint {
			item, s.hasPoint = pointMark, true
		}
	case ",":
		if strings.IndexAny(rest, "0#?") == 0 {
			s.grouped = true
		} else if s.places+s.decimals > 0 {
			s.scale /= 1000
		}
		return rest
	case "%":
		s.scale *= 100
	case "/":
		s.fraction = s.fraction || s.places > 0 && strings.IndexAny(rest, "?#123456789") == 0
	case "@":
		item = generalMark
	case "E", "e":
		if strings.IndexAny(rest, "+-") == 0 {
			s.scientific = true
			return strings.TrimLeft(rest, "+-0#")
		}
	default:
		s.clock.note(strings.ToLower(item))
	}
	s.parts = append(s.parts, item)
	return rest
}

func (s *section) digit(always bool) string {
	if s.hasPoint {
		if s.decimals++; always {
			s.fewestDecimals = s.decimals
		}
		return ""
	}
	if s.places++; always {
		s.fewestDigits++
	}
	return placeMark
}

// bracket reads a currency, a condition, a span of time or a color. It returns what is shown of it.
func (s *section) bracket(inside string) string {
	if currency, ok := strings.CutPrefix(inside, "$"); ok {
		symbol, _, _ := strings.Cut(currency, "-")
		return symbol
	}
	if number := strings.TrimLeft(inside, "<>="); number != inside {
		s.comparison = strings.TrimSuffix(inside, number)
		s.threshold, _ = strconv.ParseFloat(number, 64) // Excel saves no bad one.
	} else if unit := strings.ToLower(inside); unit != "" && strings.Trim(unit, "hms") == "" {
		s.clock.elapsed = true
	}
	return ""
}

func (s section) takes(value float64) bool {
	return s.comparison == "" ||
		value < s.threshold && strings.Contains(s.comparison, "<") ||
		value > s.threshold && strings.Contains(s.comparison, ">") ||
		value == s.threshold && strings.Contains(s.comparison, "=")
}

func cutRune(text string) (first, rest string) {
	_, n := utf8.DecodeRuneInString(text)
	return text[:n], text[n:]
}
