// Package buntest turns tests for Vitest or Jest into tests for Bun.
// Its findings never block, as the plugin works without its tests.
package buntest

import (
	"maps"
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

const bun = "bun:test"

var (
	frameworks = []string{"vitest", "@jest/globals"}
	globals    = strings.Fields("afterAll afterEach beforeAll beforeEach describe expect it jest test vi")
	exported   = append(strings.Fields("expectTypeOf onTestFinished Mock"), globals...)
	// renamed has Bun's names for exports and for modifiers of tests.
	renamed   = map[string]string{"suite": "describe", "vitest": "vi", "MockedFunction": "Mock", "MockInstance": "Mock", "SpyInstance": "Mock"}
	modifiers = map[string]string{"runIf": "if", "fails": "failing", "sequential": "serial"}
)

// A conversion is that of one file.
type conversion struct {
	*code.File
	// wanted are the specifiers to import from Bun, and preamble the declarations to follow the imports.
	wanted   map[string]bool
	preamble []string
	// actuals has the modules that the preamble copies, by the copies' names.
	actuals map[string]string
}

// Convert makes its edits in the project's files.
func Convert(p *code.Project) {
	for _, f := range p.Files {
		c := conversion{File: f, wanted: map[string]bool{}, actuals: map[string]string{}}
		if c.convertImports() || f.IsTest() {
			c.convertUses()
			c.finish()
		}
	}
}

// convertImports reports whether the file imports a framework.
func (c *conversion) convertImports() (found bool) {
	for _, statement := range c.All("import_statement") {
		if !slices.Contains(frameworks, statement.Module()) {
			continue
		}
		found = true
		c.Replace(statement.Field("source"), c.Quote(bun))
		for specifier := range statement.Within("import_specifier") {
			switch name := specifier.Field("name"); {
			case renamed[name.Text()] != "" && specifier.Field("alias") == nil:
				c.Replace(name, renamed[name.Text()]+" as "+name.Text())
			case renamed[name.Text()] != "":
				c.Replace(name, renamed[name.Text()])
			case !slices.Contains(exported, name.Text()):
				c.Advise(specifier, "use expect, or declare it in the test", "%s has no %s", bun, name.Text())
			}
		}
	}
	return found
}

func (c *conversion) convertUses() {
	warned := false
	for _, n := range c.All("identifier") {
		name := frameworkName(n)
		if name == "" || n.Enclosing("import_statement") != nil {
			continue
		}
		if n.Binding() == nil {
			c.wanted[name] = true
		}
		member := n.Parent
		object, property := member.Member()
		switch {
		case object != n:
		case name == "vi" || name == "vitest" || name == "jest":
			if (property == "mock" || property == "doMock") && c.convertMock(member.Call()) && !warned {
				warned = true
				c.Advise(n, "if a test fails, run this file alone, and import the code under test with await import() after the mocks",
					"Bun applies a module's mock after the imports have run, and keeps it for later files")
			}
			c.convertUtility(member, property)
		case name != "expect" && modifiers[property] != "":
			c.Rename(member, modifiers[property])
		}
	}
}

// frameworkName returns the export of the framework that n refers to, as an import or as a global.
func frameworkName(n *syntax.Node) string {
	if module, name := code.Imported(n); slices.Contains(frameworks, module) {
		return name
	}
	if slices.Contains(globals, n.Text()) && n.Binding() == nil {
		return n.Text()
	}
	return ""
}

// want imports a name from Bun, unless the file has it.
func (c *conversion) want(specifier string) {
	if c.Root.Child(0).Lookup(strings.TrimPrefix(specifier, "type ")) == nil {
		c.wanted[specifier] = true
	}
}

func (c *conversion) finish() {
	c.AddImport(bun, slices.Sorted(maps.Keys(c.wanted))...)
	if len(c.preamble) == 0 {
		return
	}
	// It goes before the first statement that is no import, and before that one's comments.
	at := c.Root.Start
	last, next := c.EndOfImports() // There is a next, as something uses the preamble.
	if last != nil {
		at = last.End
	}
	gap := c.Source[at:next.Start]
	if line := strings.IndexByte(gap, '\n'); line >= 0 {
		at += len(gap) - len(strings.TrimLeft(gap[line:], "\r\n"))
	}
	c.Insert(at, strings.Join(c.preamble, "\n")+"\n\n")
}
