package rules

import (
	"slices"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

// callbacks drops the list of files, which a callback no longer takes.
func callbacks(f *code.File) {
	for _, function := range f.All("arrow_function", "function_expression") {
		if params := function.Params(); len(params) == 2 && code.DeclaredAs(function) == string(code.Callback) {
			if name := code.ParamName(params[1]); name.Is("identifier") && name.Uses() == nil {
				f.RemoveLast(params[1])
			} else {
				f.Block(params[1], "read the content's attachments", "a callback no longer gets files")
			}
		}
	}
	for _, call := range f.All("call_expression") {
		files := call.Arg(1)
		if files == nil || f.Project.KindOf(call.Callee()) != code.Callback {
			continue
		}
		switch {
		case files.Is("array", "undefined", "null") && len(files.Children()) == 0:
			f.RemoveLast(files)
		case f.Project.Resolve(call.Arg(0)).Entry("attachments") != nil && !hasCall(files):
			f.RemoveLast(files)
			f.Advise(call, "check that each attachment's url can be read by whoever gets it", "a callback no longer takes files, so only the attachments are sent")
		default:
			f.Block(files, "put them in the content's attachments, each with an id and a url", "a callback no longer takes files")
		}
	}
}

func hasCall(n *syntax.Node) bool { return slices.Collect(n.Within("call_expression")) != nil }
