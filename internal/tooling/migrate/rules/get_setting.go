package rules

import (
	"slices"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

// getSetting keeps settings strings. With 1.x's booleans, a test for "true" would always fail.
func getSetting(f *code.File) {
	for _, call := range f.All("call_expression") {
		runtime, method := call.Method()
		if method != "getSetting" || len(call.Args()) != 1 || runtime.Is("this", "super") {
			continue
		}
		if f.Project.KindOf(runtime) == code.Runtime || !declaresGetSetting(f.Project) {
			f.ReplaceCall(call, f.Compat("stringSetting")+"(", runtime, ", ", call.Arg(0), ")")
		}
	}
}

func declaresGetSetting(p *code.Project) bool {
	return slices.ContainsFunc(p.All("method_definition", "public_field_definition"), func(n *syntax.Node) bool { return n.Key() == "getSetting" })
}
