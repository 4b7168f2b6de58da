package rules

import (
	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

// imageDescriptions replaces the service that described images. That is now a model.
func imageDescriptions(f *code.File) {
	for _, call := range f.RuntimeCalls("getService") {
		if runtime, _ := call.Method(); describesImages(call) {
			f.ReplaceCall(call, f.Compat("imageDescriber")+"(", runtime, ")")
		}
	}
}

func describesImages(call *syntax.Node) bool {
	_, method := call.Method()
	enum, member := call.Arg(0).Member()
	return method == "getService" && code.CoreName(enum) == "ServiceType" && member == "IMAGE_DESCRIPTION"
}
