package rules

import (
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

// handlerResults makes handlers return an ActionResult. 1.x announces false as completed, and stores true as failed.
func handlerResults(f *code.File) {
	for _, action := range f.Actions() {
		handler := action.Get("handler").Bare()
		if !handler.IsFunction() {
			adapt(f, action.Get("handler"), "asHandler")
			continue
		}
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

// adapt passes a function that is declared elsewhere to a helper. Other code may call it, so it stays as it is.
func adapt(f *code.File, function *syntax.Node, helper string) {
	if function != nil && !f.Calling(function, helper) {
		f.Wrap(function, f.Compat(helper))
	}
}

// isActionResult reports whether core already reads a literal as it was meant.
func isActionResult(n *syntax.Node) bool {
	fields := 0
	for _, key := range []string{"success", "text", "data"} {
		if n.Has(key) {
			fields++
		}
	}
	return n.Is("object") && fields == len(n.Children()) && n.Get("success").Is("true", "false") &&
		(fields > 1 || n.Get("success").Is("true")) && (n.Get("data") == nil || n.Get("data").Is("object"))
}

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

// handlerCalls gives code that calls a handler what it returned before. Any result is truthy, a failure too.
func handlerCalls(f *code.File) {
	for _, call := range f.MethodCalls("handler") {
		action, _ := call.Method()
		if len(call.Args()) < 2 || isDiscarded(call) || f.Calling(call.Parent.Up(), "actionValue") {
			continue
		}
		if f.Project.IsAction(f.Project.Made(action)) || f.Project.KindOf(call.Arg(0)) == code.Runtime {
			f.WrapCall(call, f.Compat("actionValue"))
		}
	}
}

func isDiscarded(call *syntax.Node) bool {
	if call.Parent.Is("await_expression") {
		call = call.Parent
	}
	return call.Parent.Is("expression_statement")
}

// actionClasses gives a class the index signature that Action now has. A class does not get one by itself.
func actionClasses(f *code.File) {
	for _, action := range f.Actions() {
		if action.IsClass() && !code.Implements(action, "Evaluator") && action.Field("body").First("index_signature") == nil {
			f.AddMember(action, "[key: string]: unknown;")
		}
	}
}

// callbacks drops the list of files, which a callback no longer takes.
func callbacks(f *code.File) {
	for _, function := range f.All("arrow_function", "function_expression") {
		if params := function.Params(); len(params) == 2 && code.DeclaredAs(function) == string(code.Callback) {
			if name := code.ParamName(params[1]); name.Is("identifier") && name.Uses() == nil {
				f.RemoveLast(params[1])
			} else {
				f.Block(params[1], "read the content's attachments", "a callback no longer gets files")
			}
		}
	}
	for _, call := range f.All("call_expression") {
		files := call.Arg(1)
		if files == nil || f.Project.KindOf(call.Callee()) != code.Callback {
			continue
		}
		switch {
		case isEmptyList(files), files.Is("undefined", "null"):
			f.RemoveLast(files)
		case f.Project.Resolve(call.Arg(0)).Has("attachments") && !hasCall(files):
			f.RemoveLast(files)
			f.Advise(call, "check that each attachment's url can be read by whoever gets it", "a callback no longer takes files, so only the attachments are sent")
		default:
			f.Block(files, "put them in the content's attachments, each with an id and a url", "a callback no longer takes files")
		}
	}
}

func hasCall(n *syntax.Node) bool { return slices.Collect(n.Within("call_expression")) != nil }
