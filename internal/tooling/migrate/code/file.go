package code

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/elizago/elizago/internal/tooling/migrate/splice"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

// A File is a source file, and the edits and findings that rules have made in it.
// Rules always see the file as it was read.
type File struct {
	*syntax.Tree
	*splice.Editor
	Path    string
	Project *Project

	references map[string][]*syntax.Node
	wanted     []wantedImport
	removed    []*syntax.Node
	findings   []pendingFinding
}

var testPath = regexp.MustCompile(`(^|/)(__tests__|__mocks__|tests?)/|\.(test|spec)\.[cm]?tsx?$`)

// IsTest reports whether the file is one of the plugin's tests.
func (f *File) IsTest() bool { return testPath.MatchString(f.Path) }

// References returns the uses of one of core's exports.
func (f *File) References(name string) []*syntax.Node { return f.CoreReferences()[name] }

// CoreReferences returns the uses of core's exports, by their names.
func (f *File) CoreReferences() map[string][]*syntax.Node {
	if f.references == nil {
		f.references = map[string][]*syntax.Node{}
		for _, n := range f.All("identifier", "shorthand_property_identifier", "type_identifier", "member_expression", "nested_type_identifier") {
			if name := CoreName(n); name != "" && n.Enclosing("import_statement", "ambient_declaration") == nil {
				f.references[name] = append(f.references[name], n)
			}
		}
	}
	return f.references
}

// MethodCalls returns the calls of a method on any object.
func (f *File) MethodCalls(methods ...string) []*syntax.Node {
	return syntax.Filter(f.All("call_expression"), func(call *syntax.Node) bool { return slices.Contains(methods, call.Callee().Property()) })
}

// Members returns each object.name whose object is of a kind.
func (f *File) Members(kind Kind, name string) []*syntax.Node {
	return syntax.Filter(f.All("member_expression", "subscript_expression"), func(n *syntax.Node) bool {
		object, property := n.Member()
		return property == name && f.Project.KindOf(object) == kind
	})
}

// RuntimeCalls returns the calls of one of the runtime's methods.
func (f *File) RuntimeCalls(method string) []*syntax.Node {
	var calls []*syntax.Node
	for _, member := range f.Members(Runtime, method) {
		if call := member.Call(); call != nil {
			calls = append(calls, call)
		}
	}
	return calls
}

// Calling reports whether n is a call of one of the generated helpers, and so was migrated before.
func (f *File) Calling(n *syntax.Node, helper string) bool {
	_, name := Imported(n.Awaited().Callee())
	return name == helper
}

// HasDefaultExport also counts one whose value is not in the project.
func (f *File) HasDefaultExport() bool {
	return slices.ContainsFunc(f.All("export_statement"), func(n *syntax.Node) bool { return n.Token("default") != nil }) ||
		slices.ContainsFunc(f.All("export_specifier"), func(n *syntax.Node) bool { return strings.HasSuffix(" "+n.Text(), " default") })
}

// Quote makes a string literal, with the quotation marks that the file prefers.
func (f *File) Quote(text string) string {
	quoted := strconv.Quote(text)
	if literals := f.All("string"); len(literals) > 0 && literals[0].Text()[0] == '\'' && !strings.ContainsAny(text, `'"`) {
		return "'" + quoted[1:len(quoted)-1] + "'"
	}
	return quoted
}

// A Finding is something that a person has to look at.
type Finding struct {
	File string `json:"file"`
	// Line counts from 1, in the migrated file.
	Line int `json:"line"`
	// Blocking is set if the plugin does not compile or work until it is dealt with.
	Blocking bool   `json:"blocking"`
	Problem  string `json:"problem"`
	Remedy   string `json:"remedy"`
}

// Sorted orders findings by their places, and drops those that repeat.
func Sorted(findings []Finding) []Finding {
	slices.SortStableFunc(findings, func(a, b Finding) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	return slices.Compact(findings)
}

type pendingFinding struct {
	Finding
	offset int
}

// Block reports what has no mechanical mapping. The problem is a format.
func (f *File) Block(at splice.Spanner, remedy, problem string, args ...any) {
	f.report(at, Finding{Blocking: !f.IsTest(), Problem: fmt.Sprintf(problem, args...), Remedy: remedy})
}

// Advise reports what works, but perhaps not as before. The problem is a format.
func (f *File) Advise(at splice.Spanner, remedy, problem string, args ...any) {
	f.report(at, Finding{Problem: fmt.Sprintf(problem, args...), Remedy: remedy})
}

func (f *File) report(at splice.Spanner, finding Finding) {
	finding.File = f.Path
	start, _ := at.Span()
	f.findings = append(f.findings, pendingFinding{finding, start})
}

// Handled reports whether the edits so far leave no use of one of core's exports.
func (f *File) Handled(name string) bool {
	edited := f.Apply()
	return !slices.ContainsFunc(f.References(name), func(use *syntax.Node) bool { return edited.Kept(use) })
}

// Finish applies the edits, once. The module of helpers is at compat, a path without its extension.
func (f *File) Finish(compat string) (text string, findings []Finding) {
	f.mendImports(f.Apply(), compat)
	return f.Apply().Text, f.Findings()
}

// Findings returns what was reported, with the lines that it has after the edits.
func (f *File) Findings() []Finding {
	if len(f.findings) == 0 {
		return nil
	}
	edited := f.Apply()
	var findings []Finding
	for _, pending := range f.findings {
		pending.Line = edited.Line(pending.offset)
		findings = append(findings, pending.Finding)
	}
	return findings
}
