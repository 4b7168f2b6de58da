package rules

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/migrate/syntax"
)

// fieldTypes has the type of each field of an answer: "string", "number", "boolean", mixed, or "" if only null was seen.
type fieldTypes map[string]string

const mixed = "mixed"

func (types fieldTypes) observe(key, seen string) {
	if known := types[key]; known != "" && seen != "" && known != seen {
		types[key] = mixed
	} else {
		types[key] = cmp.Or(known, seen)
	}
}

// settle makes sure that a question's code gets from XML the types that it got from JSON.
func (types fieldTypes) settle(q question, template string) error {
	if q.schema != nil {
		if !isFlatSchema(q.file.Project, q.schema, 0) {
			return errors.New("its schema is not known to be flat")
		}
		return nil
	}
	for key, checked := range checkedTypes(q.file) {
		if _, inExample := types[key]; checked != mixed && (inExample || slices.Contains(word.FindAllString(template, -1), key)) {
			types[key] = checked
		}
	}
	for _, key := range slices.Sorted(maps.Keys(types)) {
		if types[key] == "" || types[key] == mixed {
			return fmt.Errorf("the type of %s is not known", key)
		}
	}
	return nil
}

// checkedTypes collects a file's tests of the form typeof x.key === "number".
func checkedTypes(f *code.File) fieldTypes {
	types := fieldTypes{}
	for _, test := range f.All("binary_expression") {
		left := test.Field("left").Bare()
		_, key := left.Field("argument").Member()
		if name, _ := test.Field("right").Literal(); left.Token("typeof") != nil && key != "" {
			switch name {
			case "string", "number", "boolean":
				types.observe(key, name)
			case "object":
				types.observe(key, mixed)
			}
		}
	}
	return types
}

// isFlatSchema reports whether a zod schema is one object of scalars.
func isFlatSchema(p *code.Project, schema *syntax.Node, depth int) bool {
	schema = p.Resolve(schema)
	objects := 0
	for call := range schema.Within("call_expression") {
		switch _, method := call.Method(); method {
		case "object":
			objects++
		case "array", "record", "tuple", "map", "set", "any", "unknown", "lazy", "custom", "merge", "extend":
			return false
		}
	}
	for name := range schema.Within("identifier", "shorthand_property_identifier") {
		if part := p.Resolve(name); part.Is("call_expression") && (depth > 4 || !isFlatSchema(p, part, depth+1)) {
			return false
		}
	}
	return depth == 0 && objects == 1 || depth > 0 && objects == 0
}

// literal writes the types that need coercion. A schema does that by itself.
func (types fieldTypes) literal(f *code.File, hasSchema bool) string {
	var entries []string
	for _, key := range slices.Sorted(maps.Keys(types)) {
		if hasSchema || types[key] == "string" {
			continue
		}
		name := key
		if strings.Contains(key, "-") {
			name = f.Quote(key)
		}
		entries = append(entries, name+": "+f.Quote(types[key]))
	}
	if len(entries) == 0 {
		return "{}"
	}
	return "{ " + strings.Join(entries, ", ") + " }"
}
