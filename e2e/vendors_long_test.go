//go:build long

package e2e

import (
	"strings"
	"testing"
)

// awkwardTools each have a schema that some vendor refuses, with arguments that fit it and some that do not.
var awkwardTools = []struct{ name, schema, good, bad string }{
	{"bare", `"maxProperties": 0`, `{}`, `{"port":"Oslo"}`},
	{"one", `"oneOf": [{"properties": {"id": {"type": "integer"}}, "required": ["id"]}, {"properties": {"port": {"type": "string"}}, "required": ["port"]}]`,
		`{"id":7}`, `{"id":7,"port":"Oslo"}`},
	{"any", `"properties": {"id": {"type": "integer"}, "port": {"type": "string"}}, "anyOf": [{"required": ["id"]}, {"required": ["port"]}]`, `{"port":"Oslo"}`, `{}`},
	{"all", `"allOf": [{"properties": {"id": {"type": "integer"}}, "required": ["id"]}, {"properties": {"port": {"type": "string"}}, "required": ["port"]}]`,
		`{"id":7,"port":"Oslo"}`, `{"id":7}`},
	{"letters", `"properties": {"port": {"type": "string", "pattern": "^\\p{L}+$"}}`, `{"port":"Tromsø"}`, `{"port":"B52"}`},
	{"digit", `"properties": {"berth": {"type": "string", "pattern": "[0-9]"}}`, `{"berth":"B52"}`, `{"berth":"far"}`},
	{"rows", `"properties": {"rows": {"type": "array", "items": {"type": "array"}, "maxItems": 1}}`, `{"rows":‹‹1,"a"››}`, `{"rows":‹‹1›,‹2››}`},
	{"tree", `"properties": {"top": {"$ref": "#/$defs/node", "title": "Top"}},
		"$defs": {"node": {"type": "object", "properties": {"id": {"type": "integer", "minimum": 1}, "next": {"$ref": "#/$defs/node"}}}}`,
		`{"top":{"next":{"id":2}}}`, `{"top":{"next":{"next":{"id":0}}}}`},
	{"open", `"properties": {"cargo": true}, "required": ["cargo"]`, `{"cargo":1}`, `{}`},
}

func TestAwkwardSchemasOnEveryVendor(t *testing.T) {
	t.Parallel()
	schemas := map[string]string{
		// These may be left out, but must not fail a turn.
		"brackets": `{"type": "object", "properties": {"filter[port]": {"type": "string"}}}`,
		"draft4":   `{"type": "object", "properties": {"depth": {"type": "number", "minimum": 0, "exclusiveMinimum": true, "required": true}}}`,
		"tuple":    `{"type": "object", "properties": {"at": {"type": "array", "items": [{"type": "number"}, {"type": "number"}]}}}`,
		"dangling": `{"type": "object", "properties": {"at": {"$ref": "#/$defs/absent"}}}`,
	}
	for _, tool := range awkwardTools {
		schemas[tool.name] = `{"type": "object", ` + tool.schema + `}`
	}
	for _, on := range setups {
		t.Run(on.name, func(t *testing.T) {
			a := newVendorAgent(t, on, obey, schemas)
			for _, tool := range awkwardTools {
				session, call := a.session("Eliza"), "[do:SEA_"+strings.ToUpper(tool.name)+":"
				if got := a.ask(session, "http", call+tool.bad+"]"); !strings.HasPrefix(got, "I read:") || strings.Contains(got, "ran with") {
					t.Errorf("%s with %s: got %q, want the arguments refused", tool.name, tool.bad, got)
				}
				a.wantReply(session, "http", call+tool.good+"]", tool.name+" ran with")
			}
		})
	}
}
