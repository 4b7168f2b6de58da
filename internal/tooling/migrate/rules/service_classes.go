package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/splice"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

// serviceClasses gives services what 1.x asks of them. Their initialize stays, and start calls it.
func serviceClasses(f *code.File) {
	for _, class := range f.Services() {
		name := class.Field("name").Text()
		if name == "" || class.Has("capabilityDescription") {
			continue
		}
		if !class.Is("abstract_class_declaration") && !hasStatic(class, "serviceType") && !inherits(f.Project, class, "serviceType") {
			f.AddMember(class, "static serviceType = "+serviceTypeOf(f, class)+";")
		}
		if base := code.Superclass(class); base == nil {
			extendService(f, class)
			adaptToBase(f, class, name)
		} else if code.CoreName(base) == "Service" {
			adaptToBase(f, class, name)
		}
		if construction(f.Project, class) != "" && !hasStatic(class, "start") {
			f.AddMember(class, fmt.Sprintf("static async start(runtime: %s): Promise<%s> {\n\tconst service = %s;\n\tawait service.initialize(%s);\n\treturn service;\n}",
				f.CoreType("IAgentRuntime"), name, construction(f.Project, class), initializeArguments(f.Project, class)))
		}
	}
}

// extendService replaces "implements Service", which a base class with a protected member rules out.
func extendService(f *code.File, class *syntax.Node) {
	clause := class.First("class_heritage").First("implements_clause")
	heritage, separator := "extends "+f.Core("Service"), " implements "
	var others []splice.Part
	for _, other := range clause.Children() {
		if code.CoreName(other) != "Service" {
			others, separator = append(others, separator, other), ", "
		}
	}
	f.Replace(clause, heritage, others)
	if body := class.Entry("constructor").Field("body"); body.Child(0).BeginsLine() {
		f.Insert(body.Start+1, "\n"+body.Child(0).Indent()+"super();")
	} else if body != nil {
		f.Insert(body.Start+1, " super();")
	}
}

// adaptToBase adds what the new base class demands, and what the old one supplied.
func adaptToBase(f *code.File, class *syntax.Node, name string) {
	f.AddMember(class, "capabilityDescription = "+f.Quote(strings.Join(words(name), " "))+";")
	if stop := class.Entry("stop"); stop == nil {
		f.AddMember(class, "async stop(): Promise<void> {}")
	} else if stop.Is("method_definition") && len(stop.Results()) == 0 {
		f.MakeAsync(stop, func() string { return "void" })
	}
	if usesSingleton(f.Project, class) {
		f.AddMember(class, fmt.Sprintf("private static singleton?: %s;\nstatic getInstance<T = %[1]s>(): T {\n\treturn (%[1]s.singleton ??= new %[1]s()) as T;\n}", name))
	}
	for member := range class.Within("member_expression") {
		if object, key := member.Member(); object.Is("this") && key == "serviceType" && !hasOwn(class, key) && member.Function().Token("static") == nil {
			f.Replace(object, name)
		}
	}

	// The base class now declares these two.
	runtime := code.Member(class, "runtime")
	modifier, unset := runtime.First("accessibility_modifier"), runtime.Value() == nil || runtime.Value().Is("null", "undefined")
	if runtime.Is("public_field_definition") && unset && modifier != nil && modifier.Text() != "public" {
		f.Remove(runtime)
	} else if modifier.Text() == "private" {
		f.Replace(modifier, "protected")
	}
	if config := code.Member(class, "config"); config.Is("public_field_definition") && config.First("accessibility_modifier").Text() == "private" {
		f.Rename(config, "serviceConfig")
		for member := range class.Within("member_expression") {
			if object, key := member.Member(); object.Is("this") && key == "config" {
				f.Rename(member, "serviceConfig")
			}
		}
	} else if config != nil {
		f.Advise(config, "rename it if the compiler objects", "Service now has a public config of its own")
	}
}

// construction returns the expression by which start makes the service, or "" if it needs arguments that start lacks.
func construction(p *code.Project, class *syntax.Node) string {
	required := syntax.Filter(class.Entry("constructor").Params(), isRequired)
	switch name := class.Field("name").Text(); {
	case class.Is("abstract_class_declaration"):
		return ""
	case hasStatic(class, "getInstance") && len(class.Entry("getInstance").Params()) == 0:
		return name + ".getInstance()"
	case len(required) == 0:
		return "new " + name + "()"
	case len(required) == 1 && p.KindOf(code.ParamName(required[0])) == code.Runtime:
		return "new " + name + "(runtime)"
	}
	return ""
}

func initializeArguments(p *code.Project, class *syntax.Node) string {
	for class.IsClass() && class.Get("initialize") == nil {
		class = p.Resolve(code.Superclass(class))
	}
	if class.IsClass() && len(class.Get("initialize").Params()) == 0 {
		return ""
	}
	return "runtime"
}

// serviceTypeOf takes the type from an instance's getter, or makes one of the class's name.
func serviceTypeOf(f *code.File, class *syntax.Node) string {
	own := class.Get("serviceType")
	if results := own.Results(); len(results) == 1 {
		own = results[0]
	}
	if enum, member := own.Member(); code.CoreName(enum) == "ServiceType" {
		return f.Quote(serviceTypeValue(f.Project, member))
	}
	if text, ok := own.Literal(); ok {
		return f.Quote(text)
	}
	return f.Quote(strings.Join(words(strings.TrimSuffix(class.Field("name").Text(), "Service")), "_"))
}

func usesSingleton(p *code.Project, class *syntax.Node) bool {
	return !hasStatic(class, "getInstance") && slices.ContainsFunc(p.All("member_expression"), func(n *syntax.Node) bool {
		object, name := n.Member()
		return name == "getInstance" && p.Resolve(object) == class
	})
}

func hasStatic(class *syntax.Node, name string) bool {
	return slices.ContainsFunc(class.Field("body").Children(), func(n *syntax.Node) bool { return n.Key() == name && n.Token("static") != nil })
}

func hasOwn(class *syntax.Node, name string) bool {
	return slices.ContainsFunc(class.Field("body").Children(), func(n *syntax.Node) bool { return n.Key() == name && n.Token("static") == nil })
}

func inherits(p *code.Project, class *syntax.Node, name string) bool {
	parent := p.Resolve(code.Superclass(class))
	return parent.IsClass() && (hasStatic(parent, name) || !parent.Is("abstract_class_declaration") || inherits(p, parent, name))
}
