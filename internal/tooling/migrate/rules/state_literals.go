package rules

import (
	"slices"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

// stateLiterals makes states of the object literals that stand for one. A key beside "values" would lose to one in it.
func stateLiterals(f *code.File) {
	for _, literal := range f.All("object") {
		if literal.Entry("values") == nil && !f.IsTest() && standsForState(f, literal) {
			f.Wrap(literal, f.Compat("toState"))
		}
	}
}

func standsForState(f *code.File, literal *syntax.Node) bool {
	p, place := f.Project, literal.Dressed()
	if place.Parent.Is("variable_declarator") && slices.ContainsFunc(place.Parent.Field("name").Uses(), isComposed) {
		return true
	}
	if declared := code.DeclaredAs(literal); declared != "" || isComposed(literal) {
		return declared == "State" || isComposed(literal)
	}
	if place.Role() == "right" && p.KindOf(place.Parent.Field("left")) == code.State {
		return true
	}
	// An argument, if its parameter is a state, or if it is made of one and goes to a handler or the runtime.
	call := place.Parent.Up()
	if !place.Parent.Is("arguments") {
		return false
	}
	if params := p.Resolve(call.Callee()).Params(); place.Index() < len(params) {
		return p.KindOf(code.ParamName(params[place.Index()])) == code.State
	}
	_, method := call.Method()
	return slices.Contains([]string{"handler", "get", "processActions", "evaluate", "updateRecentMessageState"}, method) &&
		slices.ContainsFunc(literal.Children(), func(n *syntax.Node) bool { return n.Is("spread_element") && p.KindOf(n.Child(0)) == code.State })
}

// isComposed reports whether a value is the state of a call of composeContext.
func isComposed(value *syntax.Node) bool {
	option := value.Dressed()
	if option.Role() == "value" {
		option = option.Parent
	}
	return option.Key() == "state" && code.CoreName(option.Parent.Up().Up().Callee()) == "composeContext"
}
