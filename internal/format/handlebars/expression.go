package handlebars

import (
	"encoding/json"
	"regexp"
	"strings"
)

// An expression is a literal, a path or a call.
type expression interface{ isExpression() }

type literal struct{ value any }

// A path names a value: a.b, this, ../a, @index.
type path struct {
	// name is the path as written, without brackets.
	name     string
	segments []string
	// up counts the leading "..".
	up int
	// isData marks @name.
	isData bool
	// isScoped marks a start at this, "." or "..", which rules out helpers and
	// block parameters.
	isScoped bool
}

// A call is the inside of a tag or of parentheses. Without arguments, it is
// just its path.
type call struct {
	offset int
	path   path
	args   []expression
	// includeZero is the one named argument that a helper takes, or nil.
	includeZero expression
}

func (literal) isExpression() {}
func (path) isExpression()    {}
func (call) isExpression()    {}

const punctuation = "!\"#%&'()*+,./;<=>@[\\]^`{|}~"

var (
	keywords      = map[string]any{"true": true, "false": false, "null": nil, "undefined": nil}
	bareLiteral   = regexp.MustCompile(`^(-?\d+(?:\.\d+)?|true|false|null|undefined)[\s~})]`)
	blockParamsAs = regexp.MustCompile(`^as\s+\|`)
)

func (s *scanner) call(depth int) call {
	if depth > maxDepth {
		s.fail(s.pos, "parentheses nest more than %d deep; use fewer", maxDepth)
	}
	c := call{offset: s.pos}
	c.path = s.callee()
	for s.skipSpace(); !s.atCallEnd(); s.skipSpace() {
		offset := s.pos
		switch name := s.argumentName(); name {
		case "":
			c.args = append(c.args, s.argument(depth))
		case "includeZero":
			c.includeZero = s.argument(depth)
		default:
			s.fail(offset, "no helper takes an argument named %.40q; remove it", name)
		}
	}
	return c
}

func (s *scanner) atCallEnd() bool {
	return s.rest() == "" || s.at("}") || s.at("~") || s.at(")") || blockParamsAs.MatchString(s.rest())
}

// callee reads the first word of a call. A literal there is a key: {{"a b"}}.
func (s *scanner) callee() path {
	if !s.at(`"`) && !s.at(`'`) {
		return s.path()
	}
	key := s.delimited(s.rest()[:1])
	return path{name: key, segments: []string{key}}
}

// argumentName reads "name=", if that is what follows.
func (s *scanner) argumentName() string {
	start := s.pos
	name := s.word()
	s.skipSpace()
	if name == "" || !s.accept("=") {
		s.pos = start
		return ""
	}
	s.skipSpace()
	return name
}

func (s *scanner) argument(depth int) expression {
	if s.accept("(") {
		return s.subexpression(depth + 1)
	}
	if s.at(`"`) || s.at(`'`) {
		return literal{s.delimited(s.rest()[:1])}
	}
	match := bareLiteral.FindStringSubmatch(s.rest())
	if match == nil {
		return s.path()
	}
	s.pos += len(match[1])
	if value, ok := keywords[match[1]]; ok {
		return literal{value}
	}
	return literal{parseNumber(json.Number(match[1]))}
}

func (s *scanner) subexpression(depth int) call {
	s.skipSpace()
	c := s.call(depth)
	if !s.accept(")") {
		s.expected(")")
	} else if c.helper() == "" && !c.hasArguments() {
		s.fail(c.offset, "%.40q is not a helper; remove the parentheses", c.path.name)
	}
	s.check(c, false)
	return c
}

func (s *scanner) path() path {
	start := s.pos
	p := path{isData: s.accept("@")}
	for {
		switch segment, isBracketed := s.segment(); {
		case isBracketed || segment != "this" && segment != "." && segment != "..":
			p.segments = append(p.segments, segment)
		case len(p.segments) > 0:
			s.fail(start, "%q may only start a path; write [%[1]s] for a key of that name", segment)
		case segment == "..":
			p.up++
			fallthrough
		default:
			p.isScoped = true
		}
		if !s.accept(".") && !s.accept("/") {
			p.name = withoutBrackets.Replace(s.source[start:s.pos])
			return p
		}
	}
}

var withoutBrackets = strings.NewReplacer("[", "", "]", "")

func (s *scanner) segment() (segment string, isBracketed bool) {
	switch {
	case s.at("["):
		return s.delimited("]"), true
	case s.accept(".."):
		return "..", false
	case s.accept("."):
		return ".", false
	}
	segment = s.word()
	if segment == "" {
		s.expected("a name")
	}
	return segment, false
}

func (s *scanner) word() string {
	word := s.rest()
	if end := strings.IndexFunc(word, endsWord); end >= 0 {
		word = word[:end]
	}
	s.pos += len(word)
	return word
}

func endsWord(r rune) bool { return isSpace(r) || strings.ContainsRune(punctuation, r) }

// delimited reads from an opening quote or bracket to its closer, which a
// backslash escapes.
func (s *scanner) delimited(closer string) string {
	inside := s.rest()[1:]
	for i := range len(inside) {
		if inside[i] == closer[0] && (i == 0 || inside[i-1] != '\\') {
			s.pos += 1 + i + len(closer)
			return strings.ReplaceAll(inside[:i], `\`+closer, closer)
		}
	}
	s.fail(s.pos, "this %.1s is never closed; add %s", s.rest(), closer)
	return ""
}

// blockParams reads "as |item index|", if that is what follows.
func (s *scanner) blockParams() (names []string) {
	if !s.accept(blockParamsAs.FindString(s.rest())) {
		return nil
	}
	for s.skipSpace(); names == nil || !s.accept("|"); s.skipSpace() {
		name := s.word()
		if name == "" {
			s.expected("names between two |")
			return nil
		}
		names = append(names, name)
	}
	s.skipSpace()
	return names
}
