package envfile

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"
)

const quotes = "'\"`"

var (
	lineBreaks = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	// These are all the escapes that dotenv knows, and only after a double quote.
	dotenvEscapes = strings.NewReplacer(`\n`, "\n", `\r`, "\r")

	// A shell that sources the file runs nothing inside a value that is escaped like this.
	escapes   = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`", "\n", `\n`, "\r", `\r`)
	unescapes = strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\$`, "$", "\\`", "`", `\n`, "\n", `\r`, "\r")
)

// statement is one or more whole lines of a file.
type statement struct {
	text string
	// name is empty if the lines set nothing.
	name, value string
	// literal says that a $ in the value is no reference.
	literal  bool
	exported bool
	// comment follows the value, from the space before its #.
	comment string
	// doubt says why the author may have meant something else.
	doubt string
}

// statements yields all of the text, in order.
func statements(text string) iter.Seq[statement] {
	return func(yield func(statement) bool) {
		for text != "" {
			s, tail := parseStatement(text)
			comment, rest := cutLine(tail)
			if s.name != "" && strings.Contains(comment, "#") {
				s.comment = comment
			}
			s.text, text = text[:len(text)-len(rest)], rest
			if !yield(s) {
				return
			}
		}
	}
}

// parseStatement also returns the text after the value. As in dotenv, the space
// around a name and before a quote may hold line breaks.
func parseStatement(text string) (s statement, tail string) {
	if isBlankOrComment(text) {
		return s, text
	}
	text = skipSpace(text)
	if after, ok := strings.CutPrefix(text, "export"); ok && skipSpace(after) != after {
		s.name, tail = cutName(skipSpace(after))
		s.exported = s.name != ""
	}
	if s.name == "" {
		s.name, tail = cutName(text)
	}
	if s.name == "" {
		return statement{doubt: "the line is skipped, since it is not NAME=value"}, text
	}
	return s, s.parseValue(tail)
}

// cutName reads "NAME=" or "NAME: ". The name is empty if the text begins with neither.
func cutName(text string) (name, rest string) {
	rest = strings.TrimLeftFunc(text, isInName)
	name = text[:len(text)-len(rest)]
	if value, ok := strings.CutPrefix(skipSpace(rest), "="); ok {
		return name, value
	}
	if value, ok := strings.CutPrefix(rest, ":\r\n"); ok {
		return name, value
	}
	if value, ok := strings.CutPrefix(rest, ":"); ok {
		if r, size := utf8.DecodeRuneInString(value); isSpace(r) {
			return name, value[size:]
		}
	}
	return "", text
}

func (s *statement) parseValue(text string) (tail string) {
	if value, tail, ok := cutEscaped(text); ok {
		s.value, s.literal = value, true
		return tail
	}
	written, tail, ok := cutQuoted(skipSpace(text))
	if !ok {
		line, _ := cutLine(text)
		line, _, _ = strings.Cut(line, "#")
		line = strings.TrimRightFunc(line, isSpace)
		written, tail = skipSpace(line), text[len(line):]
		if strings.HasPrefix(tail, "#") {
			s.doubt = "a # begins a comment; if it is part of the value, put the value in single quotes"
		}
	}
	s.value = lineBreaks.Replace(written)
	if strings.IndexAny(written, quotes) != 0 {
		return tail
	}
	if last := len(s.value) - 1; last > 0 && s.value[last] == written[0] {
		s.value, s.literal = s.value[1:last], written[0] == '\''
	} else {
		s.doubt = "the quote is kept as part of the value, since the value does not end with one"
	}
	if written[0] == '"' {
		s.value = dotenvEscapes.Replace(s.value)
	}
	return tail
}

// cutQuoted returns a value with its quotes. One after a backslash closes it only if no later one does.
func cutQuoted(text string) (quoted, tail string, ok bool) {
	if text == "" || !strings.Contains(quotes, text[:1]) {
		return "", "", false
	}
	for i := 1; i < len(text); i++ {
		if text[i] != text[0] {
			continue
		}
		if isBlankOrComment(text[i+1:]) {
			quoted, tail, ok = text[:i+1], text[i+1:], true
		}
		if text[i-1] != '\\' {
			break
		}
	}
	return quoted, tail, ok
}

// needsEscapes reports whether a value does not fit in single quotes on one line.
func needsEscapes(value string) bool { return strings.ContainsAny(value, "'\r\n") }

// cutEscaped reads a value in double quotes only if Update would have written it just so.
func cutEscaped(text string) (value, tail string, ok bool) {
	if !strings.HasPrefix(text, `"`) {
		return "", "", false
	}
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '"':
			value, tail = unescapes.Replace(text[1:i]), text[i+1:]
			return value, tail, needsEscapes(value) && escapes.Replace(value) == text[1:i] && isBlankOrComment(tail)
		}
	}
	return "", "", false
}

// cutLine drops the line break, of any of the three kinds.
func cutLine(text string) (line, rest string) {
	end := strings.IndexAny(text, "\r\n")
	if end < 0 {
		return text, ""
	}
	return text[:end], strings.TrimPrefix(strings.TrimPrefix(text[end:], "\r"), "\n")
}

// isBlankOrComment looks at the first line of the text.
func isBlankOrComment(text string) bool {
	text = strings.TrimLeftFunc(text, func(r rune) bool { return isSpace(r) && r != '\r' && r != '\n' })
	return text == "" || strings.ContainsAny(text[:1], "#\r\n")
}

func skipSpace(text string) string { return strings.TrimLeftFunc(text, isSpace) }

// isSpace is JavaScript's idea of it.
func isSpace(r rune) bool { return r == '\uFEFF' || unicode.IsSpace(r) && r != '\u0085' }

func isInName(r rune) bool {
	return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_.-", r))
}
