package openapi

import (
	"cmp"
	"encoding"
	"encoding/json"
	"path"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/server/api"
)

const schemaPrefix = "#/components/schemas/"

func (d *document) schemaOf(t reflect.Type) (*jsonschema.Schema, error) {
	inferred, err := jsonschema.ForType(t, nil)
	if err != nil {
		return &jsonschema.Schema{}, err
	}
	return d.refine(t, inferred), nil
}

// refine corrects an inferred schema where a type writes itself, and moves named
// structs into the components. Objects stay open, so that a reply may gain keys,
// and only a pointer is ever null.
func (d *document) refine(t reflect.Type, s *jsonschema.Schema) *jsonschema.Schema {
	if t.Kind() == reflect.Pointer {
		return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{d.refine(t.Elem(), s), {Type: "null"}}}
	}
	if len(s.Types) > 0 {
		s.Type, s.Types = s.Types[len(s.Types)-1], nil
	}
	switch {
	case t == reflect.TypeFor[elizago.ID]():
		return &jsonschema.Schema{Type: "string", Format: "uuid"}
	case t == reflect.TypeFor[api.Time](), t == reflect.TypeFor[time.Time]():
		return &jsonschema.Schema{Type: "string", Format: "date-time"}
	case t == reflect.TypeFor[elizago.Knowledge]():
		return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{{Type: "string"}, d.refineFields(t, s)}}
	case t == reflect.TypeFor[[]byte]():
		return &jsonschema.Schema{Type: "string", ContentEncoding: "base64"}
	case writesItsFields(t):
	case implements[json.Marshaler](t), implements[json.Unmarshaler](t):
		return &jsonschema.Schema{}
	case implements[encoding.TextMarshaler](t):
		return &jsonschema.Schema{Type: "string"}
	}
	switch t.Kind() {
	case reflect.Slice, reflect.Array:
		s.Items = d.refine(t.Elem(), s.Items)
	case reflect.Map:
		s.AdditionalProperties = d.refine(t.Elem(), s.AdditionalProperties)
	case reflect.Struct:
		return d.name(t, d.refineFields(t, s))
	}
	return s
}

// writesItsFields knows the types whose MarshalJSON only adds further keys, and those that embed them.
func writesItsFields(t reflect.Type) bool {
	embedded := func(field reflect.StructField) bool { return field.Anonymous && writesItsFields(field.Type) }
	return t == reflect.TypeFor[elizago.Content]() || t == reflect.TypeFor[elizago.Character]() ||
		t.Kind() == reflect.Struct && slices.ContainsFunc(reflect.VisibleFields(t), embedded)
}

func implements[Interface any](t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[Interface]())
}

func (d *document) refineFields(t reflect.Type, s *jsonschema.Schema) *jsonschema.Schema {
	s.AdditionalProperties, s.Description, s.Required = nil, "", nil
	fields := reflect.VisibleFields(t)
	// Of two fields with one key, the shallower is written.
	slices.SortStableFunc(fields, func(a, b reflect.StructField) int { return len(a.Index) - len(b.Index) })
	seen := map[string]bool{}
	for _, field := range fields {
		key, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		key = cmp.Or(key, field.Name)
		if field.Anonymous || seen[key] || s.Properties[key] == nil {
			continue
		}
		seen[key] = true
		optional, held := strings.Contains(options, "omit"), field.Type
		if optional && held.Kind() == reflect.Pointer {
			held = held.Elem()
		}
		inferred, _ := jsonschema.ForType(held, nil) // It has been inferred once already, as a part of t.
		s.Properties[key] = d.refine(held, inferred)
		s.Properties[key].Description = field.Tag.Get("jsonschema")
		// The fields of an embedded pointer are missing when it is nil.
		if embedder := t.Field(field.Index[0]); !optional && (!embedder.Anonymous || embedder.Type.Kind() != reflect.Pointer) {
			s.Required = append(s.Required, key)
		}
	}
	return s
}

// name returns a reference, unless the type has no name of its own.
func (d *document) name(t reflect.Type, s *jsonschema.Schema) *jsonschema.Schema {
	name := joinWords(t.Name())
	if prefix := joinWords(path.Base(t.PkgPath())); prefix != "Elizago" && prefix != "Api" {
		name = prefix + name
	}
	if owner, taken := d.types[name]; t.Name() == "" || strings.Contains(t.Name(), "[") || taken && owner != t {
		return s
	}
	d.types[name], d.Components.Schemas[name] = t, s
	return &jsonschema.Schema{Ref: schemaPrefix + name}
}

func (d *document) resolve(s *jsonschema.Schema) *jsonschema.Schema {
	return cmp.Or(d.Components.Schemas[strings.TrimPrefix(s.Ref, schemaPrefix)], s)
}
