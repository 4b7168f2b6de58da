package schema

import (
	"maps"
	"slices"
	"strings"
)

// modernise returns a copy of one schema, in which the forms of earlier drafts and
// of OpenAPI have become those of draft 2020-12. The schemas inside it stay as they are.
func (r *repairer) modernise(given object) object {
	s := maps.Clone(given)
	if r.oldDraft && s["$ref"] != nil {
		maps.DeleteFunc(s, func(keyword string, _ any) bool { return keyword != "$ref" && keyword != "default" })
	}
	listTypes(s)
	gatherRequired(s)
	for exclusive, bound := range map[string]string{"exclusiveMinimum": "minimum", "exclusiveMaximum": "maximum"} {
		switch s[exclusive] {
		case true:
			s[exclusive] = s[bound]
		case false:
			delete(s, exclusive)
		}
	}
	if tuple, ok := s["items"].([]any); ok {
		s["prefixItems"], s["items"] = tuple, true
		if rest, ok := s["additionalItems"]; ok {
			s["items"] = rest
		}
	}
	if dependencies, ok := s["dependencies"].(object); ok {
		names, schemas := object{}, object{}
		for name, dependency := range dependencies {
			if isNames(dependency) {
				names[name] = dependency
			} else {
				schemas[name] = dependency
			}
		}
		s["dependentRequired"], s["dependentSchemas"] = names, schemas
	}
	return s
}

// listTypes makes the type a list. Google writes its names in capitals, and OpenAPI has nullable.
func listTypes(s object) {
	if name, ok := s["type"].(string); ok {
		s["type"] = []any{strings.ToLower(name)}
	}
	if types, ok := s["type"].([]any); ok && s["nullable"] == true {
		s["type"] = append(slices.Clone(types), "null")
	}
}

// gatherRequired lists the properties that say, as in draft 3, that they are required.
func gatherRequired(s object) {
	if _, isFlag := s["required"].(bool); isFlag {
		delete(s, "required")
	}
	properties, _ := s["properties"].(object)
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		if property, _ := properties[name].(object); property["required"] == true {
			required, _ := s["required"].([]any)
			s["required"] = append(slices.Clone(required), name)
		}
	}
}
