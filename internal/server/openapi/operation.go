package openapi

import (
	"cmp"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/server/api"
)

const jsonType = "application/json"

type operation struct {
	ID          string          `json:"operationId"`
	Tags        []string        `json:"tags"`
	Summary     string          `json:"summary"`
	Description string          `json:"description,omitempty"`
	Security    []requirement   `json:"security,omitzero"`
	Parameters  []parameter     `json:"parameters,omitempty"`
	RequestBody *body           `json:"requestBody,omitempty"`
	Responses   map[string]body `json:"responses"`
}

type parameter struct {
	Name     string             `json:"name"`
	In       string             `json:"in"`
	Required bool               `json:"required,omitempty"`
	Schema   *jsonschema.Schema `json:"schema"`
}

// body is that of a request, or of a response.
type body struct {
	Description string  `json:"description,omitempty"`
	Required    bool    `json:"required,omitempty"`
	Content     content `json:"content,omitempty"`
}

type content map[string]mediaType

type mediaType struct {
	Schema *jsonschema.Schema `json:"schema,omitempty"`
}

func (d *document) describe(group api.Group, route api.Route, pattern string) *operation {
	op := &operation{Tags: []string{group.Name}, Summary: route.Summary, Parameters: d.parameters(pattern, route)}
	if pattern != route.Pattern {
		op.Description = "The same as " + route.Pattern + "."
	}
	if route.Body != nil {
		schema := d.schemaOf(route.Body)
		op.RequestBody = &body{Required: len(d.resolve(schema).Required) > 0, Content: content{jsonType: {schema}}}
	}
	if route.Upload {
		file := &jsonschema.Schema{Type: "string", ContentMediaType: "application/octet-stream"}
		op.RequestBody = cmp.Or(op.RequestBody, &body{Required: true, Content: content{}})
		op.RequestBody.Content["multipart/form-data"] = mediaType{object(map[string]*jsonschema.Schema{"file": file}, "file")}
	}

	success := body{Description: http.StatusText(route.Status), Content: content{}}
	if route.Out != nil {
		schema := d.schemaOf(route.Out)
		if route.Enveloped {
			schema = object(map[string]*jsonschema.Schema{"success": {Type: "boolean"}, "data": schema}, "success", "data")
		}
		success.Content[jsonType] = mediaType{schema}
	}
	op.Responses = map[string]body{strconv.Itoa(route.Status): success}
	for _, sent := range route.Sends {
		if op.Responses["200"].Content == nil { // Files and streams come with 200.
			op.Responses["200"] = body{Description: "OK", Content: content{}}
		}
		op.Responses["200"].Content[sent] = mediaType{}
		if !strings.HasPrefix(sent, "text/") {
			op.Responses["2XX"] = body{Description: "A part of the bytes, or none", Content: content{sent: {}}}
		}
	}

	errorOf := func(shape api.ErrorShape) *jsonschema.Schema {
		return d.schemaOf(reflect.TypeOf(shape.Body(api.ErrInternal)))
	}
	failure := errorOf(group.Errors)
	if group.Errors != api.ErrorObject { // What is refused before any route sees it has that shape.
		failure = &jsonschema.Schema{AnyOf: []*jsonschema.Schema{failure, errorOf(api.ErrorObject)}}
	}
	op.Responses["default"] = body{Description: "The request failed", Content: content{jsonType: {failure}}}
	if route.People {
		op.Security = append([]requirement{{"person": {}}}, d.Security...)
	}
	if route.Public {
		op.Security = []requirement{}
	} else {
		op.Responses["401"] = body{Description: "The token is missing or wrong", Content: content{jsonType: {d.schemaOf(reflect.TypeOf(group.Errors.Body(api.Unauthorized("no token"))))}}}
	}
	return op
}

func object(properties map[string]*jsonschema.Schema, required ...string) *jsonschema.Schema {
	return &jsonschema.Schema{Type: "object", Properties: properties, Required: required}
}

// parameters lists those of the path first, and in order.
func (d *document) parameters(pattern string, route api.Route) (all []parameter) {
	names := wildcards(pattern)
	for _, name := range names {
		all = append(all, parameter{name, "path", true, &jsonschema.Schema{Type: "string"}})
	}
	for _, declared := range route.Parameters {
		if declared.In == "query" {
			all = append(all, parameter{declared.Name, "query", false, d.parameterSchema(declared.Field)})
		} else if i := slices.Index(names, declared.Name); i >= 0 {
			all[i].Schema = d.parameterSchema(declared.Field)
		}
	}
	return all
}

// parameterSchema covers what an [api.Route] reads from a URL.
func (d *document) parameterSchema(field reflect.StructField) *jsonschema.Schema {
	schema := d.schemaOf(field.Type)
	switch field.Type {
	case reflect.TypeFor[int]():
		schema.Minimum = new(0.0)
	case reflect.TypeFor[time.Time]():
		schema = &jsonschema.Schema{Type: "integer", Minimum: new(0.0), Title: "Unix milliseconds"}
	}
	schema.Description = field.Tag.Get("jsonschema")
	return schema
}

type pluginInput struct {
	AgentID elizago.ID `query:"agentId" jsonschema:"The agent to ask. Without one, the first that has the route answers."`
}

// addPluginRoutes describes the forms only, since plugins come and go with their agents.
func (d *document) addPluginRoutes() {
	for _, prefix := range []string{"/api/agents/{agentId}/plugins", "/api", ""} {
		for _, method := range []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete} {
			route := api.Raw[api.None, pluginInput](method+" "+prefix+"/{plugin}/{path...}", "Call a plugin's route", nil).Sending("*/*")
			op := d.describe(api.Group{Name: "plugins"}, route, route.Pattern)
			op.Description = "The path may hold slashes. A route that its plugin marks as public needs no token."
			op.Security = append([]requirement{{}}, d.Security...)
			op.Responses["default"] = body{Description: "The request failed", Content: content{"*/*": {}}}
			if method != http.MethodGet && method != http.MethodDelete {
				op.RequestBody = &body{Content: content{"*/*": {}}}
			}
			d.add(route.Pattern, op)
		}
	}
}
