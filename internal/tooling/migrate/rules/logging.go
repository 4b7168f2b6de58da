package rules

import (
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

var logLevels = strings.Fields("log trace debug info success progress warn error fatal")

// loggerCalls makes text of the values that the logger's types refuse.
// The other way, an object before the message, would lose the stack of an error in it.
func loggerCalls(f *code.File) {
	for _, call := range f.All("call_expression") {
		logger, level := call.Method()
		if !isLogger(logger) || !slices.Contains(logLevels, level) {
			continue
		}
		switch first := call.Arg(0); {
		case first == nil:
			f.Replace(call.Field("arguments"), "("+f.Quote("")+")")
		case first.Is("spread_element"):
			f.Replace(first, operand(first.Child(0)), ".map("+f.Compat("logText")+").join("+f.Quote(" ")+")")
		case !first.Is("object") && !isText(f.Project, first):
			f.Wrap(first, f.Compat("logText"))
		}
		if second := call.Arg(1); second.Is("spread_element") {
			f.Replace(second, operand(second.Child(0)), ".map("+f.Compat("logText")+").join("+f.Quote(" ")+")")
		} else if second != nil && !isText(f.Project, second) {
			f.Wrap(second, f.Compat("logText"))
		}
	}
}

// isLogger also knows core's logger under a constant's name.
func isLogger(n *syntax.Node) bool {
	if declaration := n.Binding().Up(); declaration.Is("variable_declarator") {
		n = declaration.Field("value")
	}
	return code.CoreName(n) == "elizaLogger"
}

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
