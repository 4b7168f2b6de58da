package rules

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

// providerNames names each provider after its variable, class, factory or file.
// The runtime keeps one result for each name, so no two get the same.
func providerNames(p *code.Project) {
	// Bootstrap's are taken too.
	taken := strings.Fields("ACTIONS ACTION_STATE ANXIETY ATTACHMENTS CAPABILITIES CHARACTER CHOICE ENTITIES EVALUATORS FACTS " +
		"PROVIDERS RECENT_MESSAGES RELATIONSHIPS ROLES SETTINGS TIME WORLD")
	for _, f := range p.Files {
		for _, provider := range f.Providers() {
			if code.Member(provider, "name") != nil {
				continue
			}
			// Agents have many plugins, and many of those a walletProvider.
			own := slices.DeleteFunc(words(declaredName(f, provider)), func(word string) bool { return word == "provider" || word == "create" })
			prefix := slices.DeleteFunc(pluginWords(p), func(word string) bool { return slices.Contains(own, word) })
			first := cmp.Or(strings.ToUpper(strings.Join(slices.Concat(prefix, own), "_")), "PROVIDER")
			name := first
			for n := 2; slices.Contains(taken, name); n++ {
				name = fmt.Sprint(first, "_", n)
			}
			taken = append(taken, name)
			if provider.IsClass() {
				f.AddMember(provider, "name = "+f.Quote(name)+";")
			} else {
				f.Prepend(provider, "name: "+f.Quote(name))
			}
		}
	}
}

// declaredName returns the nearest name around a literal or a class.
func declaredName(f *code.File, n *syntax.Node) string {
	for ; n != nil; n = n.Parent {
		if name := n.Field("name"); name.IsName() && name.Text() != "provider" {
			return name.Text()
		}
	}
	return strings.TrimSuffix(path.Base(f.Path), path.Ext(f.Path))
}

// pluginWords returns the words of the name of the entry's plugin, or else of the first.
func pluginWords(p *code.Project) []string {
	var main *syntax.Node
	for _, f := range p.Files {
		for _, plugin := range f.Plugins() {
			if main == nil || f.Path == p.Entry {
				main = plugin
			}
		}
	}
	name := p.Resolve(main.Get("name")).Unquoted()
	return slices.DeleteFunc(words(path.Base(name)), func(word string) bool { return word == "plugin" })
}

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
		adapt(f, get, "asProviderGet")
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
	case f.Calling(value, "toProviderResult"), value.Is("object") && len(value.Children()) <= 1 && (value.Child(0) == nil || value.Has("text")):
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

// providerCalls gives code that calls a provider what it returned before, or a prompt would get "[object Object]".
func providerCalls(f *code.File) {
	p := f.Project
	for _, call := range f.MethodCalls("get") {
		provider, _ := call.Method()
		if isDiscarded(call) || f.Calling(call.Parent.Up(), "providerValue") {
			continue
		}
		if p.IsProvider(p.Made(provider)) || p.KindOf(call.Arg(0)) == code.Runtime && p.KindOf(call.Arg(1)) == code.Memory {
			f.WrapCall(call, f.Compat("providerValue"))
			// The state is no longer optional.
			if own := p.Made(provider); len(call.Args()) == 2 && !own.IsClass() && (!p.IsProvider(own) || code.DeclaredAs(own) != "") {
				f.Replace(call.Arg(1), call.Arg(1), ", { values: {}, data: {}, text: "+f.Quote("")+" }")
			} else if state := call.Arg(2); p.Strict && isOptional(state) && !own.IsClass() {
				f.Replace(state, state, " ?? { values: {}, data: {}, text: "+f.Quote("")+" }")
			}
		}
	}
}

func isOptional(name *syntax.Node) bool {
	declaration := name.Binding().Up()
	return declaration.Is("optional_parameter") || declaration.Is("required_parameter") && declaration.Field("type") == nil ||
		strings.Contains(declaration.Field("type").Text(), "undefined")
}
