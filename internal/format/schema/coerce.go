package schema

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/elizago/elizago/internal/format/jsonx"
)

// coercer brings one document as near to a schema as it can. It changes objects and arrays in place.
type coercer struct {
	*Checker
	// mismatch says why no option of a union fitted, which the validator does not.
	mismatch error
}

func (c *coercer) value(value any, s *jsonschema.Schema) any {
	if s == nil {
		return value
	}
	value = toType(value, ownTypes(s))
	switch v := value.(type) {
	case object:
		c.object(v, s)
	case []any:
		for i := range v {
			if i < len(s.PrefixItems) {
				v[i] = c.value(v[i], s.PrefixItems[i])
			} else {
				v[i] = c.value(v[i], s.Items)
			}
		}
	case string:
		value = enumMember(v, s.Enum)
	}
	for _, part := range c.parts(s) {
		value = c.value(value, part)
	}
	value = c.union(c.union(value, s.AnyOf), s.OneOf)
	if s.If == nil {
		return value
	} else if c.validate(value, s.If) == nil {
		return c.value(value, s.Then)
	}
	return c.value(value, s.Else)
}

func (c *coercer) object(members object, s *jsonschema.Schema) {
	for name, value := range members {
		if s.Properties[name] == nil && len(s.PatternProperties) == 0 {
			members[name] = c.value(value, s.AdditionalProperties)
		}
	}
	for name, property := range s.Properties {
		value, given := members[name]
		types := c.types(property)
		// Models fill the optional fields that they have no use for with null or nothing.
		blank := value == nil && !slices.Contains(types, "null") || value == "" && len(types) > 0 && !slices.Contains(types, "string")
		if given && !blank {
			members[name] = c.value(value, property)
		} else if standard, ok := c.defaultOf(property); ok {
			members[name] = standard
		} else if len(types) > 0 {
			delete(members, name)
		}
	}
}

// defaultOf passes over a default that breaks its own schema, and so would fail every call without that argument.
func (c *coercer) defaultOf(s *jsonschema.Schema) (any, bool) {
	if s.Default == nil {
		return nil, false
	}
	value := toType(jsonx.Decode(s.Default), c.types(s))
	return value, c.validate(value, s) == nil
}

// union fits a value to one of the options. It prefers the one that names the
// most of an object's properties, and then one that takes the value as it is.
func (c *coercer) union(value any, options []*jsonschema.Schema) any {
	type candidate struct {
		value          any
		named, changed int
	}
	var (
		fitting []candidate
		reasons []string
	)
	anyName := c.names(options...)
	for i, option := range options {
		next := candidate{value: value}
		if members, ok := value.(object); ok {
			members, own := jsonx.Clone(members), c.names(option)
			// A model that is shown all options as one leaves the others' properties blank.
			maps.DeleteFunc(members, func(name string, v any) bool { return isBlank(v) && anyName[name] && !own[name] })
			for name, v := range members {
				if own[name] && !isBlank(v) {
					next.named++
				}
			}
			next.value = members
		} else if list, ok := value.([]any); ok {
			next.value = jsonx.Clone(object{"": list})[""]
		}
		if c.validate(value, option) != nil {
			next.changed = 1
		}
		next.value = (&coercer{Checker: c.Checker}).value(next.value, option)
		if err := c.validate(next.value, option); err != nil {
			reasons = append(reasons, fmt.Sprintf("(%d) %v", i+1, err))
		} else {
			fitting = append(fitting, next)
		}
	}
	if len(fitting) > 0 {
		return slices.MinFunc(fitting, func(a, b candidate) int { return cmp.Or(b.named-a.named, a.changed-b.changed) }).value
	}
	if len(options) > 0 && c.mismatch == nil {
		c.mismatch = errors.New("it fits none of the options: " + strings.Join(reasons, "; "))
	}
	return value
}

func isBlank(value any) bool { return value == nil || value == "" }

