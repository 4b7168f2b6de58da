package syntax

import "iter"

var nameKinds = []string{"identifier", "shorthand_property_identifier", "type_identifier"}

// IsName reports whether n refers to a variable, function, class or type by its name.
func (n *Node) IsName() bool { return n.Is(nameKinds...) }

// Binding returns the name, in its declaration, that n refers to.
func (n *Node) Binding() *Node {
	if !n.IsName() {
		return nil
	}
	return n.Lookup(n.Text())
}

// Lookup returns the declaration of what name means at n.
func (n *Node) Lookup(name string) *Node {
	for scope := n.Up(); scope != nil; scope = scope.Parent {
		if binding := scope.declared()[name]; binding != nil {
			return binding
		}
	}
	return nil
}

// Visible yields the bindings that can be used at n, those of the nearest scope first.
func (n *Node) Visible() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for scope := n.Up(); scope != nil; scope = scope.Parent {
			for _, binding := range scope.bindings() {
				declared := binding.Enclosing("variable_declarator", "required_parameter", "optional_parameter")
				early := declared.Is("variable_declarator") && scope.Contains(declared) && declared.End > n.Start
				if !early && n.Lookup(binding.Text()) == binding && !yield(binding) {
					return
				}
			}
		}
	}
}

// Uses returns the references to a binding.
func (n *Node) Uses() []*Node {
	if n == nil {
		return nil
	}
	return Filter(n.Tree.All(nameKinds...), func(name *Node) bool { return name != n && name.Text() == n.Text() && name.Binding() == n })
}

func (n *Node) declared() map[string]*Node {
	if !n.isScope() {
		return nil
	}
	names, ok := n.Tree.scopes[n]
	if !ok {
		names = map[string]*Node{}
		for _, binding := range n.bindings() {
			// A value wins over a type of the same name.
			if old := names[binding.Text()]; old == nil || old.Is("type_identifier") && !old.Parent.IsClass() {
				names[binding.Text()] = binding
			}
		}
		n.Tree.scopes[n] = names
	}
	return names
}

func (n *Node) isScope() bool {
	return n.IsFunction() || n.Is("program", "statement_block", "switch_body", "for_statement", "for_in_statement", "catch_clause")
}

// bindings lists what a scope declares. A var counts as declared in its block.
func (n *Node) bindings() []*Node {
	var names []*Node
	switch {
	case n.IsFunction():
		for _, param := range n.Params() {
			names = patternNames(names, param)
		}
	case n.Is("catch_clause"):
		names = patternNames(names, n.Field("parameter"))
	case n.Is("for_in_statement"):
		if n.Field("kind") != nil {
			names = patternNames(names, n.Field("left"))
		}
	case n.isScope():
		for _, statement := range n.children {
			names = statementNames(names, statement)
		}
	}
	return names
}

func statementNames(names []*Node, n *Node) []*Node {
	switch {
	case n.Is("export_statement", "ambient_declaration", "switch_case", "switch_default", "lexical_declaration", "variable_declaration",
		"import_statement", "named_imports"):
		for _, child := range n.children {
			names = statementNames(names, child)
		}
	case n.Is("import_clause", "namespace_import"):
		for _, child := range n.children {
			names = statementNames(patternNames(names, child), child)
		}
	case n.Is("import_specifier"):
		names = append(names, n.Last())
	case n.Is("variable_declarator"):
		names = patternNames(names, n.Field("name"))
	case n.Is("function_declaration", "generator_function_declaration", "class_declaration", "abstract_class_declaration",
		"interface_declaration", "type_alias_declaration", "enum_declaration"):
		names = append(names, n.Field("name"))
	}
	return names
}

func patternNames(names []*Node, n *Node) []*Node {
	switch {
	case n.Is("identifier", "shorthand_property_identifier_pattern"):
		return append(names, n)
	case n.Is("required_parameter", "optional_parameter"):
		return patternNames(names, n.Field("pattern"))
	case n.Is("pair_pattern"):
		return patternNames(names, n.Field("value"))
	case n.Is("assignment_pattern", "object_assignment_pattern"):
		return patternNames(names, n.Field("left"))
	case n.Is("object_pattern", "array_pattern", "rest_pattern"):
		for _, child := range n.children {
			names = patternNames(names, child)
		}
	}
	return names
}
