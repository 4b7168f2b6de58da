// Package openapi describes the declared routes in OpenAPI 3.1.
package openapi

import (
	"cmp"
	"encoding"
	"encoding/json"
	"errors"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/server/api"
)

type document struct {
	OpenAPI string `json:"openapi"`
	Info    struct {
		Title       string `json:"title"`
		Description string `json:"description"`
		Version     string `json:"version"`
	} `json:"info"`
	Security   []requirement                    `json:"security"`
	Paths      map[string]map[string]*operation `json:"paths"`
	Components struct {
		Schemas         map[string]*jsonschema.Schema `json:"schemas"`
		SecuritySchemes map[string]securityScheme     `json:"securitySchemes"`
	} `json:"components"`

	// spellings has each path under its form without names, which OpenAPI wants unique.
	spellings map[string]string
	types     map[string]reflect.Type
	// faults has the errors of the types that JSON Schema cannot describe.
	faults []error
}

type requirement map[string][]string

type securityScheme struct {
	Type   string `json:"type"`
	In     string `json:"in,omitempty"`
	Name   string `json:"name,omitempty"`
	Scheme string `json:"scheme,omitempty"`
}

const description = "ElizaOS's API, and OpenAI's. The token is needed if the server has ELIZA_SERVER_AUTH_TOKEN. " +
	"A person's token opens the routes that name the scheme person. " +
	"Socket.IO is served at /socket.io/, and takes the token in its handshake."

// Generate returns the document as JSON.
func Generate(version string, groups []api.Group) ([]byte, error) {
	d := &document{
		OpenAPI: "3.1.0", Security: []requirement{{"apiKey": {}}, {"bearer": {}}},
		Paths: map[string]map[string]*operation{}, spellings: map[string]string{}, types: map[string]reflect.Type{},
	}
	d.Info.Title, d.Info.Description, d.Info.Version = "Elizago", description, version
	d.Components.Schemas = map[string]*jsonschema.Schema{}
	d.Components.SecuritySchemes = map[string]securityScheme{
		"apiKey": {Type: "apiKey", In: "header", Name: "X-API-KEY"},
		"bearer": {Type: "http", Scheme: "bearer"},
		"person": {Type: "http", Scheme: "bearer"},
	}
	for _, group := range groups {
		for _, route := range group.Routes {
			for _, pattern := range append([]string{route.Pattern}, route.Aliases...) {
				d.add(pattern, d.describe(group, route, pattern))
			}
		}
	}
	d.addPluginRoutes()
	if err := errors.Join(d.faults...); err != nil {
		return nil, err
	}
	return jsonx.Marshal(d)
}

var (
	wildcard = regexp.MustCompile(`\{(\w+)(?:\.\.\.)?\}`)
	word     = regexp.MustCompile(`[A-Za-z0-9]+`)
)

// add files an operation, whose first parameters are those of its path, in order.
func (d *document) add(pattern string, op *operation) {
	method, path, _ := strings.Cut(strings.TrimSuffix(pattern, "{$}"), " ")
	form := wildcard.ReplaceAllString(path, "{}")
	if d.spellings[form] == "" {
		d.spellings[form] = wildcard.ReplaceAllString(path, "{$1}")
		d.Paths[d.spellings[form]] = map[string]*operation{}
	}
	path, method = d.spellings[form], strings.ToLower(method)
	for i, name := range wildcards(path) {
		op.Parameters[i].Name = name
	}
	op.ID = method + joinWords(wildcard.ReplaceAllString(path, "by-$1"))
	d.Paths[path][method] = op
}

func wildcards(pattern string) (names []string) {
	for _, match := range wildcard.FindAllStringSubmatch(pattern, -1) {
		names = append(names, match[1])
	}
	return names
}

// joinWords makes ApiServerPing of /api/server/ping.
func joinWords(text string) string {
	var joined strings.Builder
	for _, word := range word.FindAllString(text, -1) {
		joined.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return joined.String()
}

const schemaPrefix = "#/components/schemas/"

// schemaOf infers a schema, corrects it where a type writes itself, and moves named
// structs into the components. Objects stay open, so that a reply may gain keys,
// and only a pointer is ever null.
func (d *document) schemaOf(t reflect.Type) *jsonschema.Schema {
	if t.Kind() == reflect.Pointer {
		return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{d.schemaOf(t.Elem()), {Type: "null"}}}
	}
	s, err := jsonschema.ForType(t, nil)
	if err != nil {
		d.faults = append(d.faults, err)
		return &jsonschema.Schema{}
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
		s.Items = d.schemaOf(t.Elem())
	case reflect.Map:
		s.AdditionalProperties = d.schemaOf(t.Elem())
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
		s.Properties[key] = d.schemaOf(held)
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
