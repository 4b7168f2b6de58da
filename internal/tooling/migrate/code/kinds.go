package code

import (
	"cmp"
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

// A Kind is one of the types of core that rules ask about. The zero Kind is any other.
type Kind string

// The kinds.
const (
	Runtime   Kind = "IAgentRuntime"
	Memory    Kind = "Memory"
	Memories  Kind = "Memory[]"
	State     Kind = "State"
	Content   Kind = "Content"
	Callback  Kind = "HandlerCallback"
	Character Kind = "Character"
	Entity    Kind = "Account"
)

var (
	// kindsByName is the last resort, for what has no type.
	kindsByName = map[string]Kind{
		"runtime": Runtime, "_runtime": Runtime, "agentRuntime": Runtime,
		"message": Memory, "_message": Memory, "callback": Callback, "_callback": Callback, "state": State, "_state": State,
	}
	kindsByPosition = []Kind{Runtime, Memory, State, "", Callback}
	kindsByMember   = map[Kind]map[string]Kind{
		Runtime: {"character": Character},
		Memory:  {"content": Content},
		State:   {"recentMessagesData": Memories, "recentInteractionsData": Memories},
	}
	kindsByMethod = map[string]Kind{
		"composeState": State, "updateRecentMessageState": State,
		"getMemories": Memories, "getMemoriesByRoomIds": Memories, "searchMemoriesByEmbedding": Memories, "searchMemories": Memories,
		"getMemoryById": Memory, "addEmbeddingToMemory": Memory, "getAccountById": Entity,
	}
	kindsByListMethod = map[string]Kind{
		"filter": Memories, "slice": Memories, "sort": Memories, "reverse": Memories, "concat": Memories, "toSorted": Memories, "toReversed": Memories,
		"find": Memory, "findLast": Memory, "at": Memory, "pop": Memory, "shift": Memory,
	}
)

// KindOf returns what an expression or a binding holds.
func (p *Project) KindOf(n *syntax.Node) Kind {
	if n == nil {
		return ""
	}
	kind, ok := p.kinds[n]
	if !ok {
		p.kinds[n] = "" // Ends a cycle.
		kind = p.infer(n)
		p.kinds[n] = kind
	}
	return kind
}

func (p *Project) infer(n *syntax.Node) Kind {
	switch {
	case n.Is("as_expression"):
		return cmp.Or(typeKind(n.Child(1)), p.KindOf(n.Child(0)))
	case n.Is("await_expression", "parenthesized_expression", "non_null_expression", "satisfies_expression"):
		return p.KindOf(n.Child(0))
	case n.Is("identifier", "shorthand_property_identifier", "shorthand_property_identifier_pattern"):
		return p.kindOfBinding(n.Lookup(n.Text()))
	case n.Is("member_expression"):
		return p.kindOfMember(n)
	case n.Is("subscript_expression") && p.KindOf(n.Field("object")) == Memories:
		return Memory
	case n.Is("call_expression"):
		return p.kindOfCall(n)
	case n.Is("new_expression") && CoreName(n.Callee()) == "AgentRuntime":
		return Runtime
	case n.Is("array") && n.Child(0).Is("spread_element") && p.KindOf(n.Child(0).Child(0)) == Memories:
		return Memories
	case n.Is("object"):
		return p.kindOfLiteral(n)
	case n.Is("ternary_expression"):
		return cmp.Or(p.KindOf(n.Field("consequence")), p.KindOf(n.Field("alternative")))
	case n.Token("||") != nil, n.Token("??") != nil:
		return cmp.Or(p.KindOf(n.Field("left")), p.KindOf(n.Field("right")))
	}
	return ""
}

func typeKind(annotation *syntax.Node) Kind {
	switch name, list := coreType(annotation); {
	case list && name == "Memory":
		return Memories
	case list:
		return ""
	case name == "AgentRuntime":
		return Runtime
	case slices.Contains([]Kind{Runtime, Memory, State, Content, Callback, Character, Entity}, Kind(name)):
		return Kind(name)
	}
	return ""
}

func (p *Project) kindOfBinding(binding *syntax.Node) Kind {
	declaration := binding.Up()
	annotation := declaration.Field("type")
	if typed := strings.TrimLeft(annotation.Text(), ": "); typed != "" && typed != "any" {
		if kind := typeKind(annotation); kind != "" || binding.Text() != "runtime" {
			return kind
		}
	}
	switch {
	case declaration.Is("variable_declarator") && declaration.Field("value") != nil:
		return cmp.Or(p.KindOf(declaration.Field("value")), only(kindsByName[binding.Text()], Runtime))
	case declaration.Is("variable_declarator"):
		for _, use := range binding.Uses() {
			if kind := p.KindOf(use.Parent.Field("right")); use.IsTarget() && kind != "" {
				return kind
			}
		}
	case declaration.Is("for_in_statement") && p.KindOf(declaration.Field("right")) == Memories,
		declaration.Is("array_pattern") && p.KindOfPattern(declaration) == Memories:
		return Memory
	case declaration.Is("object_pattern"):
		return p.kindOfField(declaration, binding.Text())
	case declaration.Is("pair_pattern", "object_assignment_pattern"):
		return p.kindOfField(declaration.Parent, declaration.Key())
	case declaration.Is("required_parameter", "optional_parameter", "arrow_function"):
		return p.kindOfParam(binding)
	}
	return ""
}

// kindOfField returns what a pattern finds under a key.
func (p *Project) kindOfField(pattern *syntax.Node, key string) Kind {
	annotation := cmp.Or(pattern.Parent.Field("type"), annotationOf(pattern.Parent.Field("value")))
	return cmp.Or(p.kindInType(annotation, key), kindsByMember[p.KindOfPattern(pattern)][key], only(kindsByName[key], Runtime))
}

func annotationOf(name *syntax.Node) *syntax.Node { return name.Binding().Up().Field("type") }

// kindInType returns what an annotation declares for a key, in braces or by one of the plugin's own types.
func (p *Project) kindInType(annotation *syntax.Node, key string) Kind {
	return typeKind(p.Shape(annotation.Child(0)).Entry(key).Field("type"))
}

// Shape returns the braces that list the members of a type, an interface or an alias.
func (p *Project) Shape(t *syntax.Node) *syntax.Node {
	t = p.Resolve(t)
	if body := cmp.Or(t.Field("body"), t.Field("value"), t); body.Is("interface_body", "object_type") {
		return body
	}
	return nil
}

// KindOfPattern returns what a declaration or a parameter takes apart.
func (p *Project) KindOfPattern(pattern *syntax.Node) Kind {
	switch declaration := pattern.Parent; {
	case declaration.Field("type") != nil:
		return typeKind(declaration.Field("type"))
	case declaration.Is("variable_declarator"):
		return p.KindOf(declaration.Field("value"))
	case declaration.Is("required_parameter"):
		return p.kindOfParam(pattern)
	}
	return ""
}

func (p *Project) kindOfParam(name *syntax.Node) Kind {
	function := name.Function()
	position := slices.IndexFunc(function.Params(), func(param *syntax.Node) bool { return param.Contains(name) })
	if p.parts().callbacks[function] && position >= 0 && position < len(kindsByPosition) {
		return kindsByPosition[position]
	}
	if list, method := function.Up().Up().Method(); p.KindOf(list) == Memories {
		element := 0
		if strings.HasPrefix(method, "reduce") || position == 1 && strings.Contains(strings.ToLower(method), "sort") {
			element = 1
		}
		if position == element {
			return Memory
		}
	}
	// Chat libraries have messages, states and callbacks too: these names count only after a runtime.
	if kind := kindsByName[name.Text()]; kind == Runtime || position > 0 && looksLike(function.Params()[0], Runtime) {
		return kind
	}
	return ""
}

func (p *Project) kindOfMember(n *syntax.Node) Kind {
	object, name := n.Member()
	if object.Is("this") {
		if kind := typeKind(Member(n.Class(), name).Field("type")); kind != "" {
			return kind
		}
	}
	return cmp.Or(p.kindInType(annotationOf(object), name), kindsByMember[p.KindOf(object)][name], only(kindsByName[name], Runtime))
}

// Member returns the field, method or constructor's parameter that declares a member of a class.
func Member(class *syntax.Node, name string) *syntax.Node {
	for _, param := range class.Entry("constructor").Params() {
		if ParamName(param).Text() == name && (param.First("accessibility_modifier") != nil || param.Token("readonly") != nil) {
			return param
		}
	}
	return class.Entry(name)
}

func (p *Project) kindOfCall(call *syntax.Node) Kind {
	object, method := call.Method()
	switch {
	case p.KindOf(object) == Memories:
		return kindsByListMethod[method]
	case object.Is("this") && call.Class().Entry(method) != nil:
		return typeKind(call.Class().Entry(method).Field("return_type"))
	case object != nil:
		return kindsByMethod[method]
	case CoreName(call.Callee()) == "generateMessageResponse":
		return Content
	}
	return typeKind(p.Resolve(call.Callee()).Field("return_type"))
}

func (p *Project) kindOfLiteral(object *syntax.Node) Kind {
	if kind := Kind(DeclaredAs(object)); slices.Contains([]Kind{Memory, State, Content}, kind) {
		return kind
	}
	for _, entry := range object.Children() {
		if kind := p.KindOf(entry.Child(0)); entry.Is("spread_element") && kind == Memory {
			return kind
		}
	}
	if object.Has("roomId", "content") && (object.Has("userId") || object.Has("entityId")) && (object.Has("agentId") || object.Get("content").Has("text")) {
		return Memory
	}
	return ""
}

func only(kind, wanted Kind) Kind {
	if kind == wanted {
		return kind
	}
	return ""
}

// InScope names a value of a kind that code at n can use: the nearest parameter, or else variable. It is "" if there is none.
func (p *Project) InScope(n *syntax.Node, kind Kind) string {
	var variable string
	for binding := range n.Visible() {
		if binding.Function() == nil || p.KindOf(binding) != kind {
			continue
		}
		if binding.Function().Field("parameters").Contains(binding) {
			return binding.Text()
		}
		variable = cmp.Or(variable, binding.Text())
	}
	method := n.Enclosing("method_definition", "function_expression", "function_declaration")
	if variable == "" && kind == Runtime && method.Is("method_definition") && method.Token("static") == nil && method.Key() != "constructor" &&
		method.Parent.Is("class_body") && typeKind(Member(n.Class(), "runtime").Field("type")) == Runtime {
		return "this.runtime"
	}
	return variable
}
