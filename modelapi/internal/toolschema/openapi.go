package toolschema

import (
	"encoding/json"
	"slices"
)

// openAPIKeywords are those of Gemini's Schema type that it takes with any value.
var openAPIKeywords = []string{
	"type", "nullable", "title", "description", "default", "enum", "format", "pattern", "anyOf", "items", "properties", "required",
	"minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties",
}

// anyScalar stands in for a schema without a type, which Gemini refuses.
var anyScalar = json.RawMessage(`[{"type":"string"},{"type":"number"},{"type":"boolean"}]`)

// toOpenAPI keeps one level of a schema within Gemini's subset.
func (f *fitter) toOpenAPI(s object, at place) object {
	if s.has("oneOf") {
		s.set("anyOf", s.take("oneOf"))
	}
	if s.has("const") {
		s.set("enum", encode([]json.RawMessage{s.take("const")}))
	}
	s = withOneType(s)
	if values := as[[]*string](s.get("enum")); values == nil || slices.Contains(values, nil) || !s.is("string") {
		s.demote("enum")
	}
	if as[string](s.get("format")) != "date-time" {
		s.demote("format")
	}
	s.demote("exclusiveMinimum", "exclusiveMaximum", "multipleOf")
	s = slices.DeleteFunc(s, func(m member) bool { return !slices.Contains(openAPIKeywords, m.name) })

	properties := parse(s.get("properties"))
	s.require(slices.DeleteFunc(s.required(), func(name string) bool { return !properties.has(name) }))
	if !s.is("array") {
		s.remove("items")
	}
	if !s.is("object") || len(properties) == 0 {
		s.remove("properties", "required")
	}
	if s.is("object") && len(properties) == 0 && at.depth > 0 {
		// An object must list its properties. The agent reads this back as an object.
		s, f.stringified = outline(s), true
		s.set("type", encode("string"))
		s.note("(a JSON object, written as a string)")
	}
	return s
}

// withOneType gives a schema either a single type or a choice, with null as a flag.
func withOneType(s object) object {
	if choices := list(s.get("anyOf")); len(choices) > 0 {
		if s.has("properties") { // The choice only refines them.
			s.remove("anyOf")
		} else {
			return withoutNullChoice(s, choices)
		}
	}
	types := s.types()
	if i := slices.Index(types, "null"); i >= 0 {
		types = slices.Delete(types, i, i+1)
		s.set("nullable", json.RawMessage("true"))
	}
	switch {
	case len(types) == 1:
		s.set("type", encode(types[0]))
	case len(types) > 1:
		var choices []json.RawMessage
		for _, name := range types {
			choice := slices.Clone(s)
			choice.remove("description", "nullable")
			choice.set("type", encode(name))
			choices = append(choices, choice.json())
		}
		s = slices.DeleteFunc(s, func(m member) bool { return m.name != "description" && m.name != "nullable" })
		s.set("anyOf", encode(choices))
	case s.has("properties"):
		s.set("type", encode("object"))
	case s.has("items"):
		s.set("type", encode("array"))
	case s.has("nullable"), as[[]string](s.get("enum")) != nil:
		s.set("type", encode("string"))
	default:
		s.remove("type")
		s.set("anyOf", anyScalar)
	}
	return s
}

func withoutNullChoice(s object, choices []json.RawMessage) object {
	var kept []json.RawMessage
	for _, data := range choices {
		if choice := parse(data); slices.Equal(choice.types(), []string{"null"}) {
			s.set("nullable", json.RawMessage("true"))
		} else if s.has("type") {
			kept = append(kept, merge(choice, object{{"type", s.get("type")}}).json())
		} else {
			kept = append(kept, data)
		}
	}
	s.remove("type", "anyOf")
	if len(kept) == 0 {
		return withOneType(s)
	}
	s.set("anyOf", encode(kept))
	return s
}
