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

func (s *scanner) call(depth int) (call, error) {
	c := call{offset: s.pos}
	if depth > maxDepth {
		return c, errorAt(s.source, s.pos, "parentheses nest more than %d deep; use fewer", maxDepth)
	}
	var err error
	if c.path, err = s.callee(); err != nil {
		return c, err
	}
	for s.skipSpace(); !s.atCallEnd(); s.skipSpace() {
		offset := s.pos
		name := s.argumentName()
		if name != "" && name != "includeZero" {
			return c, errorAt(s.source, offset, "no helper takes an argument named %.40q; remove it", name)
		}
		arg, err := s.argument(depth)
		if err != nil {
			return c, err
		}
		if name == "" {
			c.args = append(c.args, arg)
		} else {
			c.includeZero = arg
		}
	}
	return c, nil
}

func (s *scanner) atCallEnd() bool {
	return s.rest() == "" || s.at("}") || s.at("~") || s.at(")") || blockParamsAs.MatchString(s.rest())
}

// callee reads the first word of a call. A literal there is a key: {{"a b"}}.
func (s *scanner) callee() (path, error) {
	if !s.at(`"`) && !s.at(`'`) {
		return s.path()
	}
	key, err := s.delimited(s.rest()[:1])
	return path{name: key, segments: []string{key}}, err
}

// argumentName reads "name=", if that is what follows.
func (s *scanner) argumentName() string {
	start := s.pos
	name := s.word()
	if s.skipSpace(); name == "" || !s.accept("=") {
		s.pos = start
		return ""
	}
	s.skipSpace()
	return name
}

func (s *scanner) argument(depth int) (expression, error) {
	if s.accept("(") {
		return s.subexpression(depth + 1)
	}
	if s.at(`"`) || s.at(`'`) {
		text, err := s.delimited(s.rest()[:1])
		return literal{text}, err
	}
	match := bareLiteral.FindStringSubmatch(s.rest())
	if match == nil {
		return s.path()
	}
	s.pos += len(match[1])
	if value, ok := keywords[match[1]]; ok {
		return literal{value}, nil
	}
	return literal{parseNumber(json.Number(match[1]))}, nil
}

func (s *scanner) subexpression(depth int) (call, error) {
	s.skipSpace()
	c, err := s.call(depth)
	switch {
	case err != nil:
		return c, err
	case !s.accept(")"):
		return c, s.expected(")")
	case c.helper() == "" && !c.hasArguments():
		return c, errorAt(s.source, c.offset, "%.40q is not a helper; remove the parentheses", c.path.name)
	}
	return c, c.check(s.source, false)
}

func (s *scanner) path() (path, error) {
	start := s.pos
	p := path{isData: s.accept("@")}
	for {
		segment, isBracketed, err := s.segment()
		switch {
		case err != nil:
			return p, err
		case isBracketed || segment != "this" && segment != "." && segment != "..":
			p.segments = append(p.segments, segment)
		case len(p.segments) > 0:
			return p, errorAt(s.source, start, "%q may only start a path; write [%[1]s] for a key of that name", segment)
		case segment == "..":
			p.up++
			fallthrough
		default:
			p.isScoped = true
		}
		if !s.accept(".") && !s.accept("/") {
			p.name = withoutBrackets.Replace(s.source[start:s.pos])
			return p, nil
		}
	}
}

var withoutBrackets = strings.NewReplacer("[", "", "]", "")

func (s *scanner) segment() (segment string, isBracketed bool, err error) {
	switch {
	case s.at("["):
		segment, err = s.delimited("]")
		return segment, true, err
	case s.accept(".."):
		return "..", false, nil
	case s.accept("."):
		return ".", false, nil
	}
	if segment = s.word(); segment == "" {
		err = s.expected("a name")
	}
	return segment, false, err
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
func (s *scanner) delimited(closer string) (string, error) {
	inside := s.rest()[1:]
	for i := range len(inside) {
		if inside[i] == closer[0] && (i == 0 || inside[i-1] != '\\') {
			s.pos += 1 + i + len(closer)
			return strings.ReplaceAll(inside[:i], `\`+closer, closer), nil
		}
	}
	return "", errorAt(s.source, s.pos, "this %.1s is never closed; add %s", s.rest(), closer)
}

// blockParams reads "as |item index|", if that is what follows.
func (s *scanner) blockParams() ([]string, error) {
	if !s.accept(blockParamsAs.FindString(s.rest())) {
		return nil, nil
	}
	var names []string
	for s.skipSpace(); names == nil || !s.accept("|"); s.skipSpace() {
		name := s.word()
		if name == "" {
			return nil, s.expected("names between two |")
		}
		names = append(names, name)
	}
	s.skipSpace()
	return names, nil
}
