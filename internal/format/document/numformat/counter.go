package numformat

import (
	"strconv"
	"strings"
)

// Counter writes the number of a list's item in the style whose first is "a", "A", "i" or "I". Any other gives digits.
func Counter(n int, first string) string {
	const most = 3999
	text := ""
	switch lower := strings.ToLower(first); {
	case n < 1 || n > most:
	case lower == "a":
		text = strings.Repeat(string(rune('a'+(n-1)%26)), (n-1)/26+1)
	case lower == "i":
		text = roman(n)
	}
	switch {
	case text == "":
		return strconv.Itoa(n)
	case first == "A", first == "I":
		return strings.ToUpper(text)
	}
	return text
}

func roman(n int) string {
	values := []int{1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1}
	text := ""
	for i, numeral := range []string{"m", "cm", "d", "cd", "c", "xc", "l", "xl", "x", "ix", "v", "iv", "i"} {
		text += strings.Repeat(numeral, n/values[i])
		n %= values[i]
	}
	return text
}
