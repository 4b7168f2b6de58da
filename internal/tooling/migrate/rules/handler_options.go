package rules

import "github.com/elizago/elizago/internal/tooling/migrate/code"

// handlerOptions adds core's options to a handler's own. TypeScript refuses two such types that share no key.
func handlerOptions(f *code.File) {
	for _, action := range f.Actions() {
		params := action.Get("handler").Bare().Params()
		if len(params) < 4 {
			continue
		}
		options := params[3].Field("type").Child(0)
		if shape := f.Project.Shape(options); shape.Child(0) != nil && shape.First("index_signature") == nil {
			f.Replace(options, options, " & "+f.CoreType("HandlerOptions"))
		}
	}
}
