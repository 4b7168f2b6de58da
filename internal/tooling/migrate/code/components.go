package code

import (
	"slices"

	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

// components are the object literals and classes that make up a plugin. They are known by their shape.
type components struct {
	plugins, actions, providers []*syntax.Node
	// callbacks are the functions that the runtime calls with a runtime, a message and a state.
	callbacks map[*syntax.Node]bool
}

// Plugins returns the literals that define a plugin.
func (f *File) Plugins() []*syntax.Node { return f.own(f.Project.parts().plugins) }

// Actions returns the literals and classes that define an action or an evaluator.
func (f *File) Actions() []*syntax.Node { return f.own(f.Project.parts().actions) }

// Providers returns the literals and classes that define a provider.
func (f *File) Providers() []*syntax.Node { return f.own(f.Project.parts().providers) }

// IsAction reports whether n is one of some file's Actions.
func (p *Project) IsAction(n *syntax.Node) bool { return slices.Contains(p.parts().actions, n) }

// IsProvider reports whether n is one of some file's Providers.
func (p *Project) IsProvider(n *syntax.Node) bool { return slices.Contains(p.parts().providers, n) }

// Services returns the classes that extend core's Service.
func (f *File) Services() []*syntax.Node { return syntax.Filter(f.Classes(), f.Project.IsService) }

// IsService reports whether a class extends core's Service, directly or not, or implements it.
func (p *Project) IsService(class *syntax.Node) bool {
	for range maxHops {
		if CoreName(Superclass(class)) == "Service" || Superclass(class) == nil && Implements(class, "Service") {
			return true
		}
		class = p.Resolve(Superclass(class))
		if !class.IsClass() {
			break
		}
	}
	return false
}

// Superclass returns what follows a class's "extends".
func Superclass(class *syntax.Node) *syntax.Node {
	return class.First("class_heritage").First("extends_clause").Child(0)
}

// Implements reports whether a class declares that it implements one of core's types.
func Implements(class *syntax.Node, name string) bool {
	return slices.ContainsFunc(class.First("class_heritage").First("implements_clause").Children(),
		func(t *syntax.Node) bool { return CoreName(t) == name })
}

func (f *File) own(nodes []*syntax.Node) []*syntax.Node {
	return syntax.Filter(nodes, func(n *syntax.Node) bool { return n.Tree == f.Tree })
}

func (p *Project) parts() *components {
	if p.components != nil {
		return p.components
	}
	c := &components{callbacks: map[*syntax.Node]bool{}}
	p.components = c
	for _, n := range p.All("object", "class_declaration", "abstract_class_declaration", "class") {
		has := func(keys ...string) bool {
			return slices.ContainsFunc(keys, func(key string) bool { return n.Entry(key) != nil })
		}
		declared := func(name string) bool { return DeclaredAs(n) == name || Implements(n, name) }
		switch {
		case has("handler") && (has("validate", "similes") || declared("Action") || declared("Evaluator")):
			c.actions = append(c.actions, n)
		case has("get") && (declared("Provider") || takesRuntime(p.Resolve(n.Get("get"))) && !has("set") && !p.IsService(n)):
			c.providers = append(c.providers, n)
		case n.Is("object") && has("name") && !has("bio") &&
			(declared("Plugin") || has("actions", "providers", "evaluators", "services", "clients") && has("description")):
			c.plugins = append(c.plugins, n)
		}
	}
	for _, plugin := range c.plugins {
		for _, listed := range p.Resolve(plugin.Get("providers")).Children() {
			if provider := p.Made(listed); provider.Entry("get") != nil && !slices.Contains(c.providers, provider) {
				c.providers = append(c.providers, provider)
			}
		}
	}
	for _, n := range slices.Concat(c.actions, c.providers) {
		for _, key := range []string{"handler", "validate", "get"} {
			if callback := p.Made(n.Get(key)); callback.IsFunction() {
				c.callbacks[callback] = true
			}
		}
	}
	return c
}

// Made is like Resolve, and also follows new to its class and a call to what its function returns.
func (p *Project) Made(n *syntax.Node) *syntax.Node {
	n = p.Resolve(n.Awaited())
	callee := p.Resolve(n.Callee())
	if results := callee.Results(); n.Is("call_expression") && callee.IsFunction() && len(results) == 1 {
		n = p.Resolve(results[0])
		callee = p.Resolve(n.Callee())
	}
	if n.Is("new_expression") && callee.IsClass() {
		return callee
	}
	return n
}

// takesRuntime reports whether a function begins with the parameters of a provider's get.
func takesRuntime(function *syntax.Node) bool {
	params := function.Params()
	return len(params) > 0 && len(params) <= 3 && looksLike(params[0], Runtime) && (len(params) == 1 || looksLike(params[1], Memory))
}

func looksLike(param *syntax.Node, kind Kind) bool {
	if annotation := param.Field("type"); annotation != nil {
		return typeKind(annotation) == kind
	}
	return kindsByName[ParamName(param).Text()] == kind
}

// ParamName returns the name or the pattern that a parameter binds.
func ParamName(param *syntax.Node) *syntax.Node {
	if param.Is("identifier") {
		return param
	}
	return param.Field("pattern")
}

// DeclaredAs returns the type of core that an expression is cast to or annotated with. It ignores [] and Promise.
func DeclaredAs(n *syntax.Node) string {
	var types []*syntax.Node
	outer := n.Dressed()
	for cast := n.Up(); outer.Contains(cast) && cast != outer.Parent; cast = cast.Parent {
		if cast.Is("as_expression", "satisfies_expression") {
			types = append(types, cast.Child(1))
		}
	}
	switch {
	case outer.Role() == "value":
		types = append(types, outer.Parent.Field("type"))
	case outer.Up().Is("return_statement"), outer.Role() == "body":
		types = append(types, outer.Function().Field("return_type"))
	}
	for _, t := range types {
		if name, _ := coreType(t); name != "" {
			return name
		}
	}
	return ""
}

// coreType returns the type of core inside an annotation, and whether it stands for a list of them.
func coreType(t *syntax.Node) (name string, list bool) {
	switch generic := t.Field("name").Text(); {
	case t.Is("type_annotation", "parenthesized_type", "readonly_type", "union_type", "intersection_type"):
		for _, member := range t.Children() {
			if name, list := coreType(member); name != "" {
				return name, list
			}
		}
	case t.Is("array_type"):
		name, _ = coreType(t.Child(0))
		return name, true
	case t.Is("generic_type") && slices.Contains([]string{"Promise", "Partial", "Readonly", "Array"}, generic):
		name, list = coreType(t.Field("type_arguments").Child(0))
		return name, list || generic == "Array"
	}
	return CoreName(t), false
}
