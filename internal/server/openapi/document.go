// Package openapi describes the declared routes in OpenAPI 3.1.
package openapi

import (
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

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
}

type requirement map[string][]string

type securityScheme struct {
	Type   string `json:"type"`
	In     string `json:"in,omitempty"`
	Name   string `json:"name,omitempty"`
	Scheme string `json:"scheme,omitempty"`
}

const description = "ElizaOS's API, and OpenAI's. The token is needed if the server has ELIZA_SERVER_AUTH_TOKEN. " +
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
	}
	for _, group := range groups {
		for _, route := range group.Routes {
			for _, pattern := range append([]string{route.Pattern}, route.Aliases...) {
				op, err := d.describe(group, route, pattern)
				if err != nil {
					return nil, fmt.Errorf("describing %s: %w", pattern, err)
				}
				d.add(pattern, op)
			}
		}
	}
	if err := d.addPluginRoutes(); err != nil {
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
