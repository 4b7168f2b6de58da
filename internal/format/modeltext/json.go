package modeltext

import (
	"bytes"
	"encoding/json"
	"errors"
	"regexp"
	"strings"
)

// maxFalseStarts bounds the work on text that is full of unmatched brackets.
const maxFalseStarts = 32

var (
	errNoJSON = errors.New("the text holds no JSON object or array")
	errCutOff = errors.New("the JSON is cut off")

	opensJSON = regexp.MustCompile(`^(\{\s*["']|\[\s*["'{\[])`)
)

// JSON returns the first object or array in text. Valid JSON comes back as it
// is. Only invalid JSON is repaired, and a value that was cut off is an error
// rather than a guess.
func JSON(text string) (json.RawMessage, error) { return firstJSON(WithoutReasoning(text)) }

func firstJSON(text string) (json.RawMessage, error) {
	var aside json.RawMessage
	for falseStarts := 0; falseStarts < maxFalseStarts; {
		start := strings.IndexAny(text, "{[")
		if start < 0 {
			break
		}
		text = text[start:]
		length, repaired := readValue(text)
		if length == 0 {
			if opensJSON.MatchString(text) {
				return nil, errCutOff
			}
			text = text[1:]
			falseStarts++
			continue
		}
		value := json.RawMessage(text[:length])
		if !json.Valid(value) {
			value = compact(repaired)
		}
		switch {
		case value == nil:
		case value[0] == '{' || opensJSON.Match(value):
			return value, nil
		case aside == nil: // "[1]" may be a citation ahead of the answer.
			aside = value
		}
		text = text[length:]
	}
	if aside == nil {
		return nil, errNoJSON
	}
	return aside, nil
}

// compact returns nil for invalid JSON.
func compact(value []byte) []byte {
	var buf bytes.Buffer
	if json.Compact(&buf, value) != nil {
		return nil
	}
	return buf.Bytes()
}

// readValue measures the bracketed value that opens text, or gives 0 if it never
// closes. It also rewrites the habits of JavaScript and Python as JSON: comments,
// trailing commas, single quotes, bare keys, and line breaks in strings.
func readValue(text string) (length int, repaired []byte) {
	depth, pendingComma := 0, false
	for at := 0; at < len(text); {
		rest := text[at:]
		if skip := blankLength(rest); skip > 0 {
			at += skip
			continue
		}
		c := rest[0]
		if pendingComma && c != '}' && c != ']' {
			repaired = append(repaired, ',')
		}
		pendingComma = false
		size := 1
		switch {
		case c == ',':
			pendingComma = true
		case c == '"' || c == '\'':
			size, repaired = appendString(repaired, rest)
		case isWordByte(c):
			size, repaired = appendWord(repaired, rest)
		default:
			repaired = append(repaired, c)
		}
		at += size
		switch c {
		case '{', '[':
			depth++
		case '}', ']':
			depth--
			if depth == 0 {
				return at, repaired
			}
		}
	}
	return 0, nil
}

// blankLength measures the white space or comment that opens text.
func blankLength(text string) int {
	if text[0] <= ' ' {
		return 1
	}
	for _, comment := range [][2]string{{"//", "\n"}, {"/*", "*/"}} {
		if body, ok := strings.CutPrefix(text, comment[0]); ok {
			_, rest, _ := strings.Cut(body, comment[1])
			return len(text) - len(rest)
		}
	}
	return 0
}

var stringEscapes = map[byte]string{'"': `\"`, '\n': `\n`, '\r': `\r`, '\t': `\t`}

func appendString(out []byte, text string) (int, []byte) {
	out = append(out, '"')
	for i := 1; i < len(text); i++ {
		switch c := text[i]; {
		case c == text[0]:
			return i + 1, append(out, '"')
		case c == '\\' && i+1 < len(text):
			i++
			if text[i] != '\'' {
				out = append(out, c)
			}
			out = append(out, text[i])
		case stringEscapes[c] != "":
			out = append(out, stringEscapes[c]...)
		default:
			out = append(out, c)
		}
	}
	return len(text), out
}

var foreignLiterals = map[string]string{"True": "true", "False": "false", "None": "null", "undefined": "null"}

func appendWord(out []byte, text string) (int, []byte) {
	size := 1
	for size < len(text) && isWordByte(text[size]) {
		size++
	}
	word := text[:size]
	if strings.HasPrefix(strings.TrimLeft(text[size:], " "), ":") {
		word = `"` + word + `"`
	} else if literal, ok := foreignLiterals[word]; ok {
		word = literal
	}
	// The space keeps "1 2" from becoming 12.
	return size, append(append(out, word...), ' ')
}

func isWordByte(c byte) bool {
	return isNameByte(c, false) || c == '+' || c == '$'
}
