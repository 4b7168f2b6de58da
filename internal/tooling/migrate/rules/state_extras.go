package rules

import "github.com/elizago/elizago/internal/tooling/migrate/code"

// stateExtras moves the extra keys out of composeState's second argument, which now names providers.
func stateExtras(f *code.File) {
	for _, call := range f.RuntimeCalls("composeState") {
		if extras := call.Arg(1); len(call.Args()) == 2 && !f.Project.Resolve(extras).Is("array", "null", "undefined") {
			f.ReplaceCall(call, f.Compat("withValues")+"(", call.Callee(), "(", call.Arg(0), "), ", extras, ")")
		}
	}
}
