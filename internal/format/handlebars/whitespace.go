package handlebars

import "strings"

// trimWhitespace applies tildes, and removes the lines that hold nothing but a
// comment or a block's tag.
func trimWhitespace(tokens []token) {
	// Two tags may share the text between them, so judge all before trimming any.
	standalone := make([]bool, len(tokens))
	for i, tag := range tokens {
		standalone[i] = tag.kind != tokenText && tag.kind != tokenValue &&
			endsInBlankLine(tokens[:i]) && startsWithBlankLine(tokens[i+1:])
	}

	for i, tag := range tokens {
		if i > 0 {
			switch before := &tokens[i-1]; {
			case tag.trimBefore:
				before.text = strings.TrimRightFunc(before.text, isSpace)
			case standalone[i] && !tag.endsChain: // handlebars.js keeps that tag's indent.
				before.text = strings.TrimRight(before.text, " \t")
			}
		}
		if i+1 < len(tokens) {
			switch after := &tokens[i+1]; {
			case tag.trimAfter:
				after.text = strings.TrimLeftFunc(after.text, isSpace)
			case standalone[i]:
				rest := strings.TrimLeft(after.text, " \t")
				after.text = strings.TrimPrefix(strings.TrimPrefix(rest, "\r"), "\n")
			}
		}
	}
}

func endsInBlankLine(tokens []token) bool {
	if len(tokens) == 0 {
		return true
	}
	last := tokens[len(tokens)-1]
	newline := strings.LastIndexByte(last.text, '\n')
	return last.kind == tokenText && isBlank(last.text[newline+1:]) && (newline >= 0 || len(tokens) == 1)
}

func startsWithBlankLine(tokens []token) bool {
	if len(tokens) == 0 {
		return true
	}
	line, _, hasNewline := strings.Cut(tokens[0].text, "\n")
	return tokens[0].kind == tokenText && isBlank(line) && (hasNewline || len(tokens) == 1)
}

func isBlank(text string) bool { return strings.TrimLeftFunc(text, isSpace) == "" }
