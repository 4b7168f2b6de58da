package toolschema

import (
	"encoding/json"
	"slices"
)

// maxOptional is the number of optional properties that Claude can enforce.
// OpenAI's strict mode allows none.
const maxOptional = 10

var (
	strictKeywords = []string{"type", "title", "description", "enum", "const", "anyOf", "items", "properties", "required", "additionalProperties"}
	// Claude's structured output refuses these, and OpenAI's enforces them.
	boundKeywords = []string{"pattern", "minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "minLength", "maxLength", "minItems", "maxItems"}
)

// closed returns a fitted schema in which no object allows other properties than
// it lists, unless that would rule out something that the answer needs.
func (d Dialect) closed(schema json.RawMessage) (json.RawMessage, bool) {
	c := closer{dialect: d, ok: d != Gemini}
	schema = c.close(schema)
	return schema, c.ok && (c.optional == 0 || d == Claude && c.optional <= maxOptional)
}

type closer struct {
	dialect  Dialect
	optional int
	ok       bool
}

func (c *closer) close(data json.RawMessage) json.RawMessage {
	s := parse(data)
	if s.has("oneOf") {
		s.set("anyOf", s.take("oneOf"))
	}
	if !s.has("type", "anyOf") || s.has("prefixItems", "patternProperties") {
		c.ok = false
	}
	if c.dialect == Claude {
		s.demote(boundKeywords...)
	}
	s.demote("format")
	s = slices.DeleteFunc(s, func(m member) bool {
		return !slices.Contains(strictKeywords, m.name) && !slices.Contains(boundKeywords, m.name)
	})
	if s.has("items") {
		s.set("items", c.close(s.get("items")))
	}
	if choices := s.get("anyOf"); list(choices) != nil {
		s.set("anyOf", mapList(choices, c.close))
	}
	if s.is("object") {
		c.closeObject(&s)
	}
	return s.json()
}

func (c *closer) closeObject(s *object) {
	properties, required := parse(s.get("properties")), s.required()
	others := string(s.get("additionalProperties"))
	if others != "false" && (others != "" || len(properties) == 0) ||
		slices.ContainsFunc(required, func(name string) bool { return !properties.has(name) }) {
		c.ok = false
	}
	for i, p := range properties {
		properties[i].value = c.close(p.value)
		if !slices.Contains(required, p.name) {
			c.optional++
		}
	}
	s.set("properties", properties.json())
	s.set("additionalProperties", json.RawMessage("false"))
}
