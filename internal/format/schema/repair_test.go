package schema

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

// awkward has, for each schema, arguments and what they become. After a ! comes a part of the error.
var awkward = map[string]map[string]string{
	// What cannot be checked does not keep the rest from it.
	`{"properties":{"a":{"type":"string","pattern":"^(?!x)","maxLength":2},"b":{"pattern":"^\\p{L}+$"},"pattern":{"type":"integer"}}}`: {
		`{"a":12,"b":"é","pattern":"1"}`: `{"a":"12","b":"é","pattern":1}`, `{"a":"abc"}`: "!maxLength", `{"b":"1"}`: "!pattern",
	},
	`{"properties":{"a":{"$ref":"#/$defs/absent"},"b":{"$ref":"other.json#/b"},"c":{"type":"any"},"d":"string","e":null,"n":{"type":"INTEGER","minimum":"1"}},"required":["n"]}`: {
		`{"a":1,"b":1,"c":1,"d":1,"e":1,"n":"0"}`: `{"a":1,"b":1,"c":1,"d":1,"e":1,"n":0}`, `{}`: "!required",
	},
	`{"patternProperties":{"^(?!_)":{"type":"string"}},"additionalProperties":false}`:       {`{"a":"b"}`: `{"a":"b"}`},
	`{"properties":{"a":{"not":{"pattern":"^(?=x)"}}}}`:                                     {`{"a":"b"}`: `{"a":"b"}`},
	`{"properties":{"a":{"oneOf":[{"pattern":"^(?=x)"},{"pattern":"^(?!x)"}]}}}`:            {`{"a":"b"}`: `{"a":"b"}`},
	`{"properties":{"price":{"multipleOf":0.01},"pair":{"multipleOf":2}}}`:                  {`{"price":19.99}`: `{"price":19.99}`, `{"pair":3}`: "!multipleOf"},
	`{"$id":"tool#x","$schema":"https://json-schema.org/draft/2019-09/schema","title":[1]}`: {`{}`: `{}`},
	`[]`:                                    {`{"a":1}`: `{"a":1}`},
	`{"properties":{"a":{"enum":[1e999]}}}`: {`{}`: `{}`},

	`{"properties":{"a":{"minimum":1,"default":0},"b":{"type":"integer","default":"5"}}}`: {`{}`: `{"b":5}`},

	// Earlier drafts, and OpenAPI.
	`{"required":true,"properties":{"a":{"type":"integer","required":true},"b":{"required":false}}}`: {`{"a":"1"}`: `{"a":1}`, `{"b":1}`: `!"a"`},
	`{"$schema":"http://json-schema.org/draft-04/schema#","properties":{"a":{"type":"number","minimum":0,"exclusiveMinimum":true,"maximum":1,"exclusiveMaximum":false}}}`: {
		`{"a":"1"}`: `{"a":1}`, `{"a":0}`: "!exclusiveMinimum",
	},
	`{"properties":{"a":{"type":"array","items":[{"type":"integer"},{"type":"boolean"}],"additionalItems":false}},"dependencies":{"b":["a"]}}`: {
		`{"a":"1, yes"}`: `{"a":[1,true]}`, `{"a":[1,true,3]}`: "!items", `{"b":1}`: "!dependentRequired",
	},
	`{"$schema":"http://json-schema.org/draft-07/schema#","properties":{"a":{"type":"integer"},"b":{"$ref":"#/properties/a","maximum":1}}}`: {`{"b":"2"}`: `{"b":2}`},
	`{"properties":{"a":{"$ref":"#/components/a~1b"}},"components":{"a/b":{"type":"integer","nullable":true}}}`:                             {`{"a":null}`: `{"a":null}`, `{"a":"x"}`: "!integer"},
	`{"properties":{"a":{"type":"string","default":null},"b":{"type":["string","integer"]}}}`:                                               {`{"b":3}`: `{"b":3}`},

	// References that lead back.
	`{"$ref":"#","required":["a"]}`: {`{"a":1}`: `{"a":1}`, `{}`: "!required"},
	`{"properties":{"a":{"$ref":"#/$defs/x"}},"$defs":{"x":{"anyOf":[{"$ref":"#/$defs/y"}]},"y":{"allOf":[{"$ref":"#/$defs/x"}]}}}`: {`{"a":1}`: `{"a":1}`},
	`{"properties":{"n":{"type":"integer"},"next":{"$ref":"#"}}}`:                                                                   {`{"next":{"next":{"n":"1"}}}`: `{"next":{"next":{"n":1}}}`, `{"next":{"n":"x"}}`: "!integer"},

	// Unions.
	`{"type":"object","properties":{"dry":{"type":"boolean"}},"oneOf":[
		{"properties":{"id":{"type":"integer"}},"required":["id"]},
		{"properties":{"name":{"type":"string"},"limit":{"type":"integer","default":5}},"required":["name"]}]}`: {
		`{"id":"7","dry":"no"}`:             `{"dry":false,"id":7}`,
		`{"name":7}`:                        `{"limit":5,"name":"7"}`,
		`{"id":"7","name":"","limit":null}`: `{"id":7}`,
		`{"id":7,"name":"x"}`:               "!more than one of the options",
		`{"id":"x"}`:                        `!(1) id: type: x has type "string", want "integer"; (2) required: missing properties: ["name"]`,
	},
	`{"anyOf":[{"$ref":"#/$defs/a"},{"$ref":"#/$defs/b"}],"$defs":{
		"a":{"properties":{"kind":{"const":"text"},"v":{"type":"string"},"wrap":{"default":true}},"additionalProperties":false},
		"b":{"properties":{"kind":{"enum":["count"]},"v":{"type":"integer"}},"additionalProperties":false}}}`: {
		`{"kind":"Count","v":"3"}`: `{"kind":"count","v":3}`, `{"kind":"text","v":3}`: `{"kind":"text","v":"3","wrap":true}`, `{"kind":"other"}`: "!none of the options",
	},
	`{"properties":{"a":{"type":"string"},"b":{"type":"string"}},"oneOf":[{"required":["a"]},{"required":["b"]}]}`: {`{"a":"","b":1}`: `{"b":"1"}`},
	`{"allOf":[{"properties":{"a":{"type":"integer"}}},{"properties":{"b":{"type":"boolean"}},"required":["b"]}]}`: {
		`{"a":"1","b":"true"}`: `{"a":1,"b":true}`, `{"a":1}`: "!required",
	},
	`{"properties":{"a":{"anyOf":[{"type":"integer"},{"type":"string"}]},"b":{"anyOf":[{"enum":["all"]},{"type":"integer"}]}}}`: {
		`{"a":"007","b":"2"}`: `{"a":"007","b":2}`, `{"a":7,"b":"ALL"}`: `{"a":7,"b":"all"}`, `{"b":"some"}`: "!b: it fits none",
	},
	`{"if":{"required":["n"]},"then":{"properties":{"n":{"type":"integer"}}},"properties":{"m":{"additionalProperties":{"type":"integer"}}}}`: {
		`{"n":"1","m":{"k":"2"}}`: `{"m":{"k":2},"n":1}`,
	},
}

