package rules

import (
	"slices"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

// providerResults makes providers return a ProviderResult. 1.x leaves a string out of the prompt, and says nothing.
func providerResults(f *code.File) {
	for _, provider := range f.Providers() {
		entries := provider
		if provider.IsClass() {
			entries = provider.Field("body") // It may have a static get beside that of its instances.
		}
		for _, member := range entries.Children() {
			if member.Key() == "get" {
				rewriteGet(f, member.Value())
			}
		}
	}
}

func rewriteGet(f *code.File, get *syntax.Node) {
	if !get.Bare().IsFunction() {
		if get != nil && !f.Calling(get, "asProviderGet") {
			f.Wrap(get, f.Compat("asProviderGet"))
		}
		return
	}
	get = get.Bare()
	for _, statement := range get.Returns() {
		if keyword := statement.Token("return"); statement.Child(0) == nil {
			f.Replace(keyword, "return {}")
		}
	}
	for _, result := range get.Results() {
		wrapProviderResult(f, result)
	}
	if body := get.Field("body"); body.Is("statement_block") && canEnd(body) {
		f.AppendStatement(body, "return {};")
	}
	f.MakeAsync(get, func() string { return f.CoreType("ProviderResult") })
}

func wrapProviderResult(f *code.File, result *syntax.Node) {
	switch value := result.Bare(); {
	case value.Is("null", "undefined"):
		f.Return(result, "{}")
	case isText(f.Project, value):
		f.Return(result, "{ ", entry("text", result), " }")
	case f.Calling(value, "toProviderResult"), value.Is("object") && len(value.Children()) <= 1 && (value.Child(0) == nil || value.Entry("text") != nil):
	default:
		f.Wrap(result, f.Compat("toProviderResult"))
		if value.Is("object") {
			f.Advise(result, "check that it holds no secret", "0.x put this object in the prompt as [object Object]; the model now sees its JSON")
		}
	}
}

// canEnd reports whether a statement may end without a return or a throw.
func canEnd(n *syntax.Node) bool {
	switch {
	case n.Is("return_statement", "throw_statement"):
		return false
	case n.Is("statement_block", "else_clause", "switch_default"):
		return !slices.ContainsFunc(n.Children(), func(statement *syntax.Node) bool { return !canEnd(statement) })
	case n.Is("if_statement"):
		return canEnd(n.Field("consequence")) || canEnd(n.Field("alternative"))
	case n.Is("try_statement"):
		return canEnd(n.Field("body")) || n.Field("handler") != nil && canEnd(n.Field("handler").Field("body"))
	}
	return true
}
