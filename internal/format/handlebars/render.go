package handlebars

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

type renderer struct {
	firstError
	root  map[string]any
	out   strings.Builder
	steps int
	// offset is that of the tag or the text being rendered.
	offset int
}

func (r *renderer) body(nodes []node, s scope) {
	for _, n := range nodes {
		switch {
		case !r.step(n):
			return
		case n.kind == tokenText:
			r.write(n.text)
		case n.kind == tokenValue:
			r.write(r.text(r.evaluate(n.call, s), 0))
		default:
			r.block(n, s)
		}
	}
}

// step moves on to n, and reports whether rendering may go on.
func (r *renderer) step(n node) bool {
	r.offset = n.offset
	r.steps++
	if r.steps > maxSteps {
		r.fail(r.offset, "rendering takes more than %d steps; nest fewer loops, or shorten the lists", maxSteps)
	}
	return r.err == nil
}

func (r *renderer) write(text string) {
	if r.out.Len()+len(text) > maxOutput {
		r.failTooLong()
		return
	}
	r.out.WriteString(text)
}

func (r *renderer) failTooLong() {
	r.fail(r.offset, "the output passes %d MiB; shorten the values", maxOutput>>20)
}

// checked returns a value that was just normalized, which is nil if that failed.
func (r *renderer) checked(value any, err error) any {
	if err != nil {
		r.fail(r.offset, "%w", err)
	}
	return value
}

func (r *renderer) block(n node, s scope) {
	helper, subject := n.call.helper(), expression(n.call.path)
	if helper != "" {
		subject = n.call.args[0]
	}
	value, includeZero := r.evaluate(subject, s), r.evaluate(n.call.includeZero, s)
	_, isList := value.([]any)
	holds := !isEmpty(value) && (value != zero || !isFalsy(includeZero))

	switch {
	case helper == "if" && holds, helper == "unless" && !holds, helper == "" && value == true:
		r.body(n.body, s)
	case helper == "each", helper == "" && isList:
		r.each(n, value, s)
	case helper == "" && value != nil && value != false, helper == "with" && !isEmpty(value):
		r.body(n.body, s.enter(value, nil, n.params))
	default:
		r.body(n.otherwise, s)
	}
}

func (r *renderer) each(n node, collection any, s scope) {
	items, _ := collection.([]any)
	object, isObject := collection.(map[string]any)
	keys := slices.Sorted(maps.Keys(object))
	for _, key := range keys {
		items = append(items, object[key])
	}
	if len(items) == 0 {
		r.body(n.otherwise, s)
	}

	for i, item := range items {
		if !r.step(n) {
			return
		}
		var key any = integer(i)
		if isObject {
			key = keys[i]
		}
		inner := s.enter(r.checked(normalize(item)), key, n.params)
		inner.loop = &loop{key: key, index: i, isLast: i == len(items)-1, outer: s.loop}
		r.body(n.body, inner)
	}
}

// evaluate returns the normalized value of e. That of a nil e is nil.
func (r *renderer) evaluate(e expression, s scope) any {
	switch e := e.(type) {
	case literal:
		return e.value
	case path:
		return r.resolve(e, s)
	case call:
		if e.helper() == "lookup" {
			return r.lookup(e.args[0], e.args[1], s)
		}
		return r.resolve(e.path, s)
	}
	return nil
}

func (r *renderer) resolve(p path, s scope) any {
	value, segments := s.start(p, r.root)
	for _, segment := range segments {
		value = r.checked(property(value, segment))
	}
	return value
}

func (r *renderer) lookup(object, key expression, s scope) any {
	owner := r.evaluate(object, s)
	if isFalsy(owner) {
		return owner
	}
	if name := r.evaluate(key, s); name != nil {
		return r.checked(property(owner, r.text(name, 0)))
	}
	return nil
}

// text prints a normalized value as JavaScript does, and nil as nothing.
func (r *renderer) text(value any, depth int) string {
	switch value := value.(type) {
	case string:
		return value
	case number:
		return string(value)
	case bool:
		return strconv.FormatBool(value)
	case map[string]any:
		return "[object Object]"
	case []any:
		return r.join(value, depth+1)
	}
	return ""
}

func (r *renderer) join(items []any, depth int) string {
	if depth > maxDepth {
		r.fail(r.offset, "lists nest more than %d deep; pass a flatter value", maxDepth)
	}
	texts, size := make([]string, len(items)), 0
	for i := 0; i < len(items) && r.err == nil; i++ {
		texts[i] = r.text(r.checked(normalize(items[i])), depth)
		size += len(texts[i])
		if size+i > maxOutput {
			r.failTooLong()
		}
	}
	if r.err != nil {
		return ""
	}
	return strings.Join(texts, ",")
}