func TestAwkwardSchemas(t *testing.T) {
	for source, calls := range awkward {
		checker, err := Compile(json.RawMessage(source))
		if err != nil {
			t.Fatalf("%s: %v", source, err)
		}
		for args, want := range calls {
			got, err := checker.Fit(json.RawMessage(args))
			if reason, refused := strings.CutPrefix(want, "!"); refused && !strings.Contains(fmt.Sprint(err), reason) || !refused && string(got) != want {
				t.Errorf("%s\n%s gave %s, %v; want %s", source, args, got, err, want)
			}
		}
	}
}

func TestReferencesThatMultiplyAreCutShort(t *testing.T) {
	defs := `"d64":{}`
	for i := range 64 {
		defs += fmt.Sprintf(`,"d%d":{"allOf":[{"$ref":"#/$defs/d%d"},{"$ref":"#/$defs/d%[2]d"}]}`, i, i+1)
	}
	checker, err := Compile(json.RawMessage(`{"$ref":"#/$defs/d0","required":["a"],"$defs":{` + defs + `}}`))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := checker.Fit(nil); !strings.Contains(fmt.Sprint(err), "required") {
		t.Errorf("got %v", err)
	}
}

func FuzzAnyJSONCompiles(f *testing.F) {
	for source, calls := range awkward {
		for args := range calls {
			f.Add(source, args)
		}
	}
	f.Fuzz(func(t *testing.T, source, args string) {
		checker, err := Compile(json.RawMessage(source))
		if err != nil && json.Valid([]byte(source)) {
			t.Fatal(err)
		}
		if checker == nil {
			return
		}
		if _, err := checker.root.Resolve(nil); err != nil {
			t.Fatal(err)
		}
		_, _ = checker.Fit(json.RawMessage(args)) // It must only return.
	})
}
