package rules

import (
	"cmp"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

// extendedTypes brings up to date what an interface repeats of the type of core that it extends.
func extendedTypes(f *code.File) {
	for _, declaration := range f.All("interface_declaration") {
		body := declaration.Field("body")
		for _, base := range declaration.First("extends_type_clause").Children() {
			switch code.CoreName(base) {
			case "Provider":
				if result := resultType(body.Entry("get")); result != nil {
					f.Replace(result, "Promise<"+f.CoreType("ProviderResult")+">")
				}
			case "Action", "Evaluator":
				if result := resultType(body.Entry("handler")); result != nil && result.Text() != "Promise<void>" {
					f.Replace(result, "Promise<"+f.CoreType("ActionResult")+" | undefined>")
				}
			case "State":
				for _, member := range body.Children() {
					if name := member.KeyNode(); stateTypes[member.Key()] != "" && member.Token("?") == nil {
						f.Replace(name, name, "?")
					}
				}
			}
		}
	}
}

// resultType returns the return type of a method's signature, or of a property that is a function.
func resultType(member *syntax.Node) *syntax.Node {
	return cmp.Or(member.Field("return_type").Child(0), member.Field("type").Child(0).Field("return_type"))
}
