package toolschema

import (
	"encoding/json"
	"slices"
	"strings"
)

// merge makes one schema of two that both apply. Where they conflict, the first holds.
func merge(s, other object) object {
	for _, m := range other {
		switch {
		case !s.has(m.name):
			s.set(m.name, m.value)
		case m.name == "required":
			s.require(union(s.required(), other.required()))
		case m.name == "properties":
			properties := parse(s.get(m.name))
			for _, p := range parse(m.value) {
				properties.set(p.name, merge(parse(properties.get(p.name)), parse(p.value)).json())
			}
			s.set(m.name, properties.json())
		}
	}
	return s
}

func union(a, b []string) []string {
	for _, name := range b {
		if !slices.Contains(a, name) {
			a = append(a, name)
		}
	}
	return a
}

// either returns a schema that allows what any of the given ones does.
func either(schemas ...json.RawMessage) json.RawMessage {
	var distinct []json.RawMessage
	for _, s := range schemas {
		if !slices.ContainsFunc(distinct, func(d json.RawMessage) bool { return same(d, s) }) {
			distinct = append(distinct, s)
		}
	}
	if len(distinct) == 1 {
		return distinct[0]
	}
	return object{{"anyOf", encode(distinct)}}.json()
}

// mergeAll replaces allOf with the sum of its parts.
func (f *fitter) mergeAll(s object, at place) (object, place) {
	parts, outer := list(s.take("allOf")), at
	outer.depth++
	if outer.depth > maxDepth {
		return s, at
	}
	for _, part := range parts {
		whole, inner := f.mergeAll(f.dereference(parse(part), outer))
		s, at.within = merge(s, whole), union(slices.Clip(at.within), inner.within)
	}
	return s, at
}

// flatten makes one object of a root that is a reference, a sum or a choice.
// A choice becomes all its properties, of which only the common ones are required.
func (f *fitter) flatten(s object, at place) (object, place) {
	s, at = f.mergeAll(f.dereference(s, at))
	choices := append(list(s.take("anyOf")), list(s.take("oneOf"))...)
	if len(choices) == 0 || len(at.within) > maxDepth {
		return s, at
	}
	var (
		names, common, sets []string
		forms               = map[string][]json.RawMessage{}
	)
	for _, data := range choices {
		choice, _ := f.flatten(parse(data), place{within: append(slices.Clip(at.within), "")})
		if choice.has("type") && !choice.is("object") {
			continue
		}
		for _, p := range parse(choice.get("properties")) {
			names, forms[p.name] = union(names, []string{p.name}), append(forms[p.name], p.value)
		}
		if sets == nil {
			common = choice.required()
		}
		common = slices.DeleteFunc(common, func(name string) bool { return !slices.Contains(choice.required(), name) })
		sets = union(sets, []string{strings.Join(choice.required(), " and ")})
	}

	properties := parse(s.get("properties"))
	for _, name := range names {
		if !properties.has(name) {
			properties.set(name, either(forms[name]...))
		}
	}
	s.set("properties", properties.json())
	s.require(union(s.required(), common))
	if len(sets) > 1 && !slices.Contains(sets, "") {
		s.note("Give " + strings.Join(sets, ", or ") + ".")
	}
	return s, at
}
