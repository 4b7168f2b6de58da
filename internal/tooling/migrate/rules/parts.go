package rules

import (
	"regexp"
	"strings"

	"github.com/elizago/elizago/internal/tooling/migrate/splice"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

// entry writes key: value, or the shorthand.
func entry(key string, value *syntax.Node) splice.Part {
	if value.Text() == key {
		return value
	}
	return []splice.Part{key + ": ", value}
}

// operand writes an expression so that a dot can follow it.
func operand(n *syntax.Node) splice.Part {
	if n.IsName() || n.Is("this", "string", "template_string", "array", "subscript_expression", "member_expression", "call_expression", "parenthesized_expression", "non_null_expression") {
		return n
	}
	return []splice.Part{"(", n, ")"}
}

// dot returns the "." or "?." of a member expression.
func dot(member *syntax.Node) string {
	if member.First("optional_chain") != nil {
		return "?."
	}
	return "."
}

// isPlain reports whether an expression can be evaluated twice.
func isPlain(n *syntax.Node) bool {
	object, _ := n.Member()
	return n.Bare().IsName() || n.Is("this") || object != nil && isPlain(object)
}

// words splits an identifier or a package's name into words in lower case.
func words(name string) []string {
	found := word.FindAllString(wordEnd.ReplaceAllString(name, "$1$3 $2$4"), -1)
	return strings.Fields(strings.ToLower(strings.Join(found, " ")))
}

var (
	word    = regexp.MustCompile(`[\pL\pN]+`)
	wordEnd = regexp.MustCompile(`([a-z\d])([A-Z])|([A-Z])([A-Z][a-z])`)
)
