package toolschema

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

var dialects = []Dialect{OpenAI, Claude, Gemini, Local}

// withX is the schema of an object with one property.
func withX(schema string) string { return `{"type":"object","properties":{"x":` + schema + `}}` }

const (
	text      = `{"type":"string"}`
	scalar    = `{"anyOf":[{"type":"string"},{"type":"number"},{"type":"boolean"}]}`
	treeParts = `{"type":"object","properties":{"root":{"$ref":"#/$defs/node"}},` +
		`"$defs":{"node":{"type":"object","properties":{"next":{"$ref":"#/$defs/node"}}}}}`
)

var toolCases = []struct {
	name       string
	dialect    Dialect
	have, want string
}{
	{"no schema", OpenAI, ``, `{"type":"object","properties":{}}`},
	{"no properties", OpenAI, `{"type":"object"}`, `{"type":"object","properties":{}}`},
	{"true", Claude, `true`, `{"type":"object","properties":{}}`},
	{"a list of types at the root", OpenAI, `{"type":["object","null"],"properties":{},"not":{},"enum":[{}]}`, `{"type":"object","properties":{}}`},
	{
		"a choice at the root", OpenAI,
		`{"oneOf":[{"properties":{"kind":{"const":"a"},"z":` + text + `},"required":["kind","z"]},` +
			`{"properties":{"kind":{"const":"b"},"id":` + text + `},"required":["kind","id"]},{"type":"null"}]}`,
		`{"properties":{"kind":{"anyOf":[{"const":"a"},{"const":"b"}]},"z":` + text + `,"id":` + text + `},` +
			`"required":["kind"],"description":"Give kind and z, or kind and id.","type":"object"}`,
	},
	{
		"a sum of references at the root", Claude,
		`{"allOf":[{"$ref":"#/$defs/a"},{"properties":{"b":` + text + `},"required":["b"]}],"$defs":{"a":{"properties":{"a":` + text + `},"required":["a"]}}}`,
		`{"$defs":{"a":{"properties":{"a":` + text + `},"required":["a"]}},"properties":{"a":` + text + `,"b":` + text + `},"required":["a","b"],"type":"object"}`,
	},
	{"a Unicode class", OpenAI, withX(`{"description":"A name.","pattern":"^\\p{L}+$"}`), withX(`{"description":"A name. (pattern: ^\\p{L}+$)"}`)},
	{"lookahead", Claude, withX(`{"pattern":"^(?!a)"}`), withX(`{"description":"(pattern: ^(?!a))"}`)},
	{"a pattern for names", OpenAI, withX(`{"patternProperties":{"\\p{L}":{},"^a":{}}}`), withX(`{"patternProperties":{"^a":{}}}`)},
	{"no items", OpenAI, withX(`{"type":["array","null"]}`), withX(`{"type":["array","null"],"items":{}}`)},
	{"an old tuple", OpenAI, withX(`{"type":"array","items":[` + text + `,` + text + `]}`), withX(`{"type":"array","items":` + text + `}`)},
	{"booleans", Local, `{"type":"object","properties":{"x":true,"y":false}}`, withX(`{}`)},
	{"invalid keywords", OpenAI, withX(`{"type":"any","required":true,"enum":[],"description":null,"exclusiveMinimum":true}`), withX(`{}`)},
	{"a reference to nothing", OpenAI, withX(`{"$ref":"https://example.com/a.json"}`), withX(`{}`)},
	{
		"a reference to a sibling", OpenAI,
		`{"type":"object","properties":{"a/b":` + text + `,"x":{"$ref":"#/properties/a~1b"}}}`, `{"type":"object","properties":{"a/b":` + text + `,"x":` + text + `}}`,
	},
	{"recursion that is understood", OpenAI, treeParts, treeParts},
	{
		"recursion that is not", Local, treeParts,
		`{"type":"object","properties":{"root":{"type":"object","properties":{"next":{"type":"object","properties":{},"additionalProperties":true}}}}}`,
	},
	{"a pattern without anchors", Local, withX(`{"pattern":"a"}`), withX(`{"description":"(pattern: a)"}`)},
	{"a class in a grammar", Local, withX(`{"pattern":"^\\d$"}`), withX(`{"description":"(pattern: ^\\d$)"}`)},
	{"a long repetition", Local, withX(`{"minLength":1,"maxLength":65536}`), withX(`{"minLength":1,"description":"(maxLength: 65536)"}`)},
	{"Gemini, no arguments", Gemini, `{"type":"object","properties":{}}`, ``},
	{
		"Gemini, unknown keywords", Gemini,
		`{"$schema":"x","type":"object","properties":{"x":{"type":"string","examples":["a"],"format":"uri"}},"required":["gone"],"additionalProperties":false}`,
		withX(`{"type":"string","description":"(format: uri)"}`),
	},
	{"Gemini, null", Gemini, withX(`{"type":["null","integer"],"enum":[1,2]}`), withX(`{"type":"integer","nullable":true,"description":"(enum: [1,2])"}`)},
	{"Gemini, two types", Gemini, withX(`{"type":["string","array"],"items":` + text + `}`), withX(`{"anyOf":[` + text + `,{"type":"array","items":` + text + `}]}`)},
	{"Gemini, a choice", Gemini, withX(`{"oneOf":[{"const":"a"},{"type":"null"}]}`), withX(`{"nullable":true,"anyOf":[{"enum":["a"],"type":"string"}]}`)},
	{"Gemini, any items", Gemini, withX(`{"type":"array"}`), withX(`{"type":"array","items":` + scalar + `}`)},
	{"Gemini, any object", Gemini, withX(`{"type":"object"}`), withX(`{"type":"string","description":"(a JSON object, written as a string)"}`)},
}