// enumMember corrects the case of text, unless it is a member as it stands.
func enumMember(text string, enum []any) string {
	match := text
	for _, member := range enum {
		if name, _ := member.(string); name == text {
			return text
		} else if strings.EqualFold(name, text) {
			match = name
		}
	}
	return match
}

// parts returns the schemas that a value must fit besides s.
func (c *coercer) parts(s *jsonschema.Schema) []*jsonschema.Schema {
	if name, ok := strings.CutPrefix(s.Ref, defsPrefix); ok {
		return append(slices.Clone(s.AllOf), c.root.Defs[name])
	}
	return s.AllOf
}

// flatten returns the schemas with their parts and their options.
func (c *coercer) flatten(schemas ...*jsonschema.Schema) (all []*jsonschema.Schema) {
	for _, s := range schemas {
		all = append(append(all, s), c.flatten(slices.Concat(c.parts(s), s.AnyOf, s.OneOf)...)...)
	}
	return all
}

func (c *coercer) types(s *jsonschema.Schema) (types []string) {
	for _, s := range c.flatten(s) {
		types = append(types, ownTypes(s)...)
	}
	return types
}

func ownTypes(s *jsonschema.Schema) []string {
	if s.Type != "" {
		return []string{s.Type}
	}
	return s.Types
}

// names returns the properties that the schemas declare or require.
func (c *coercer) names(schemas ...*jsonschema.Schema) map[string]bool {
	names := map[string]bool{}
	for _, s := range c.flatten(schemas...) {
		for _, name := range slices.AppendSeq(slices.Clone(s.Required), maps.Keys(s.Properties)) {
			names[name] = true
		}
	}
	return names
}

func typeOf(value any) string {
	switch value.(type) {
	case string:
		return "string"
	case json.Number:
		return "number"
	case bool:
		return "boolean"
	case []any:
		return "array"
	case map[string]any:
		return "object"
	}
	return "null"
}

// toType converts a value to the first of the types that can hold it, unless it has one of them.
func toType(value any, types []string) any {
	if slices.Contains(types, typeOf(value)) {
		return value
	}
	if typeOf(value) == "number" && slices.Contains(types, "integer") {
		types = append([]string{"integer"}, types...)
	}
	for _, want := range types {
		if converted, ok := convert(value, want); ok {
			return converted
		}
	}
	return value
}

// convert changes a value's type only where that loses nothing. XML and command
// lines have only text, so most conversions start from a string.
func convert(value any, want string) (any, bool) {
	parsed := value
	text, isText := value.(string)
	if isText {
		parsed = jsonx.Decode([]byte(text))
	}
	switch want {
	case "string":
		switch v := value.(type) {
		case json.Number:
			return v.String(), true
		case bool:
			return strconv.FormatBool(v), true
		}
	case "integer":
		if number, ok := parsed.(json.Number); ok {
			whole, fraction, _ := strings.Cut(number.String(), ".")
			return json.Number(whole), strings.Trim(fraction, "0") == ""
		}
	case "boolean":
		flag, ok := map[string]bool{"true": true, "yes": true, "false": false, "no": false}[strings.ToLower(strings.TrimSpace(text))]
		return flag, ok
	case "array":
		return toArray(value, parsed), value != nil
	case "number", "object":
		return parsed, typeOf(parsed) == want
	}
	return nil, false
}

func toArray(value, parsed any) []any {
	if items, ok := parsed.([]any); ok {
		return items
	}
	switch v := value.(type) {
	case string:
		items := []any{}
		for item := range strings.SplitSeq(v, ",") {
			if item := strings.TrimSpace(item); item != "" {
				items = append(items, item)
			}
		}
		return items
	case map[string]any:
		// In XML a list is an element around one or more <item>.
		if items, ok := v["item"].([]any); ok && len(v) == 1 {
			return items
		} else if item, ok := v["item"]; ok && len(v) == 1 {
			return []any{item}
		}
	}
	return []any{value}
}
