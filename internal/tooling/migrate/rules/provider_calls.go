package rules

import (
	"strings"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

// providerCalls gives code that calls a provider what it returned before, or a prompt would get "[object Object]".
func providerCalls(f *code.File) {
	p := f.Project
	for _, call := range f.All("call_expression") {
		provider, method := call.Method()
		if method != "get" || isDiscarded(call) || f.Calling(call.Parent.Up(), "providerValue") {
			continue
		}
		if p.IsProvider(p.Made(provider)) || p.KindOf(call.Arg(0)) == code.Runtime && p.KindOf(call.Arg(1)) == code.Memory {
			f.WrapCall(call, f.Compat("providerValue"))
			// The state is no longer optional.
			if own := p.Made(provider); len(call.Args()) == 2 && !own.IsClass() && (!p.IsProvider(own) || code.DeclaredAs(own) != "") {
				f.Replace(call.Arg(1), call.Arg(1), ", { values: {}, data: {}, text: "+f.Quote("")+" }")
			} else if state := call.Arg(2); p.Strict && isOptional(state) && !own.IsClass() {
				f.Replace(state, state, " ?? { values: {}, data: {}, text: "+f.Quote("")+" }")
			}
		}
	}
}

func isOptional(name *syntax.Node) bool {
	declaration := name.Binding().Up()
	return declaration.Is("optional_parameter") || declaration.Is("required_parameter") && declaration.Field("type") == nil ||
		strings.Contains(declaration.Field("type").Text(), "undefined")
}
