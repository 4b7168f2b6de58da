package handlebars

// A scope is what paths can see from one place in a template. Each part is a
// list that leads outward.
type scope struct {
	context *context
	loop    *loop
	params  *param
}

// A context is the value of "this".
type context struct {
	value any
	outer *context
}

// A loop is one round of an each.
type loop struct {
	key    any
	index  int
	isLast bool
	outer  *loop
}

// A param is a block parameter.
type param struct {
	name  string
	value any
	outer *param
}

// enter makes value the context, and gives it and its key the block's names for them.
func (s scope) enter(value, key any, names []string) scope {
	// "../" skips a block that leaves the context as it was.
	if !same(value, s.context.value) {
		s.context = &context{value: value, outer: s.context}
	}
	for i, bound := range []any{value, key} {
		if i < len(names) {
			s.params = &param{name: names[i], value: bound, outer: s.params}
		}
	}
	return s
}

// start returns the value at which p starts, and the segments left to follow.
func (s scope) start(p path, root map[string]any) (value any, segments []string) {
	if p.isData && len(p.segments) > 0 {
		return s.data(p.segments[0], p.up, root), p.segments[1:]
	}
	if !p.isScoped {
		for param := s.params; param != nil; param = param.outer {
			if param.name == p.segments[0] {
				return param.value, p.segments[1:]
			}
		}
	}
	context := s.context
	for range p.up {
		context = context.outer
		if context == nil {
			return nil, nil
		}
	}
	return context.value, p.segments
}

// data returns @name, as it is up loops further out.
func (s scope) data(name string, up int, root map[string]any) any {
	loop := s.loop
	for range up {
		if loop == nil {
			return nil
		}
		loop = loop.outer
	}
	switch {
	case name == "root":
		return root
	case loop == nil:
		return nil
	case name == "key":
		return loop.key
	case name == "index":
		return integer(loop.index)
	case name == "first":
		return loop.index == 0
	case name == "last":
		return loop.isLast
	}
	return nil
}
