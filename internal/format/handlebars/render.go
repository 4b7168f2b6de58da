package handlebars

import (
	"maps"
	"slices"
	"strings"
)

type renderer struct {
	source string
	root   map[string]any
	out    strings.Builder
	steps  int
}

func (r *renderer) body(nodes []node, s scope) error {
	for _, n := range nodes {
		if err := r.step(n); err != nil {
			return err
		}
		var err error
		switch n.kind {
		case tokenText:
			err = r.write(n, n.text)
		case tokenValue:
			err = r.value(n, s)
		default:
			err = r.block(n, s)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *renderer) step(n node) error {
	if r.steps++; r.steps > maxSteps {
		return errorAt(r.source, n.offset, "rendering takes more than %d steps; nest fewer loops, or shorten the lists", maxSteps)
	}
	return nil
}

func (r *renderer) write(n node, text string) error {
	if r.out.Len()+len(text) > maxOutput {
		return r.fail(n, errTooLong)
	}
	r.out.WriteString(text)
	return nil
}

func (r *renderer) fail(n node, cause error) error {
	return errorAt(r.source, n.offset, "%w", cause)
}

func (r *renderer) value(n node, s scope) error {
	value, err := r.evaluate(n.call, s)
	if err != nil {
		return r.fail(n, err)
	}
	text, err := toText(value, 0)
	if err != nil {
		return r.fail(n, err)
	}
	return r.write(n, text)
}

func (r *renderer) block(n node, s scope) error {
	helper, subject := n.call.helper(), expression(n.call.path)
	if helper != "" {
		subject = n.call.args[0]
	}
	value, err := r.evaluate(subject, s)
	if err != nil {
		return r.fail(n, err)
	}
	includeZero, err := r.evaluate(n.call.includeZero, s)
	if err != nil {
		return r.fail(n, err)
	}
	_, isList := value.([]any)

	switch {
	case helper == "if", helper == "unless":
		holds := !isEmpty(value) && (value != zero || !isFalsy(includeZero))
		if holds == (helper == "if") {
			return r.body(n.body, s)
		}
	case helper == "each", helper == "" && isList:
		return r.each(n, value, s)
	case helper == "" && value == true:
		return r.body(n.body, s)
	case helper == "" && value != nil && value != false, helper == "with" && !isEmpty(value):
		return r.body(n.body, s.enter(value, nil, n.params))
	}
	return r.body(n.otherwise, s)
}

func (r *renderer) each(n node, collection any, s scope) error {
	items, _ := collection.([]any)
	object, isObject := collection.(map[string]any)
	keys := slices.Sorted(maps.Keys(object))
	for _, key := range keys {
		items = append(items, object[key])
	}
	if len(items) == 0 {
		return r.body(n.otherwise, s)
	}

	for i, item := range items {
		if err := r.step(n); err != nil {
			return err
		}
		item, err := normalize(item)
		if err != nil {
			return r.fail(n, err)
		}
		var key any = integer(i)
		if isObject {
			key = keys[i]
		}
		inner := s.enter(item, key, n.params)
		inner.loop = &loop{key: key, index: i, isLast: i == len(items)-1, outer: s.loop}
		if err := r.body(n.body, inner); err != nil {
			return err
		}
	}
	return nil
}

// evaluate returns the normalized value of e. That of a nil e is nil.
func (r *renderer) evaluate(e expression, s scope) (any, error) {
	switch e := e.(type) {
	case literal:
		return e.value, nil
	case path:
		return r.resolve(e, s)
	case call:
		if e.helper() == "lookup" {
			return r.lookup(e.args[0], e.args[1], s)
		}
		return r.resolve(e.path, s)
	}
	return nil, nil
}

func (r *renderer) resolve(p path, s scope) (value any, err error) {
	value, segments := s.start(p, r.root)
	for _, segment := range segments {
		if value, err = property(value, segment); err != nil {
			return nil, err
		}
	}
	return value, nil
}

func (r *renderer) lookup(object, key expression, s scope) (any, error) {
	owner, err := r.evaluate(object, s)
	if err != nil || isFalsy(owner) {
		return owner, err
	}
	keyValue, err := r.evaluate(key, s)
	if err != nil || keyValue == nil {
		return nil, err
	}
	name, err := toText(keyValue, 0)
	if err != nil {
		return nil, err
	}
	return property(owner, name)
}
