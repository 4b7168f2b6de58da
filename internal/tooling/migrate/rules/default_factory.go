package rules

import (
	"slices"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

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
