// Package numformat shows numbers as office programs do: in cells, by a format code, and in lists.
package numformat

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// maxCodeBytes is above what Excel accepts.
const maxCodeBytes = 512

// Format is a parsed format code, such as "#,##0.00". The zero value is Excel's "General".
type Format struct{ sections []section }

// Builtin returns the code that a workbook refers to by number alone. Where that
// depends on the reader's country, it is one that does not.
func Builtin(id int) string {
	switch {
	case id == 1:
		return "0"
	case id == 2:
		return "0.00"
	case id == 3, id == 5, id == 6, id == 37, id == 38, id == 41, id == 42:
		return "#,##0"
	case id == 4, id == 7, id == 8, id == 39, id == 40, id == 43, id == 44:
		return "#,##0.00"
	case id == 9:
		return "0%"
	case id == 10:
		return "0.00%"
	case id == 11, id == 48:
		return "0.00E+00"
	case id == 17:
		return "mmm-yy"
	case id == 18, id == 20, id == 32:
		return "h:mm"
	case id == 19, id == 21, id == 33, id == 45, id == 47:
		return "h:mm:ss"
	case id == 22:
		return "yyyy-mm-dd h:mm"
	case id == 46:
		return "[h]:mm:ss"
	case id >= 14 && id <= 16, id >= 27 && id <= 36, id >= 50 && id <= 58:
		return "yyyy-mm-dd"
	}
	return ""
}

// Show formats a cell's value. Some workbooks count their days from 1904.
func (f Format) Show(value float64, from1904 bool) string {
	i := slices.IndexFunc(f.sections, func(s section) bool { return s.takes(value) })
	if i < 0 || math.IsInf(value, 0) || math.IsNaN(value) {
		return general(value)
	}
	s := f.sections[i]
	if s.clock != (clock{}) && s.places == 0 {
		return s.clock.show(value, from1904)
	}
	text := strings.TrimSpace(s.show(math.Abs(value)))
	switch {
	case text == "":
		return general(value)
	case value < 0 && (i == 0 || !strings.ContainsAny(text, "-−(")):
		return "-" + text // Some formats show the sign only by a color.
	}
	return text
}

// general has the 15 digits that Excel keeps.
func general(value float64) string {
	text := strconv.FormatFloat(value, 'G', 15, 64)
	if size := math.Abs(value); size > 1e-10 && size < 1e21 && strings.Contains(text, "E") {
		rounded, _ := strconv.ParseFloat(text, 64) // It was just written.
		return strconv.FormatFloat(rounded, 'f', -1, 64)
	}
	return text
}

func (s section) show(value float64) string {
	value *= s.scale
	switch {
	case s.fraction:
		return general(value)
	case s.scientific:
		return strconv.FormatFloat(value, 'E', s.decimals, 64)
	}
	const upward = 1 + 1e-15 // Excel rounds halves up, and 1.005 is stored as a little less.
	whole, decimals, _ := strings.Cut(strconv.FormatFloat(value*upward, 'f', s.decimals, 64), ".")
	if value >= 1e14 {
		whole, _, _ = strings.Cut(strconv.FormatFloat(value, 'f', s.decimals, 64), ".")
	}
	decimals = decimals[:max(len(strings.TrimRight(decimals, "0")), s.fewestDecimals)]
	whole = strings.Repeat("0", max(s.fewestDigits-len(whole), 0)) + whole
	if s.grouped {
		for i := len(whole) - 3; i > 0; i -= 3 {
			whole = whole[:i] + "," + whole[i:]
		}
	}

	// The digits fill the places from the right, and the first place takes all that are left.
	var text strings.Builder
	places := s.places
	for _, part := range s.parts {
		switch part {
		case placeMark:
			places--
			n := max(len(whole)-places, 0)
			text.WriteString(whole[:n])
			whole = whole[n:]
		case pointMark:
			if text.WriteString(whole); decimals != "" {
				text.WriteString("." + decimals)
			}
			whole = ""
		case generalMark:
			text.WriteString(general(value))
		default:
			text.WriteString(part)
		}
	}
	return text.String()
}
