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
	for _, call := range f.MethodCalls(logLevels...) {
		if logger, _ := call.Method(); !isLogger(logger) {
			continue
		}
		for i := range 2 {
			switch arg := call.Arg(i); {
			case i == 0 && arg == nil:
				f.Replace(call.Field("arguments"), "("+f.Quote("")+")")
			case i == 0 && arg.Is("object"), arg == nil:
			case arg.Is("spread_element"):
				f.Replace(arg, operand(arg.Child(0)), ".map("+f.Compat("logText")+").join("+f.Quote(" ")+")")
			case !isText(f.Project, arg):
				f.Wrap(arg, f.Compat("logText"))
			}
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
	for _, call := range f.MethodCalls("forEach", "map", "then", "catch") {
		for _, callback := range call.Args() {
			if callback.Is("member_expression") && isLogger(callback.Field("object")) && slices.Contains(logLevels, callback.Property()) {
				f.Replace(callback, "(value) => ", callback, "("+f.Compat("logText")+"(value))")
			}
		}
	}
}
