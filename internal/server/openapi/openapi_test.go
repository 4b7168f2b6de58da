package openapi_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/getkin/kin-openapi/openapi3"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/server/api"
	"github.com/elizago/elizago/internal/server/openapi"
)

type Detail struct {
	Depth int `json:"depth"`
}

type sample struct {
	*Detail
	ID        elizago.ID        `json:"id"`
	At        api.Time          `json:"at"`
	Ended     *api.Time         `json:"ended"`
	Character elizago.Character `json:"character"`
	Reply     *elizago.Content  `json:"reply"`
	Raw       json.RawMessage   `json:"raw"`
	Bytes     []byte            `json:"bytes"`
	Names     []string          `json:"names"`
}

func route[In any](pattern string) api.Route {
	return api.Data(pattern, "Try", func(context.Context, In) (sample, error) { return sample{}, nil })
}

func load(t *testing.T, routes ...api.Route) *openapi3.T {
	data, err := openapi.Generate("test", []api.Group{{Name: "samples", Errors: api.ErrorText, Routes: routes}})
	if err != nil {
		t.Fatal(err)
	}
	document, err := openapi3.NewLoader().LoadFromData(data)
	if err == nil {
		err = document.Validate(t.Context())
	}
	if err != nil {
		t.Fatal(err)
	}
	return document
}

func TestSchemasFitWhatTypesWrite(t *testing.T) {
	operation := load(t, route[api.None]("GET /sample")).Paths.Value("/sample").Get
	fits := func(status, text string) error {
		var value any
		if err := json.Unmarshal([]byte(text), &value); err != nil {
			t.Fatal(err)
		}
		return operation.Responses.Value(status).Value.Content.Get("application/json").Schema.Value.VisitJSON(value, openapi3.EnableJSONSchema2020())
	}
	data, _ := json.Marshal(api.Envelope[sample]{Success: true, Data: sample{
		ID: elizago.NewID(), At: api.Time(time.Now()), Raw: json.RawMessage("7"), Bytes: []byte("a"), Names: []string{},
		Reply:     &elizago.Content{Text: "Hi.", Extra: api.Object{"mood": "fine"}},
		Character: elizago.Character{Name: "Ada", Knowledge: []elizago.Knowledge{{Text: "A fact."}, {Path: "facts.md"}}, Extra: api.Object{"age": 3}},
	}})
	if err := fits("200", string(data)); err != nil {
		t.Error(err)
	}
	for right, wrong := range map[string]string{`"Hi."`: "1", `"A fact."`: "1", `"name":"Ada",`: "", `"names":[]`: `"names":null`, `"ended":null`: `"ended":{}`} {
		if fits("200", strings.Replace(string(data), right, wrong, 1)) == nil {
			t.Errorf("%s fits in place of %s", wrong, right)
		}
	}
	for status, body := range map[string]any{"default": api.ErrorText.Body(api.ErrInternal), "401": api.ErrorText.Body(api.Unauthorized("no token"))} {
		if data, _ := json.Marshal(body); fits(status, string(data)) != nil || fits(status, "{}") == nil {
			t.Errorf("the schema for %s does not describe %s", status, data)
		}
	}
}

func TestParameters(t *testing.T) {
	type input struct {
		Room   elizago.ID `path:"room"`
		Before time.Time  `query:"before"`
		Body   Detail
	}
	document := load(t, route[api.None]("GET /rooms/{id}/{file...}"), route[input]("POST /rooms/{room}/{name}"))
	operation := document.Paths.Value("/rooms/{id}/{file}").Post
	if id, before := operation.Parameters.GetByInAndName("path", "id"), operation.Parameters.GetByInAndName("query", "before"); id.Schema.Value.Format != "uuid" || !before.Schema.Value.Type.Is("integer") {
		t.Errorf("got %+v and %+v", id.Schema.Value, before.Schema.Value)
	}
	if !operation.RequestBody.Value.Required {
		t.Error("a body with a required field is optional")
	}
}
