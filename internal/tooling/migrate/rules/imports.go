package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

// coreModule replaces core's first name.
func coreModule(f *code.File) {
	for _, statement := range f.All("import_statement", "export_statement") {
		if module := statement.Module(); code.IsCore(module) && module != code.Core {
			f.Replace(statement.Field("source"), f.Quote(code.Core))
		}
	}
}

// The module of helpers has these under the names that they had in core.
var (
	movedValues = []string{
		"ActionTimelineType", "GoalStatus", "MemoryManager", "TranscriptionProvider",
		"composeRandomUser", "generateCaption", "generateImage", "knowledge", "messageCompletionFooter",
		"parseBooleanFromText", "parseJSONObjectFromText", "parseJsonArrayFromText", "shouldRespondFooter", "stringArrayFooter",
	}
	movedTypes = []string{
		"Account", "CacheOptions", "Client", "ClientInstance", "Goal", "ICacheManager", "IMemoryManager", "KnowledgeItem", "Objective",
		"IAwsS3Service", "IBrowserService", "IImageDescriptionService", "IPdfService", "ISpeechService", "ITranscriptionService", "IVideoService",
	}
)

// movedExports imports from the module of helpers what core no longer has.
func movedExports(f *code.File) {
	for _, name := range movedValues {
		for _, use := range f.References(name) {
			f.Substitute(use, f.Compat(name))
		}
	}
	for _, use := range f.References("knowledge") {
		if use.Parent.Property() == "set" {
			f.Advise(use, "add the knowledge plugin to the agent", "this is still stored, but only the knowledge plugin puts it in a prompt")
		}
	}
	for _, name := range movedTypes {
		for _, use := range f.References(name) {
			if !describesImages(use.Enclosing("call_expression")) {
				f.Substitute(use, f.CompatType(name))
			}
		}
	}
}

// defaultExport adds the default export by which 1.x finds a plugin.
func defaultExport(f *code.File) {
	if f.Path != f.Project.Entry || f.HasDefaultExport() {
		return
	}
	var exports []string
	for _, other := range f.Project.Files {
		for _, plugin := range other.Plugins() {
			if export := exportOf(f, plugin); export != "" {
				exports = append(exports, export)
			}
		}
	}
	if len(exports) > 1 {
		f.Advise(f.Root, "export one of them as the default", "the entry has no default export, and %d plugins", len(exports))
	}
	if len(exports) != 1 {
		return
	}
	statement := "\n" + exports[0] + "\n"
	if !strings.HasSuffix(f.Source, "\n") {
		statement = "\n" + statement
	}
	f.Insert(len(f.Source), statement)
}

// exportOf returns the statement that makes a plugin the default, if the entry exports it or a function that makes it.
func exportOf(entry *code.File, plugin *syntax.Node) string {
	p, factory := entry.Project, plugin.Function()
	if factory != nil {
		name := nameOf(factory)
		if entry.Root.Child(0).Lookup(name) == nil || p.Resolve(entry.Exported(name)) != factory || !isCallable(factory) || !makes(p, factory, plugin) {
			return ""
		}
		return "export default " + name + "();"
	}
	switch name := nameOf(plugin); {
	case name == "" || p.Resolve(entry.Exported(name)) != plugin:
		return ""
	case entry.Root.Child(0).Lookup(name) != nil:
		return "export default " + name + ";"
	default:
		return "export { " + name + " as default } from " + entry.Quote(entry.Specifier(p.FileOf(entry.Exported(name)).Path)) + ";"
	}
}

// nameOf returns the name of a function, or of the variable that holds a value.
func nameOf(n *syntax.Node) string {
	if n.Is("function_declaration") {
		return n.Field("name").Text()
	}
	return n.Dressed().Parent.Field("name").Text()
}

// makes reports whether a function's only result is the plugin.
func makes(p *code.Project, factory, plugin *syntax.Node) bool {
	return len(factory.Results()) == 1 && p.Resolve(factory.Results()[0]) == plugin
}

// isCallable reports whether a function gives its result at once, and needs no argument.
func isCallable(factory *syntax.Node) bool {
	return factory.Token("async") == nil && !slices.ContainsFunc(factory.Params(), isRequired)
}

func isRequired(param *syntax.Node) bool {
	return !param.Is("optional_parameter") && param.Field("value") == nil
}

// defaultFactory calls a default export that makes the plugin. In 0.x the agent's own code did, and 1.x does not.
func defaultFactory(f *code.File) {
	if f.Path != f.Project.Entry {
		return
	}
	p, export := f.Project, f.Exported("default")
	factory := p.Resolve(export)
	if !factory.IsFunction() || !slices.ContainsFunc(p.FileOf(factory).Plugins(), func(plugin *syntax.Node) bool { return makes(p, factory, plugin) }) {
		return
	}
	if export.Is("identifier") && export.Parent.Is("export_statement") && f.Root.Contains(export) && isCallable(factory) {
		f.Insert(export.End, "()")
		f.Advise(export, "code that called the default export has to import the function by name", "the default export is now the plugin that %s makes without arguments", export.Text())
		return
	}
	p.FileOf(factory).Block(factory, "call it, and make its result the entry's default export", "the default export is a function that makes the plugin, and 1.x does not call it")
}

// extendedTypes brings up to date what an interface repeats of the type of core that it extends.
func extendedTypes(f *code.File) {
	for _, declaration := range f.All("interface_declaration") {
		body := declaration.Field("body")
		for _, base := range declaration.First("extends_type_clause").Children() {
			switch code.CoreName(base) {
			case "Provider":
				if result := resultType(body.Entry("get")); result != nil {
					f.Replace(result, "Promise<"+f.CoreType("ProviderResult")+">")
				}
			case "Action", "Evaluator":
				if result := resultType(body.Entry("handler")); result != nil && result.Text() != "Promise<void>" {
					f.Replace(result, "Promise<"+f.CoreType("ActionResult")+" | undefined>")
				}
			case "State":
				for _, member := range body.Children() {
					if name := member.KeyNode(); stateTypes[member.Key()] != "" && member.Token("?") == nil {
						f.Replace(name, name, "?")
					}
				}
			}
		}
	}
}

// resultType returns the return type of a method's signature, or of a property that is a function.
func resultType(member *syntax.Node) *syntax.Node {
	return cmp.Or(member.Field("return_type").Child(0), member.Field("type").Child(0).Field("return_type"))
}
