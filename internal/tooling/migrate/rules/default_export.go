package rules

import (
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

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
