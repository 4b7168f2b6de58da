package code

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/tooling/migrate/splice"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

// A wantedImport is a name that new code uses.
type wantedImport struct {
	name, local      string
	compat, typeOnly bool
}

// Core imports one of core's values, and returns what to call it in this file.
func (f *File) Core(name string) string { return f.want(wantedImport{name: name}) }

// CoreType is like Core, for a type.
func (f *File) CoreType(name string) string { return f.want(wantedImport{name: name, typeOnly: true}) }

// Compat is like Core, for the generated module of helpers.
func (f *File) Compat(name string) string { return f.want(wantedImport{name: name, compat: true}) }

// CompatType is like Compat, for a type.
func (f *File) CompatType(name string) string {
	return f.want(wantedImport{name: name, compat: true, typeOnly: true})
}

// Helpers returns what the file uses of the generated module.
func (f *File) Helpers() []string {
	var names []string
	for _, w := range f.wanted {
		if w.compat {
			names = append(names, w.name)
		}
	}
	return names
}

func (f *File) want(w wantedImport) string {
	if i := slices.IndexFunc(f.wanted, func(old wantedImport) bool { return old.name == w.name && old.compat == w.compat }); i >= 0 {
		f.wanted[i].typeOnly = f.wanted[i].typeOnly && w.typeOnly
		return f.wanted[i].local
	}
	// An import from core gives way: it is either this one, or one that the helper of its name replaces.
	taken := func(n *syntax.Node) bool { return n.Text() == w.local && CoreName(n) != w.name }
	names := f.All("identifier", "type_identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern")
	for w.local = w.name; slices.ContainsFunc(names, taken); {
		w.local += "V1"
	}
	f.wanted = append(f.wanted, w)
	return w.local
}

func (w wantedImport) specifier() string {
	specifier := w.name
	if w.local != w.name {
		specifier += " as " + w.local
	}
	if w.typeOnly {
		return "type " + specifier
	}
	return specifier
}

// mendImports drops the imports from core that the edits left unused, and adds those that they need.
func (f *File) mendImports(edited *splice.Result, compat string) {
	statements := syntax.Filter(f.All("import_statement"), func(n *syntax.Node) bool { return IsCore(n.Module()) && namedImports(n) != nil })
	wanted := slices.SortedFunc(slices.Values(f.wanted), func(a, b wantedImport) int {
		return cmp.Compare(strings.ToLower(a.name), strings.ToLower(b.name))
	})
	kept := map[*syntax.Node][]*syntax.Node{}
	for _, statement := range statements {
		for _, specifier := range namedImports(statement).Children() {
			name := specifier.Field("name").Text()
			typeOnly := statement.Token("type") != nil || specifier.Token("type") != nil
			i := slices.IndexFunc(wanted, func(w wantedImport) bool { return w.local == specifier.Last().Text() })
			uses := f.References(name)
			switch {
			case i >= 0 && (wanted[i].compat || typeOnly && !wanted[i].typeOnly):
				continue
			case i >= 0:
				wanted = slices.Delete(wanted, i, i+1)
			case len(uses) == 0 && !InCore(name),
				len(uses) > 0 && !slices.ContainsFunc(uses, func(use *syntax.Node) bool { return edited.Kept(use) }):
				continue
			}
			kept[statement] = append(kept[statement], specifier)
		}
	}
	var core, helpers []string
	for _, w := range wanted {
		if w.compat {
			helpers = append(helpers, w.specifier())
		} else {
			core = append(core, w.specifier())
		}
	}
	for _, statement := range statements {
		var added []string
		if statement.Token("type") == nil {
			added, core = core, nil
		} else if !slices.ContainsFunc(core, func(s string) bool { return !strings.HasPrefix(s, "type ") }) {
			for _, specifier := range core {
				added = append(added, strings.TrimPrefix(specifier, "type "))
			}
			core = nil
		}
		f.mendImport(statement, kept[statement], added)
	}
	f.AddImport(Core, core...)
	if len(helpers) > 0 {
		f.AddImport(f.Specifier(compat+".ts"), helpers...)
	}
}

func namedImports(statement *syntax.Node) *syntax.Node {
	return statement.First("import_clause").First("named_imports")
}

func (f *File) mendImport(statement *syntax.Node, kept []*syntax.Node, added []string) {
	list := namedImports(statement)
	if len(kept)+len(added) == 0 && len(list.Children()) > 0 && list.Index() == 0 {
		f.Remove(statement)
		return
	}
	// A new name takes the place of one that goes.
	dropped := syntax.Filter(list.Children(), func(n *syntax.Node) bool { return !slices.Contains(kept, n) })
	if len(dropped) > 0 && len(added) > 0 {
		separator := ", "
		if dropped[0].BeginsLine() {
			separator = ",\n" + dropped[0].Indent()
		}
		f.Replace(dropped[0], strings.Join(added, separator))
		dropped, added = dropped[1:], nil
	}
	for _, specifier := range dropped {
		f.Remove(specifier)
	}
	for _, specifier := range added {
		f.Prepend(list, specifier)
	}
}

// EndOfImports returns the last of the imports that open the file, and the statement after them. Either may be nil.
func (f *File) EndOfImports() (last, next *syntax.Node) {
	i := 0
	for f.Root.Child(i).Is("import_statement", "hash_bang_line") {
		i++
	}
	return f.Root.Child(i - 1), f.Root.Child(i)
}

// AddImport adds a statement after the imports that open the file.
func (f *File) AddImport(module string, specifiers ...string) {
	if len(specifiers) == 0 {
		return
	}
	last, next := f.EndOfImports()
	statement := "import { " + strings.Join(specifiers, ", ") + " } from " + f.Quote(module)
	if last == nil || strings.HasSuffix(last.Text(), ";") {
		statement += ";"
	}
	if last == nil {
		f.Insert(f.Root.Start, statement+"\n")
	} else if newline := strings.IndexByte(f.Source[last.End:], '\n'); newline >= 0 && next.BeginsLine() {
		f.Insert(last.End+newline+1, statement+"\n")
	} else {
		f.Insert(last.End, "\n"+statement+"\n")
	}
}

// Specifier returns what f imports a file by, with the extension that the project's other imports have.
func (f *File) Specifier(file string) string {
	stem := strings.TrimSuffix(file, path.Ext(file))
	specifier, _ := filepath.Rel(path.Dir(f.Path), stem) // Both are relative to the project.
	specifier = filepath.ToSlash(specifier)
	if !strings.HasPrefix(specifier, "../") {
		specifier = "./" + specifier
	}
	votes := map[string]int{}
	for _, statement := range f.Project.All("import_statement", "export_statement") {
		if f.Project.imported(statement) != nil {
			votes[path.Ext(statement.Module())]++
		}
	}
	if votes[""] == 0 && votes[".js"] > 0 {
		return specifier + ".js"
	}
	return specifier
}
