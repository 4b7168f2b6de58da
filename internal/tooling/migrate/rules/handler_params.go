package rules

import (
	"slices"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

// handlerParams marks a handler's state, options and callback as optional, which they are.
//
// Under strictNullChecks that would add errors to its body. There, a required one was an error in 0.x already.
func handlerParams(f *code.File) {
	if f.Project.Strict {
		return
	}
	for _, action := range f.Actions() {
		params := action.Get("handler").Bare().Params()
		if len(params) < 3 || slices.ContainsFunc(params[2:], func(param *syntax.Node) bool { return !code.ParamName(param).Is("identifier") }) ||
			!slices.ContainsFunc(params[2:], func(param *syntax.Node) bool { return param.Field("type") != nil }) {
			continue
		}
		for _, param := range params[2:] {
			if name := code.ParamName(param); param.Is("required_parameter") && param.Field("value") == nil {
				f.Replace(name, name, "?")
			}
		}
	}
}
