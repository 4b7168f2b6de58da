package rules

import (
	"slices"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
)

// loggerCallbacks wraps a method of the logger that is passed as a callback. Its types refuse an index, and most values.
func loggerCallbacks(f *code.File) {
	for _, call := range f.All("call_expression") {
		if _, method := call.Method(); !slices.Contains([]string{"forEach", "map", "then", "catch"}, method) {
			continue
		}
		for _, callback := range call.Field("arguments").Children() {
			if callback.Is("member_expression") && isLogger(callback.Field("object")) && slices.Contains(logLevels, callback.Field("property").Text()) {
				f.Replace(callback, "(value) => ", callback, "("+f.Compat("logText")+"(value))")
			}
		}
	}
}
