package rules

import (
	"regexp"
	"slices"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

// remedies for exports that are gone, by a pattern for their names.
var remedies = []struct {
	names  *regexp.Regexp
	remedy string
}{
	{regexp.MustCompile(`(?i)knowledge`), `add the knowledge plugin, and use its service: runtime.getService("knowledge")`},
	{regexp.MustCompile(`Goal|Objective`), "keep goals as tasks: runtime.createTask, getTasks and updateTask"},
	{regexp.MustCompile(`Cache`), "use runtime.getCache, setCache and deleteCache"},
	{regexp.MustCompile(`Actor`), "use entities: runtime.getEntitiesForRoom"},
	{regexp.MustCompile(`^I\w+Service$`), "declare the methods that you call in an interface that extends Service"},
	{regexp.MustCompile(`(?i)model|endpoint|embedding|^generate`), "leave the choice to the agent's model plugin, and call runtime.useModel"},
	{regexp.MustCompile(`defaultCharacter`), "write a character of your own: it needs only a name and a bio"},
	{regexp.MustCompile(``), "write it in the plugin, or do without it"},
}

// Needed reports whether the code has calls of 0.x that Apply rewrites, whatever its package.json says.
func Needed(p *code.Project) bool {
	return slices.ContainsFunc(p.Files, func(f *code.File) bool {
		return len(f.References("composeContext"))+len(f.Members(code.Runtime, "cacheManager"))+len(f.Members(code.Runtime, "messageManager")) > 0 && !f.IsTest() ||
			slices.ContainsFunc(f.References("ModelClass"), func(use *syntax.Node) bool { return use.Parent.Is("member_expression") })
	})
}

// goneExports reports the imports that 1.x lacks and no rule maps. One of them keeps the whole plugin from loading.
func goneExports(f *code.File) {
	for _, specifier := range f.All("import_specifier", "export_specifier") {
		module, _ := specifier.Enclosing("import_statement", "export_statement").Field("source").Literal()
		name := specifier.Field("name").Text()
		if !code.IsCore(module) || code.InCore(name) {
			continue
		}
		if specifier.Is("import_specifier") && (len(f.References(name)) == 0 || f.Handled(name)) {
			continue
		}
		for _, candidate := range remedies {
			if candidate.names.MatchString(name) {
				f.Block(specifier, candidate.remedy, "core no longer exports %s", name)
				break
			}
		}
	}
	for _, call := range f.Calls("splitChunks") {
		if len(call.Args()) > 1 {
			f.Advise(call, "divide them by 3.5 to get chunks as long as before", "splitChunks now takes its sizes in tokens, not characters")
		}
	}
}