func TestTool(t *testing.T) {
	for _, test := range toolCases {
		t.Run(test.name, func(t *testing.T) {
			if got := test.dialect.Tool(json.RawMessage(test.have)).Schema; string(got) != test.want {
				t.Errorf("got  %s\nwant %s", got, test.want)
			}
		})
	}
}

const clean = `{
	"type": "object",
	"properties": {
		"zone": {"type": "string", "description": "a \u003cplace\u003e, é", "pattern": "^[a-z]{2}(-[^ ]+)?$"},
		"pattern": {"type": "array", "items": {"type": "number", "maximum": 1.50}},
		"anyOf": {"type": "string", "enum": ["a"], "default": "a"}
	},
	"required": ["zone"]
}`

func TestCleanSchemaIsLeftAlone(t *testing.T) {
	for _, d := range dialects {
		if got := d.Tool(json.RawMessage(clean)).Schema; string(got) != clean {
			t.Errorf("dialect %d made it %s", d, got)
		}
	}
}

func TestRenamedPropertiesAreRestored(t *testing.T) {
	fitted := Claude.Tool(json.RawMessage(`{"type":"object","required":["f[id]"],"properties":{"f[id]":{},"f_id_":{},` +
		`"rows":{"items":{"properties":{"名":{}}}}}}`))
	want := `{"type":"object","required":["f_id__2"],"properties":{"f_id__2":{"description":"(f[id])"},"f_id_":{},` +
		`"rows":{"items":{"properties":{"_":{"description":"(名)"}}}}}}`
	if string(fitted.Schema) != want {
		t.Errorf("got  %s\nwant %s", fitted.Schema, want)
	}
	for arguments, want := range map[string]string{
		`{ "f_id__2":12345678901234567890,"f_id_":"_","rows":[{"_":[]}]}`: `{"f[id]":12345678901234567890,"f_id_":"_","rows":[{"名":[]}]}`,
		`{"f_id__2":`: `{"f_id__2":`,
	} {
		if got := fitted.Restore(arguments); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestAnswer(t *testing.T) {
	const (
		required = `{"type":"object","properties":{"x":{"type":"integer","minimum":1}},"required":["x"]`
		closed   = `,"additionalProperties":false}`
	)
	open := `{"type":"object","properties":{"x":{"type":"object","properties":{},"additionalProperties":` + text + `}},"required":["x"]}`
	tests := []struct {
		dialect    Dialect
		have, want string
		strict     bool
	}{
		{OpenAI, required + `}`, required + closed, true},
		{OpenAI, withX(text), withX(text), false},
		{OpenAI, open, open, false},
		{OpenAI, `{"type":"array"}`, ``, false},
		{Claude, required + `}`, strings.Replace(required, `"minimum":1`, `"description":"(minimum: 1)"`, 1) + closed, true},
		{Claude, withX(text), strings.TrimSuffix(withX(text), "}") + closed, true},
		{Claude, withX(`{}`), withX(`{}`), false},
		{Gemini, required + closed, required + `}`, false},
		{Gemini, open, ``, false},
	}
	for _, test := range tests {
		if got := test.dialect.Answer(json.RawMessage(test.have)); string(got.Schema) != test.want || got.Strict != test.strict {
			t.Errorf("dialect %d: got %s, strict %v\nwant %s, strict %v", test.dialect, got.Schema, got.Strict, test.want, test.strict)
		}
	}
}

func TestReferencesCannotMultiplyWithoutLimit(t *testing.T) {
	for _, form := range []string{`{"type":"object","properties":{"a":R,"b":R}}`, `{"allOf":[R,R]}`, `{"anyOf":[R,R]}`} {
		var defs []string
		for i := range 60 {
			defs = append(defs, fmt.Sprintf(`"%d":%s`, i, strings.ReplaceAll(form, "R", fmt.Sprintf(`{"$ref":"#/$defs/%d"}`, i+1))))
		}
		schema := `{"$ref":"#/$defs/0","$defs":{` + strings.Join(defs, ",") + `}}`
		if size := len(Local.Tool(json.RawMessage(schema)).Schema); size > 4*maxInlined {
			t.Errorf("%s grew to %d bytes", form, size)
		}
	}
}

func FuzzTool(f *testing.F) {
	for _, test := range toolCases {
		f.Add(test.have)
	}
	f.Fuzz(func(t *testing.T, schema string) {
		for _, d := range dialects {
			if answer := d.Answer(json.RawMessage(schema)).Schema; answer != nil && !json.Valid(answer) {
				t.Errorf("dialect %d made the answer %s", d, answer)
			}
			fitted := d.Tool(json.RawMessage(schema))
			fitted.Restore(schema)
			if fitted.Schema == nil && d == Gemini {
				continue
			}
			root := parse(fitted.Schema)
			if !json.Valid(fitted.Schema) || !root.is("object") || !root.has("properties") || root.has("oneOf", "anyOf", "allOf", "enum", "not") {
				t.Errorf("dialect %d made %s", d, fitted.Schema)
			}
		}
	})
}

func BenchmarkTool(b *testing.B) {
	schema := json.RawMessage(clean)
	b.ReportAllocs()
	for b.Loop() {
		Local.Tool(schema)
	}
}
