package handlebars

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

type tokenKind int

const (
	tokenText    tokenKind = iota
	tokenComment           // {{! note }}
	tokenValue             // {{x}}, {{{x}}}, {{&x}}
	tokenOpen              // {{#x}}, {{^x}}
	tokenElse              // {{else}}, {{^}}
	tokenElseIf            // {{else if x}}
	tokenClose             // {{/x}}
)

// A token is a run of text or one tag.
type token struct {
	kind   tokenKind
	offset int
	text   string
	call   call
	// params are the names in "as |item index|".
	params   []string
	inverted bool
	// trimBefore and trimAfter are the tildes in {{~x~}}.
	trimBefore, trimAfter bool
	// endsChain marks the closing tag of a block that has an else-if.
	endsChain bool
}

var (
	elseKeyword    = regexp.MustCompile(`^\s*else\b`)
	longCommentEnd = regexp.MustCompile(`--~?}}`)
)

type scanner struct {
	firstError
	pos int
}

// scan splits a template into tags and the non-empty text between them.
func (s *scanner) scan() (tokens []token) {
	for s.rest() != "" {
		offset := s.pos
		if text := s.text(); text != "" {
			tokens = append(tokens, token{kind: tokenText, offset: offset, text: text})
		}
		if s.rest() != "" {
			tokens = append(tokens, s.tag())
		}
	}
	return tokens
}

// text reads up to the next tag. \{{ is text, and \\{{ is a backslash and a tag.
func (s *scanner) text() string {
	var text strings.Builder
	for {
		run, _, found := strings.Cut(s.rest(), "{{")
		s.pos += len(run)
		if !found {
			return text.String() + run
		}
		run, backslash := strings.CutSuffix(run, `\`)
		text.WriteString(run)
		if !backslash || strings.HasSuffix(run, `\`) {
			return text.String()
		}
		text.WriteString("{{")
		s.pos += len("{{")
	}
}

func (s *scanner) tag() token {
	tag := token{offset: s.pos}
	s.pos += len("{{")
	tag.trimBefore = s.accept("~")

	var braced bool
	switch {
	case s.at("!"):
		return s.comment(tag)
	case s.at(">"), s.at("#>"):
		s.fail(tag.offset, "partials are not supported; put the partial's text here")
	case s.at("*"), s.at("#*"):
		s.fail(tag.offset, "decorators are not supported; remove this one")
	case s.at("{{"):
		s.fail(tag.offset, `raw blocks are not supported; write \{{ for literal braces`)
	case s.accept("#"):
		tag.kind = tokenOpen
	case s.accept("/"):
		tag.kind = tokenClose
	case s.accept("^"):
		tag.kind, tag.inverted = tokenOpen, true
	case s.accept(elseKeyword.FindString(s.rest())):
		tag.kind = tokenElseIf
	default:
		tag.kind = tokenValue
		braced = !s.accept("&") && s.accept("{")
	}

	s.skipSpace()
	if (tag.inverted || tag.kind == tokenElseIf) && s.atCallEnd() {
		tag.kind = tokenElse
	} else {
		tag.call = s.call(0)
	}
	if tag.kind == tokenOpen || tag.kind == tokenElseIf {
		tag.params = s.blockParams()
	}

	if braced && !s.accept("}") {
		s.expected("}}}")
	}
	tag.trimAfter = s.accept("~")
	if !s.accept("}}") {
		s.expected("}}")
	}
	return tag
}

func (s *scanner) comment(tag token) token {
	tag.kind = tokenComment
	closer, length := "}}", 0
	if s.at("!--") {
		closer = "--}}"
		if match := longCommentEnd.FindStringIndex(s.rest()); match != nil {
			length = match[1]
		}
	} else if i := strings.Index(s.rest(), closer); i >= 0 {
		length = i + len(closer)
	}
	if length == 0 {
		s.fail(tag.offset, "this comment never ends; close it with %s", closer)
	}
	s.pos += length
	tag.trimAfter = strings.HasSuffix(s.source[:s.pos], "~}}")
	return tag
}

// rest is empty after a fault, which ends every loop.
func (s *scanner) rest() string {
	if s.err != nil {
		return ""
	}
	return s.source[s.pos:]
}

func (s *scanner) at(prefix string) bool { return strings.HasPrefix(s.rest(), prefix) }

// accept moves past prefix, and reports whether there was anything to move past.
func (s *scanner) accept(prefix string) bool {
	if prefix == "" || !s.at(prefix) {
		return false
	}
	s.pos += len(prefix)
	return true
}

func (s *scanner) skipSpace() {
	s.pos = len(s.source) - len(strings.TrimLeftFunc(s.rest(), isSpace))
}

func (s *scanner) expected(what string) {
	found := "but the template ends"
	if s.rest() != "" {
		found = fmt.Sprintf("found %.1q", s.rest())
	}
	s.fail(s.pos, `expected %s, %s; finish the tag, or write \{{ for literal braces`, what, found)
}

// isSpace is JavaScript's \s.
func isSpace(r rune) bool {
	return r == '\ufeff' || r != '\u0085' && unicode.IsSpace(r)
}
