package rules

import (
	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

// handlerCalls gives code that calls a handler what it returned before. Any result is truthy, a failure too.
func handlerCalls(f *code.File) {
	for _, call := range f.All("call_expression") {
		action, method := call.Method()
		if method != "handler" || len(call.Args()) < 2 || isDiscarded(call) || f.Calling(call.Parent.Up(), "actionValue") {
			continue
		}
		if f.Project.IsAction(f.Project.Made(action)) || f.Project.KindOf(call.Arg(0)) == code.Runtime {
			f.WrapCall(call, f.Compat("actionValue"))
		}
	}
}

func isDiscarded(call *syntax.Node) bool {
	if call.Parent.Is("await_expression") {
		call = call.Parent
	}
	return call.Parent.Is("expression_statement")
}
