package rules

import (
	"strings"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

// handlerResults makes handlers return an ActionResult. 1.x announces false as completed, and stores true as failed.
func handlerResults(f *code.File) {
	for _, action := range f.Actions() {
		handler := action.Get("handler")
		if !handler.Bare().IsFunction() {
			// Other code may call this function, so it stays as it is.
			if handler != nil && !f.Calling(handler, "asHandler") {
				f.Wrap(handler, f.Compat("asHandler"))
			}
			continue
		}
		handler = handler.Bare()
		results := handler.Results()
		always := len(results) >= len(handler.Returns())
		for _, result := range results {
			switch value := result.Bare(); {
			case value.Is("true"):
				f.Return(result, "{ success: true }")
			case value.Is("false"):
				// Core takes a result without data, text or values for a success.
				f.Return(result, "{ success: false, data: {} }")
			case value.Is("undefined", "null"):
				always = false
				f.Replace(result, "undefined")
			case isActionResult(value), f.Calling(value, "toActionResult"):
			default:
				always = false
				f.Wrap(result, f.Compat("toActionResult"))
			}
		}
		f.MakeAsync(handler, func() string {
			switch {
			case len(results) == 0:
				return "void"
			case always && !strings.Contains(handler.Field("return_type").Text(), "|"):
				return f.CoreType("ActionResult")
			}
			return f.CoreType("ActionResult") + " | undefined"
		})
	}
}

// isActionResult reports whether core already reads a literal as it was meant.
func isActionResult(n *syntax.Node) bool {
	fields := 0
	for _, key := range []string{"success", "text", "data"} {
		if n.Entry(key) != nil {
			fields++
		}
	}
	return n.Is("object") && fields == len(n.Children()) && n.Get("success").Is("true", "false") &&
		(fields > 1 || n.Get("success").Is("true")) && (n.Get("data") == nil || n.Get("data").Is("object"))
}
