package vendortest

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A flaw says what is wrong with one schema, or nothing. Root is the whole that it is part of.
type flaw func(schema, root gjson.Result) string

// atRoot looks for a flaw in each tool's schema.
func atRoot(flaw flaw) check {
	return func(r *Request) *Refusal {
		for _, tool := range r.Tools {
			if what := flaw(tool.Schema, tool.Schema); tool.Schema.Exists() && what != "" {
				return refuse(tool.path, "Invalid schema for function '%s': %s.", tool.Name, what)
			}
		}
		return nil
	}
}

// anywhere looks for a flaw in each tool's schema, and in every schema within it.
func anywhere(flaw flaw) check { return atRoot(deep(flaw)) }

func deep(flaw flaw) flaw {
	return func(schema, root gjson.Result) string {
		if what := flaw(schema, root); what != "" {
			return what
		}
		for _, inner := range subschemas(schema) {
			if what := deep(flaw)(inner, root); what != "" {
				return what
			}
		}
		return ""
	}
}

// subschemas leaves out what is only data, such as a default or an example.
func subschemas(schema gjson.Result) (inner []gjson.Result) {
	for keyword, value := range schema.ForEach {
		switch keyword.Str {
		case "properties", "patternProperties", "$defs", "definitions", "dependentSchemas":
			inner = append(inner, value.Get("@values").Array()...)
		case "items", "prefixItems", "additionalProperties", "propertyNames", "contains", "anyOf", "oneOf", "allOf", "not", "if", "then", "else":
			inner = append(inner, value.Array()...)
		}
	}
	return inner
}

func isType(schema gjson.Result, name string) bool {
	return slices.ContainsFunc(schema.Get("type").Array(), func(t gjson.Result) bool { return t.Str == name })
}

func notAnObject(schema, _ gjson.Result) string {
	if schema.Get("type").Str != "object" {
		return `schema must be a JSON Schema of 'type: "object"'`
	}
	return ""
}

func missingProperties(schema, _ gjson.Result) string {
	if !schema.Get("properties").IsObject() {
		return "In context=(), object schema missing properties"
	}
	return ""
}

func missingItems(schema, _ gjson.Result) string {
	if isType(schema, "array") && !schema.Get("items").Exists() {
		return "array schema missing items"
	}
	return ""
}

func keywords(names ...string) flaw {
	return func(schema, _ gjson.Result) string {
		if slices.ContainsFunc(names, func(name string) bool { return schema.Get(name).Exists() }) {
			return "schema must have type 'object' and not have '" + strings.Join(names, "'/'") + "' at the top level"
		}
		return ""
	}
}

// notPython finds what JavaScript's patterns have and Python's lack: \p{…}, \u{…} and (?<name>…).
var notPython = regexp.MustCompile(`(^|[^\\])(\\\\)*(\\[pPu]\{|\(\?<[^=!])`)

func foreignPattern(schema, _ gjson.Result) string {
	for _, pattern := range append(schema.Get("patternProperties.@keys").Array(), schema.Get("pattern")) {
		if notPython.MatchString(pattern.Str) {
			return "'" + pattern.Str + "' is not a 'regex'"
		}
	}
	return ""
}

// invalid finds the usual departures from JSON Schema 2020-12.
func invalid(schema, root gjson.Result) string {
	types := strings.Fields("null boolean object array number integer string")
	pointer, local := strings.CutPrefix(schema.Get("$ref").Str, "#/")
	switch required := schema.Get("required"); {
	case !schema.IsObject() && !schema.IsBool():
		return schema.Raw + " is not of type 'object', 'boolean'"
	case required.Exists() && !required.IsArray():
		return required.Raw + " is not of type 'array'"
	case schema.Get("exclusiveMinimum").IsBool(), schema.Get("exclusiveMaximum").IsBool():
		return "an exclusive limit is not of type 'number'"
	case schema.Get("items").IsArray():
		return "items is not of type 'object', 'boolean'"
	case slices.ContainsFunc(schema.Get("type").Array(), func(t gjson.Result) bool { return !slices.Contains(types, t.Str) }):
		return schema.Get("type").Raw + " is not a type"
	case local && !resolves(root, pointer):
		return "the reference #/" + pointer + " leads nowhere"
	}
	return ""
}

func resolves(root gjson.Result, pointer string) bool {
	for key := range strings.SplitSeq(pointer, "/") {
		root = root.Get(gjson.Escape(strings.NewReplacer("~1", "/", "~0", "~").Replace(key)))
	}
	return root.Exists()
}

// loose finds an object that strict mode does not take.
func loose(schema, _ gjson.Result) string {
	if !isType(schema, "object") {
		return ""
	}
	if schema.Get("additionalProperties").Type != gjson.False {
		return "'additionalProperties' is required to be supplied and to be false"
	}
	for name := range schema.Get("properties").ForEach {
		if !slices.ContainsFunc(schema.Get("required").Array(), func(required gjson.Result) bool { return required.Str == name.Str }) {
			return "'required' is required to be supplied and to be an array including every key in properties. Missing '" + name.Str + "'"
		}
	}
	return ""
}

// strictSchemas checks the tools and the answer's format that ask for strict mode.
func strictSchemas(r *Request) *Refusal {
	schemas := slices.Clone(r.Tools)
	for _, path := range []string{"response_format.json_schema", "text.format"} {
		format := r.Body.Get(path)
		schemas = append(schemas, Tool{Name: format.Get("name").Str, Schema: format.Get("schema"), strict: format.Get("strict").Bool(), path: path})
	}
	for _, s := range schemas {
		if what := deep(loose)(s.Schema, s.Schema); s.strict && what != "" {
			return refuse(s.path, "Invalid schema for '%s': %s.", s.Name, what)
		}
	}
	return nil
}
