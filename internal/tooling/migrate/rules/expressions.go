package rules

import (
	"regexp"
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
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

// holderOf returns the entry or the declaration whose value n is, and otherwise n.
func holderOf(n *syntax.Node) *syntax.Node {
	if n.Role() == "value" {
		return n.Parent
	}
	return n
}

// isComposeOption reports whether a value is given to composeContext under a key.
func isComposeOption(value *syntax.Node, key string) bool {
	option := holderOf(value.Dressed())
	return option.Key() == key && code.CoreName(option.Parent.Up().Up().Callee()) == "composeContext"
}

func isEmptyList(n *syntax.Node) bool { return n.Is("array") && n.Child(0) == nil }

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

var (
	textMethods   = strings.Fields("toString toFixed toISOString toLocaleString toUpperCase toLowerCase trim substring padStart padEnd join replace replaceAll stringify")
	textFunctions = []string{"String", "logText"}
)

// isText reports whether an expression is known to be a string.
func isText(p *code.Project, n *syntax.Node) bool { return isTextWithin(p, n, 8) }

func isTextWithin(p *code.Project, n *syntax.Node, depth int) bool {
	if depth == 0 {
		return false
	}
	is := func(part *syntax.Node) bool { return isTextWithin(p, part, depth-1) }
	if n.Is("as_expression") {
		return n.Child(1).Text() == "string"
	}
	n = n.Bare()
	object, member := n.Member()
	switch {
	case n.Is("string", "template_string"), n.Token("typeof") != nil:
		return true
	case n.Token("+") != nil && n.Is("binary_expression"):
		return is(n.Field("right")) || is(n.Field("left"))
	case n.Is("ternary_expression"):
		return is(n.Field("consequence")) && is(n.Field("alternative"))
	case n.Is("call_expression"):
		return slices.Contains(textMethods, n.Callee().Property()) || slices.Contains(textFunctions, n.Callee().Text())
	case object != nil:
		caught := object.Binding().Up().Is("catch_clause") && (member == "message" || member == "stack")
		return caught || member == "text" && p.KindOf(object) == code.Content
	}
	declaration := n.Binding().Up()
	if annotation := declaration.Field("type"); annotation != nil {
		return annotation.Child(0).Text() == "string"
	}
	return declaration.Is("variable_declarator") && is(declaration.Field("value"))
}
