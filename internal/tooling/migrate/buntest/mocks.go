package buntest

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/splice"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

// convertMock maps a call of vi.mock, and reports whether Bun can run it.
func (c *conversion) convertMock(call *syntax.Node) bool {
	if call == nil {
		return false
	}
	factory := call.Arg(1)
	module, named := call.Arg(0).Literal()
	if factory == nil && named && !c.hasManualMocks() && call.Lookup("mock") == nil {
		c.want("mock")
		c.Replace(call.Arg(0), call.Arg(0), ", () => ", c.standIn("automock", automock), "(", c.actual(module), ")")
	} else if factory == nil || factory.Is("object") {
		c.Advise(call, "give it a function that returns the module's exports", "Bun cannot mock %s without a factory", call.Arg(0).Text())
		return false
	}
	if code.IsCore(module) {
		// The migrated code imports names of core that the mock has never heard of.
		for _, result := range factory.Results() {
			if exports := result.Bare(); exports.Is("object") && exports.First("spread_element") == nil {
				c.Prepend(exports, "...", c.actual(code.Core))
			}
		}
		c.Advise(call, "give the test's runtime a useModel that returns the answer as text, and drop the mocks of what 1.x lacks",
			"this test mocks core, whose functions the migrated code no longer calls")
	}
	if factory.Token("async") != nil {
		if caller := call.Function(); caller == nil || caller.Token("async") != nil {
			c.Replace(factory, "await ", c.standIn("settled", settled), "(", factory, ")")
		} else {
			c.Advise(factory, "load what it needs beforehand, and drop its async", "Bun may hang on a factory that is async")
		}
	}
	if params := factory.Params(); len(params) == 1 {
		for _, use := range code.ParamName(params[0]).Uses() {
			c.useActual(use, call.Arg(0), true)
		}
		if params[0].Role() == "parameter" {
			c.Replace(params[0], "()")
		} else {
			c.Remove(params[0])
		}
	}
	return true
}

// hasManualMocks reports whether a mock without a factory may mean a file of the plugin's.
func (c *conversion) hasManualMocks() bool {
	return slices.ContainsFunc(c.Project.Files, func(f *code.File) bool { return strings.Contains(f.Path, "__mocks__/") })
}

var word = regexp.MustCompile(`[A-Za-z0-9]+`)

// actual returns the name of a copy of a module's exports, which is made before any mock replaces them.
func (c *conversion) actual(specifier string) string {
	name := "actual"
	for _, part := range word.FindAllString(specifier, -1) {
		name += strings.ToUpper(part[:1]) + part[1:]
	}
	for c.actuals[name] != "" && c.actuals[name] != specifier {
		name += "_"
	}
	c.actuals[name] = specifier
	return c.standIn(name, "const %s = { ...(await import(%s)) };", c.Quote(specifier))
}

// typedCall matches the rest of f<typeof import("m")>("m"), which the grammar reads as comparisons.
var typedCall = regexp.MustCompile(`^<\s*typeof import\([^()]*\)\s*>\(\s*(?:["']([^"']*)["'],?\s*)?\)`)

// useActual replaces a call that loads the real module: the one that it names, or else the one being mocked.
func (c *conversion) useActual(callee, mockedModule *syntax.Node, promised bool) {
	specifier := cmp.Or(mockedModule, callee.Call().Arg(0)).Unquoted()
	end := callee.End
	if match := typedCall.FindStringSubmatch(c.Source[end:]); match != nil {
		specifier, end = cmp.Or(match[1], specifier), end+len(match[0])
	} else if call := callee.Call(); call != nil {
		end = call.End
	}
	if specifier == "" || end == callee.End {
		c.Advise(callee, "copy the module's exports before it is mocked", "Bun has no %s", callee.Text())
		return
	}
	name := c.actual(specifier)
	if promised && (!strings.HasSuffix(c.Source[:callee.Start], "await ") || strings.HasPrefix(c.Source[end:], ".")) {
		name = "Promise.resolve(" + name + ")"
	}
	c.Replace(splice.Range{Start: callee.Start, End: end}, name)
}
