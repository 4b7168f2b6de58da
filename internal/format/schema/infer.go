// Package schema derives JSON Schemas from Go types, and fits what a model
// wrote to a schema.
package schema

import (
	"encoding/json"
	"fmt"
	"reflect"

	"github.com/google/jsonschema-go/jsonschema"
)

// For returns the schema of T, which must encode as a JSON object.
func For[T any]() (json.RawMessage, error) {
	inferred, err := jsonschema.For[T](nil)
	if err != nil {
		return nil, err
	}
	if inferred.Type != "object" {
		return nil, fmt.Errorf("%s is not a struct or a map", reflect.TypeFor[T]())
	}
	open(inferred)
	return json.Marshal(inferred)
}

// open lets structs take undeclared properties: a model's stray argument is no
// reason to fail a call.
func open(s *jsonschema.Schema) {
	if s == nil {
		return
	}
	if s.AdditionalProperties != nil && s.AdditionalProperties.Not != nil {
		s.AdditionalProperties = nil
	}
	open(s.AdditionalProperties)
	open(s.Items)
	for _, property := range s.Properties {
		open(property)
	}
}
