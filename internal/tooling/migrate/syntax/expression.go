package syntax

import "slices"

var (
	functions = []string{"arrow_function", "function_expression", "function_declaration", "method_definition", "generator_function", "generator_function_declaration"}
	classes   = []string{"class_declaration", "abstract_class_declaration", "class"}
	wrappers  = []string{"parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression", "type_assertion"}
)

// IsFunction is true of methods, too.
func (n *Node) IsFunction() bool { return n.Is(functions...) }

// Function returns the function that n lies in.
func (n *Node) Function() *Node { return n.Enclosing(functions...) }

// IsClass reports whether n is a class declaration or expression.
func (n *Node) IsClass() bool { return n.Is(classes...) }

// Class returns the class that n lies in.
func (n *Node) Class() *Node { return n.Enclosing(classes...) }

// Classes returns the file's classes.
func (t *Tree) Classes() []*Node { return t.All(classes...) }

// Bare returns the expression inside n's parentheses and casts.
func (n *Node) Bare() *Node {
	for n.Is(wrappers...) {
		if n.Is("type_assertion") {
			n = n.Child(1)
		} else {
			n = n.Child(0)
		}
	}
	return n
}

// Awaited is like Bare, and also looks through await.
func (n *Node) Awaited() *Node {
	for n = n.Bare(); n.Is("await_expression"); {
		n = n.Child(0).Bare()
	}
	return n
}

// Dressed is the reverse of Bare: n with the parentheses and casts around it.
func (n *Node) Dressed() *Node {
	for n.Up().Is(wrappers...) && n.Parent.Bare() == n.Bare() {
		n = n.Parent
	}
	return n
}

// Literal returns the source between the quotes of a string that has no substitution.
func (n *Node) Literal() (text string, ok bool) {
	n = n.Bare()
	if !n.Is("string", "template_string") || n.First("template_substitution") != nil || n.End-n.Start < 2 {
		return "", false
	}
	return n.Tree.Source[n.Start+1 : n.End-1], true
}

// Unquoted is like Literal, and returns "" for any other node.
func (n *Node) Unquoted() string {
	text, _ := n.Literal()
	return text
}

// Module returns what an import or export statement names after "from".
func (n *Node) Module() string { return n.Field("source").Unquoted() }

// Member splits object.name, object?.name or object["name"].
func (n *Node) Member() (object *Node, name string) {
	switch n = n.Bare(); {
	case n.Is("member_expression"):
		return n.Field("object"), n.Field("property").Text()
	case n.Is("subscript_expression"):
		if name, ok := n.Field("index").Literal(); ok {
			return n.Field("object"), name
		}
	}
	return nil, ""
}

// Property returns the name that Member finds.
func (n *Node) Property() string {
	_, name := n.Member()
	return name
}

// Callee returns what a call or a new expression calls.
func (n *Node) Callee() *Node {
	if n.Is("new_expression") {
		return n.Field("constructor")
	}
	if !n.Is("call_expression") {
		return nil
	}
	// The grammar reads "await f<T>()" as a call of "await f".
	if callee := n.Field("function"); callee.Is("await_expression") {
		return callee.Child(0)
	}
	return n.Field("function")
}

// Method splits the callee of object.name().
func (n *Node) Method() (object *Node, name string) { return n.Callee().Member() }

// Call returns the call whose callee n is.
func (n *Node) Call() *Node {
	return find([]*Node{n.Up(), n.Up().Up()}, func(call *Node) bool { return call.Callee() == n })
}

// Args returns a call's arguments.
func (n *Node) Args() []*Node { return n.Field("arguments").Children() }

// Arg returns a call's ith argument.
func (n *Node) Arg(i int) *Node { return n.Field("arguments").Child(i) }

// Params returns a function's parameters.
func (n *Node) Params() []*Node {
	if single := n.Field("parameter"); single != nil {
		return []*Node{single}
	}
	return n.Field("parameters").Children()
}

// Returns lists a function's return statements, without those of functions inside it.
func (n *Node) Returns() []*Node {
	return slices.DeleteFunc(slices.Collect(n.Within("return_statement")), func(r *Node) bool { return r.Function() != n })
}

// Results lists the expressions that a function returns.
func (n *Node) Results() []*Node {
	if body := n.Field("body"); body != nil && !body.Is("statement_block") {
		return []*Node{body}
	}
	var results []*Node
	for _, statement := range n.Returns() {
		if result := statement.Child(0); result != nil {
			results = append(results, result)
		}
	}
	return results
}

// Key returns the name of an entry of an object, a class, an interface or a pattern.
func (n *Node) Key() string {
	key := n.KeyNode()
	if text, ok := key.Literal(); ok {
		return text
	}
	return key.Text()
}

// KeyNode returns the part of an entry that names it.
func (n *Node) KeyNode() *Node {
	switch {
	case n.Is("pair", "pair_pattern"):
		return n.Field("key")
	case n.Is("shorthand_property_identifier", "shorthand_property_identifier_pattern"):
		return n
	case n.Is("object_assignment_pattern"):
		return n.Field("left")
	case n.Is("method_definition", "public_field_definition", "property_signature", "method_signature", "abstract_method_signature", "enum_assignment"):
		return n.Field("name")
	}
	return nil
}

// Entry returns the entry of an object or a class that has a key.
func (n *Node) Entry(key string) *Node {
	n = n.Bare()
	if n.IsClass() {
		n = n.Field("body")
	}
	return find(n.Children(), func(c *Node) bool { return c.Key() == key })
}

// Has reports whether an object or a class has all of the keys.
func (n *Node) Has(keys ...string) bool {
	return !slices.ContainsFunc(keys, func(key string) bool { return n.Entry(key) == nil })
}

// Value returns what an entry holds. A method or a shorthand holds itself.
func (n *Node) Value() *Node {
	if n.Is("method_definition", "shorthand_property_identifier") {
		return n
	}
	return n.Field("value")
}

// Get returns the value of an object's or a class's entry.
func (n *Node) Get(key string) *Node { return n.Entry(key).Value() }

// IsTarget reports whether n is assigned to, or deleted.
func (n *Node) IsTarget() bool {
	n = n.Dressed()
	return n.Up().Is("assignment_expression", "augmented_assignment_expression") && n.Role() == "left" ||
		n.Up().Is("update_expression") || n.Up().Token("delete") != nil
}
