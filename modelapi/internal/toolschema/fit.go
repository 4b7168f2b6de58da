package toolschema

import (
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const (
	// maxDepth is how far schemas are nested. What lies deeper may be anything.
	maxDepth = 24
	// maxInlined bounds the bytes that references add, as each can double a schema.
	maxInlined = 64 << 10
	// maxRepetition is the longest length or count that goes into a grammar. llama.cpp fails at 2000.
	maxRepetition = 1000
)

var (
	typeNames = []string{"object", "array", "string", "number", "integer", "boolean", "null"}
	// The keywords whose value is a schema, a list of them, or a map of them.
	schemaKeywords = []string{"items", "additionalProperties", "propertyNames", "contains", "not", "if", "then", "else"}
	listKeywords   = []string{"anyOf", "oneOf", "allOf", "prefixItems"}
	mapKeywords    = []string{"properties", "patternProperties", "dependentSchemas", "$defs", "definitions"}
)

// fitter rewrites one schema.
type fitter struct {
	dialect Dialect
	source  json.RawMessage
	// inline says that no reference may stay.
	inline  bool
	inlined int
	// originals is nil if properties must keep their names.
	originals map[string]string
	// stringified says that some object is to be written as a string.
	stringified bool
}

// place is where in a schema the fitter is.
type place struct {
	depth int
	// within holds the references that led here.
	within []string
}

func newFitter(d Dialect, source json.RawMessage) *fitter {
	return &fitter{dialect: d, source: source, inline: d == Gemini || d == Local}
}

func (f *fitter) fitRoot() object {
	root, at := f.flatten(parse(f.source), place{within: []string{"#"}})
	root.remove("enum", "const", "not", "if", "then", "else", "nullable")
	root.set("type", encode("object"))
	if len(f.source) == 0 {
		root.set("properties", object{}.json())
	}
	return f.fit(root, at)
}

func (f *fitter) fit(s object, at place) object {
	if at.depth > maxDepth {
		s = outline(s)
	}
	if f.inline || !f.keeps(as[string](s.get("$ref"))) {
		s, at = f.dereference(s, at)
	}
	if f.inline {
		s, at = f.mergeAll(s, at)
		s.remove("$defs", "definitions")
	}
	s = repair(s)
	if s.has("pattern") && !f.dialect.takesPattern(as[string](s.get("pattern"))) {
		s.demote("pattern")
	}
	switch f.dialect {
	case Gemini:
		s = f.toOpenAPI(s, at)
	case Local:
		s = toGrammar(s)
	}
	if s.is("object") && !s.has("properties") && f.dialect != Gemini {
		s.set("properties", object{}.json())
	}
	if s.is("array") && !s.has("items") {
		s.set("items", object{}.json())
	}
	f.fitChildren(s, place{at.depth + 1, at.within})
	return f.renameProperties(s)
}

func (f *fitter) fitChildren(s object, at place) {
	fit := func(child json.RawMessage) json.RawMessage { return f.fit(parse(child), at).json() }
	for i, m := range s {
		switch {
		case m.name == "additionalProperties" && m.value[0] != '{': // Here every vendor takes a boolean.
		case slices.Contains(schemaKeywords, m.name):
			s[i].value = fit(m.value)
		case slices.Contains(listKeywords, m.name):
			s[i].value = mapList(m.value, fit)
		case slices.Contains(mapKeywords, m.name):
			var children object
			for _, child := range parse(m.value) {
				if m.name != "patternProperties" || f.dialect.takesPattern(child.name) {
					children = append(children, member{child.name, fit(child.value)})
				}
			}
			s[i].value = children.json()
		}
	}
}

// repair rewrites the spellings that are invalid, or belong to an older draft.
func repair(s object) object {
	s = slices.DeleteFunc(s, func(m member) bool {
		switch m.name {
		case "const", "default":
			return false
		case "enum", "anyOf", "oneOf", "allOf", "prefixItems":
			return len(list(m.value)) == 0
		case "required":
			return as[[]string](m.value) == nil
		case "exclusiveMinimum", "exclusiveMaximum":
			return as[json.Number](m.value) == ""
		}
		return string(m.value) == "null"
	})
	if types := s.types(); len(types) == 0 || slices.ContainsFunc(types, func(t string) bool { return !slices.Contains(typeNames, t) }) {
		s.remove("type")
	}
	if tuple := list(s.get("items")); len(tuple) > 0 {
		s.set("items", either(tuple...))
		s.remove("additionalItems")
	} else if tuple := list(s.get("prefixItems")); len(tuple) > 0 && len(parse(s.get("items"))) == 0 {
		s.set("items", either(tuple...))
	}
	if s.has("properties") { // The schema false forbids a property.
		s.set("properties", slices.DeleteFunc(parse(s.get("properties")), func(m member) bool { return string(m.value) == "false" }).json())
	}
	return s
}

func toGrammar(s object) object {
	for _, keyword := range []string{"minLength", "maxLength", "minItems", "maxItems"} {
		if as[float64](s.get(keyword)) > maxRepetition {
			s.demote(keyword)
		}
	}
	if s.is("object") && !s.has("properties", "additionalProperties") {
		// Once it lists properties, even none, llama.cpp allows no others unless told to.
		s.set("properties", object{}.json())
		s.set("additionalProperties", json.RawMessage("true"))
	}
	return s
}

// outline keeps of a schema only what leads no deeper.
func outline(s object) object {
	s = slices.DeleteFunc(s, func(m member) bool { return m.name != "type" && m.name != "description" })
	if len(s.types()) > 1 {
		s.remove("type")
	}
	return s
}

// keeps reports whether a reference is of the plain kind that vendors resolve.
func (f *fitter) keeps(ref string) bool {
	steps := strings.Split(ref, "/")
	return ref == "#" || len(steps) == 3 && (steps[1] == "$defs" || steps[1] == "definitions") && f.target(ref) != nil
}

// dereference puts what a schema refers to in the place of the reference.
func (f *fitter) dereference(s object, at place) (object, place) {
	for s.has("$ref") {
		ref := as[string](s.take("$ref"))
		data := f.target(ref)
		target := parse(data)
		f.inlined += len(data)
		if f.inlined > maxInlined || slices.Contains(at.within, ref) {
			target = outline(target)
		}
		at.within = append(slices.Clip(at.within), ref)
		s = merge(s, target)
	}
	return s, at
}

// target follows a JSON Pointer within the schema. It returns nil for any other reference.
func (f *fitter) target(ref string) json.RawMessage {
	ref, err := url.PathUnescape(ref)
	steps := strings.Split(ref, "/")
	if err != nil || steps[0] != "#" {
		return nil
	}
	data := f.source
	for _, step := range steps[1:] {
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(list(data)) {
			data = list(data)[i]
		} else {
			data = parse(data).get(strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~"))
		}
	}
	return data
}
