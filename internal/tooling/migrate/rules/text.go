package rules

import (
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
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
	switch _, method := n.Method(); {
	case n.Is("string", "template_string"), n.Token("typeof") != nil:
		return true
	case n.Token("+") != nil && n.Is("binary_expression"):
		return is(n.Field("right")) || is(n.Field("left"))
	case n.Is("ternary_expression"):
		return is(n.Field("consequence")) && is(n.Field("alternative"))
	case n.Is("call_expression"):
		return slices.Contains(textMethods, method) || slices.Contains(textFunctions, n.Callee().Text())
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
