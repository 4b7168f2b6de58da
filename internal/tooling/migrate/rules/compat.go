package rules

import (
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

// helperSources give a migrated plugin what core no longer offers. It gets only the helpers that it uses.
//
//go:embed compat/src/*.ts
var helperSources embed.FS

const compatHeading = `// What this plugin used of ElizaOS 0.x, on top of 1.x.
// "elizago migrate" wrote this file once. It is yours to edit.
`

// A helper is one top-level declaration.
type helper struct {
	name string
	// text begins with the declaration's comment.
	text        string
	declaration *syntax.Node
}

func allHelpers() ([]helper, error) {
	paths, err := fs.Glob(helperSources, "compat/src/*.ts")
	if err != nil {
		return nil, err
	}
	var all []helper
	for _, path := range paths {
		source, err := helperSources.ReadFile(path)
		if err != nil {
			return nil, err
		}
		tree, err := syntax.Parse(path, string(source))
		if err != nil {
			return nil, err
		}
		previous := 0
		for _, statement := range tree.Root.Children() {
			if !statement.Is("import_statement") {
				all = append(all, newHelper(statement, strings.TrimLeft(tree.Source[previous:statement.Start], "\n")))
			}
			previous = statement.End
		}
	}
	return all, nil
}

func newHelper(statement *syntax.Node, comment string) helper {
	declaration := statement
	for declaration.Is("export_statement", "ambient_declaration", "lexical_declaration") {
		declaration = declaration.Child(0)
	}
	return helper{declaration.Field("name").Text(), comment + statement.Text(), declaration}
}

// isCompatModule reports whether compatSource wrote a source.
func isCompatModule(source string) bool {
	title, _, _ := strings.Cut(compatHeading, "\n")
	return strings.HasPrefix(source, title)
}

// compatSource returns the source of a module that exports the named helpers.
func compatSource(names []string) (string, error) {
	all, err := allHelpers()
	if err != nil {
		return "", err
	}
	used, imports := map[string]bool{}, map[string]string{}
	for pending := slices.Clone(names); len(pending) > 0; pending = pending[1:] {
		name := pending[0]
		i := slices.IndexFunc(all, func(h helper) bool { return h.name == name })
		if i < 0 {
			return "", fmt.Errorf("no helper is named %s", name)
		}
		if used[name] {
			continue
		}
		used[name] = true
		for reference := range all[i].declaration.Within("identifier", "type_identifier", "shorthand_property_identifier") {
			switch binding := reference.Binding(); {
			case code.CoreName(reference) != "":
				imports[binding.Text()] = specifier(binding.Parent)
			case binding != nil && binding == binding.Tree.Root.Child(0).Lookup(binding.Text()):
				pending = append(pending, binding.Text())
			}
		}
	}

	var module strings.Builder
	module.WriteString(compatHeading)
	if len(imports) > 0 {
		module.WriteString("\nimport {\n")
		for _, name := range slices.Sorted(maps.Keys(imports)) {
			module.WriteString("  " + imports[name] + ",\n")
		}
		module.WriteString(`} from "` + code.Core + "\";\n")
	}
	for _, h := range all {
		if used[h.name] {
			module.WriteString("\n" + h.text + "\n")
		}
	}
	return module.String(), nil
}

func specifier(imported *syntax.Node) string {
	if imported.Enclosing("import_statement").Token("type") != nil {
		return "type " + imported.Text()
	}
	return imported.Text()
}
