package code

import (
	_ "embed"
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

// maxHops ends a search through names that refer to each other.
const maxHops = 32

// Resolve follows names, imports and the entries of object literals to the
// expression, function or class that n was first given. What it cannot follow, it returns.
func (p *Project) Resolve(n *syntax.Node) *syntax.Node { return p.resolve(n, maxHops) }

func (p *Project) resolve(n *syntax.Node, hops int) *syntax.Node {
	n = n.Bare()
	if hops == 0 {
		return n
	}
	var next *syntax.Node
	if n.IsName() {
		next = p.bound(n.Binding(), hops)
	} else if object, name := n.Member(); object != nil {
		if module := p.namespace(object); module != nil {
			next = p.exported(module, name, hops)
		} else if literal := p.resolve(object, hops/2); literal.Is("object") {
			next = literal.Get(name)
		}
	}
	if next == nil {
		return n
	}
	return p.resolve(next, hops-1)
}

// bound returns what a binding was given.
func (p *Project) bound(binding *syntax.Node, hops int) *syntax.Node {
	switch declaration := binding.Up(); {
	case declaration.Is("variable_declarator"):
		return declaration.Field("value")
	case declaration.Is("import_specifier"):
		return p.exported(p.imported(binding.Enclosing("import_statement")), declaration.Field("name").Text(), hops)
	case declaration.Is("import_clause"):
		return p.exported(p.imported(declaration.Parent), "default", hops)
	case binding.Role() == "name":
		return declaration
	}
	return nil
}

// namespace returns the file that n names through "import * as n".
func (p *Project) namespace(n *syntax.Node) *File {
	if binding := n.Binding(); binding.Up().Is("namespace_import") {
		return p.imported(binding.Enclosing("import_statement"))
	}
	return nil
}

// Exported returns what f exports under a name.
func (f *File) Exported(name string) *syntax.Node { return f.Project.exported(f, name, maxHops) }

func (p *Project) exported(f *File, name string, hops int) *syntax.Node {
	if f == nil || hops == 0 {
		return nil
	}
	var stars []*File
	for _, statement := range f.All("export_statement") {
		declaration, from := statement.Field("declaration"), p.imported(statement)
		switch {
		case statement.Token("default") != nil:
			if name == "default" {
				return statement.Last()
			}
		case declaration != nil:
			if binding := statement.Lookup(name); declaration.Contains(binding) {
				return p.bound(binding, hops-1)
			}
		case statement.Token("*") != nil && name != "default":
			stars = append(stars, from)
		}
		for _, specifier := range statement.First("export_clause").Children() {
			if specifier.Last().Text() != name {
				continue
			}
			if statement.Field("source") != nil {
				return p.exported(from, specifier.Field("name").Text(), hops-1)
			}
			return specifier.Field("name")
		}
	}
	for _, from := range stars {
		if found := p.exported(from, name, hops/2); found != nil {
			return found
		}
	}
	return nil
}

// Alternatives resolves n, and both sides of each ||, ?? and ?: in it.
func (p *Project) Alternatives(n *syntax.Node) []*syntax.Node { return p.alternatives(n, maxHops) }

func (p *Project) alternatives(n *syntax.Node, hops int) []*syntax.Node {
	n = p.Resolve(n)
	switch operator := n.Field("operator").Text(); {
	case hops == 0:
	case n.Is("ternary_expression"):
		return append(p.alternatives(n.Field("consequence"), hops/2), p.alternatives(n.Field("alternative"), hops/2)...)
	case operator == "||" || operator == "??":
		return append(p.alternatives(n.Field("left"), hops-1), p.alternatives(n.Field("right"), hops/2)...)
	}
	return []*syntax.Node{n}
}

// Imported returns the module and the exported name that a reference, or a member of a namespace, comes from.
func Imported(n *syntax.Node) (module, name string) {
	if declaration := n.Binding().Up(); declaration.Is("import_specifier") {
		return declaration.Enclosing("import_statement").Module(), declaration.Field("name").Text()
	}
	if n.Is("member_expression", "nested_type_identifier") && n.Child(0).Binding().Up().Is("namespace_import") {
		return n.Child(0).Binding().Enclosing("import_statement").Module(), n.Child(1).Text()
	}
	return "", ""
}

// CoreName returns the export of core that n refers to, whatever the file calls it.
func CoreName(n *syntax.Node) string {
	if module, name := Imported(n); IsCore(module) {
		return name
	}
	return ""
}

// Core is the package that plugins import.
const Core = "@elizaos/core"

// IsCore also knows core by its first name.
func IsCore(module string) bool { return module == Core || module == "@ai16z/eliza" }

//go:embed exports.txt
var exports string

// InCore reports whether core 1.7.2 exports a name.
func InCore(name string) bool { return slices.Contains(strings.Fields(exports), name) }
