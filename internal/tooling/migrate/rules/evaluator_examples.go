package rules

import "github.com/elizago/elizago/internal/tooling/migrate/code"

// evaluatorExamples renames the context of an evaluator's example.
func evaluatorExamples(f *code.File) {
	for _, example := range f.All("object") {
		if context := example.Entry("context"); context != nil && example.Entry("messages") != nil && example.Entry("outcome") != nil {
			f.Rename(context, "prompt")
		}
	}
}
