package rules

import "github.com/elizago/elizago/internal/tooling/migrate/code"

// actionClasses gives a class the index signature that Action now has. A class does not get one by itself.
func actionClasses(f *code.File) {
	for _, action := range f.Actions() {
		if action.IsClass() && !code.Implements(action, "Evaluator") && action.Field("body").First("index_signature") == nil {
			f.AddMember(action, "[key: string]: unknown;")
		}
	}
}
