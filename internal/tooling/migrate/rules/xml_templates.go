package rules

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

// xmlTemplates makes templates ask for XML where that loses nothing, and tells their questions the types of the fields.
// The others go on asking for JSON, which the helpers read too.
func xmlTemplates(p *code.Project, questions []question) {
	var templates []*syntax.Node
	askedBy := map[*syntax.Node][]question{}
	contexts := map[*syntax.Node]bool{}
	for _, q := range questions {
		contexts[q.options.Get("context").Bare()] = true
		for _, template := range templatesOf(p, q.options.Get("context")) {
			if askedBy[template] == nil {
				templates = append(templates, template)
			}
			askedBy[template] = append(askedBy[template], q)
		}
	}
	shared := usedElsewhere(p, askedBy, contexts)
	converted := map[*syntax.Node]fieldTypes{}
	for _, template := range templates {
		f := p.FileOf(template)
		xml, err := convertTemplate(template, askedBy[template])
		if err == nil && shared[template] {
			err = errors.New("other code uses it too")
		}
		if err != nil {
			if strings.Contains(strings.ToLower(template.Text()), "json") {
				f.Advise(template, "nothing: its answer is still read as JSON", "this template is not turned into XML, since %v", err)
			}
			continue
		}
		for _, edit := range xml.edits {
			f.Replace(edit.Range, edit.text)
		}
		for _, q := range askedBy[template] {
			if converted[q.options] == nil {
				converted[q.options] = fieldTypes{}
			}
			maps.Copy(converted[q.options], xml.types)
		}
	}
	for _, q := range questions {
		if types, ok := converted[q.options]; ok {
			q.file.Append(q.options, "xml: "+types.literal(q.file, q.schema != nil))
		}
	}
}

// templatesOf returns the literals that a prompt may have been composed from.
func templatesOf(p *code.Project, prompt *syntax.Node) []*syntax.Node {
	var templates []*syntax.Node
	for _, source := range p.Alternatives(prompt) {
		if code.CoreName(source.Callee()) == "composeContext" {
			source = source.Arg(0).Get("template")
		}
		for _, template := range p.Alternatives(source) {
			if template.Is("template_string") {
				templates = append(templates, template)
			}
		}
	}
	return templates
}

// usedElsewhere finds the templates that reach anything but the contexts of questions, or a log.
func usedElsewhere(p *code.Project, templates map[*syntax.Node][]question, contexts map[*syntax.Node]bool) map[*syntax.Node]bool {
	shared := map[*syntax.Node]bool{}
	for _, use := range p.All("identifier", "shorthand_property_identifier", "member_expression") {
		if use.Role() == "name" || use.Enclosing("import_statement", "export_clause") != nil {
			continue
		}
		if template := p.Resolve(use); templates[template] != nil && !onlyAsked(use, contexts, 0) {
			shared[template] = true
		}
	}
	return shared
}

// onlyAsked follows a value forward, through alternatives, variables and composeContext.
func onlyAsked(value *syntax.Node, contexts map[*syntax.Node]bool, depth int) bool {
	if contexts[value] || isLogged(value) {
		return true
	}
	value = value.Dressed()
	holder := holderOf(value)
	switch parent := value.Parent; {
	case depth > 8:
		return false
	case parent.Is("ternary_expression"), parent.Token("||") != nil, parent.Token("??") != nil:
		return onlyAsked(parent, contexts, depth+1)
	case isComposeOption(value, "template"):
		return onlyAsked(holder.Parent.Parent.Parent, contexts, depth+1)
	case parent.Is("variable_declarator"):
		return !slices.ContainsFunc(parent.Field("name").Uses(), func(use *syntax.Node) bool { return !onlyAsked(use, contexts, depth+1) })
	}
	// These hold the template and do not use it.
	return value.Parent.Is("export_statement", "public_field_definition") || holder.Parent.Is("object") && holder.Parent.Dressed().Role() == "value"
}

func isLogged(n *syntax.Node) bool {
	for call := n.Enclosing("call_expression"); call != nil && call.Function() == n.Function(); call = call.Enclosing("call_expression") {
		if object, _ := call.Method(); isLogger(object) || object.Text() == "console" {
			return true
		}
	}
	return false
}
