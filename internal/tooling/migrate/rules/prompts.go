package rules

import (
	"regexp"
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/splice"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

// unsuppliedValues were in every 0.x state, and no provider of 1.x's bootstrap gives them.
var unsuppliedValues = map[string]string{
	"lore":      "use {{bio}}, which has the lore of a migrated character",
	"knowledge": "add the knowledge plugin, and its provider to the state",
	"goals":     "remove it, or give the state a value of that name",
	"actors":    "use {{entities}}",
}

var plainVariable = regexp.MustCompile(`\{\{(\w+)\}\}`)

// prompts replaces composeContext. Core now reads every template as Handlebars, so one that
// may hold other braces than {{name}} goes to a helper that fills it in as 0.x did.
func prompts(f *code.File) {
	for _, use := range f.References("composeContext") {
		options := use.Call().Arg(0).Bare()
		engine := options.Entry("templatingEngine")
		if engine != nil {
			f.Remove(engine)
		}
		var text templateText
		text.gather(f.Project, options.Get("template"), 0)
		if engine == nil && text.unsafe {
			f.Substitute(use, f.Compat("fillTemplate"))
		} else {
			f.Substitute(use, f.Core("composePromptFromState"))
		}
		for _, literal := range text.literals {
			reportUnsupplied(f.Project.FileOf(literal), literal)
		}
	}
}

// templateText is what can be known of a template before it runs.
type templateText struct {
	literals []*syntax.Node
	// unsafe is set if Handlebars may throw on it, or take a user's text in it for a tag.
	unsafe bool
}

func (t *templateText) gather(p *code.Project, template *syntax.Node, depth int) {
	for _, n := range p.Alternatives(template) {
		switch {
		case depth > 16:
			t.unsafe = true
		case n.Is("string", "template_string"):
			t.literals = append(t.literals, n)
			rest := plainVariable.ReplaceAllString(n.Text(), "\x00")
			t.unsafe = t.unsafe || slices.ContainsFunc([]string{"{{", "{\x00", "\x00}", "\\\x00"}, func(s string) bool { return strings.Contains(rest, s) })
			for _, part := range n.Children() {
				if part.Is("template_substitution") {
					t.gather(p, part.Child(0), depth+1)
				}
			}
		case n.Token("+") != nil:
			t.gather(p, n.Field("left"), depth+1)
			t.gather(p, n.Field("right"), depth+1)
		case n.Is("number"), code.CoreName(n) != "":
		default:
			// A whole template from elsewhere, such as a character's own, is one of 1.x.
			t.unsafe = t.unsafe || depth > 0 || n.Is("call_expression", "await_expression")
		}
	}
}

func reportUnsupplied(f *code.File, literal *syntax.Node) {
	for _, match := range plainVariable.FindAllStringSubmatchIndex(literal.Text(), -1) {
		name := literal.Text()[match[2]:match[3]]
		if remedy := unsuppliedValues[name]; remedy != "" && !setsKey(f.Project, name) {
			f.Advise(splice.Range{Start: literal.Start + match[0]}, remedy, "nothing supplies {{%s}} in 1.x, so it is empty", name)
		}
	}
}

// setsKey reports whether the plugin itself may give a state this key.
func setsKey(p *code.Project, key string) bool {
	return slices.ContainsFunc(p.All("property_identifier", "shorthand_property_identifier"), func(n *syntax.Node) bool {
		return n.Text() == key && (n.Role() != "property" || n.Parent.IsTarget())
	})
}
