// Package jsonx handles open JSON objects: a struct for the keys that we know,
// and a map that keeps the rest.
package jsonx

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"strings"
	"sync"

	jsonv2 "github.com/go-json-experiment/json"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// Marshal is [json.Marshal] without HTML escapes, which only make prompts and
// stored text harder to read.
func Marshal(value any) ([]byte, error) {
	var buf bytes.Buffer
	encoder := json.NewEncoder(&buf)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(buf.Bytes(), []byte("\n")), err
}

// lenient is how encoding/json reads, except that it does not scan the text twice.
var lenient = jsonv2.JoinOptions(jsonv1.DefaultOptionsV1(), jsonv1.ReportErrorsWithLegacySemantics(false))

// Unmarshal is [json.Unmarshal] at several times the speed, for what every turn reads.
// After an error, value may be partly filled.
func Unmarshal(data []byte, value any) error { return jsonv2.Unmarshal(data, value, lenient) }

// Decode returns the value of a document, with each number as a [json.Number] that
// keeps every digit. It returns nil for invalid JSON.
func Decode(doc []byte) (value any) {
	if json.Valid(doc) {
		decoder := json.NewDecoder(bytes.NewReader(doc))
		decoder.UseNumber()
		_ = decoder.Decode(&value) // It is valid.
	}
	return value
}

// Same reports whether two values have the same JSON.
func Same[T any](a, b T) bool {
	first, errA := Marshal(a)
	second, errB := Marshal(b)
	return errA == nil && errB == nil && bytes.Equal(first, second)
}

// Convert turns a value into another type by way of its JSON.
func Convert[To any](from any) (to To, err error) {
	doc, err := Marshal(from)
	if err == nil {
		err = Unmarshal(doc, &to)
	}
	return to, err
}

// MarshalOpen encodes the struct known and the entries of extra as one object.
// A field wins over an entry of the same name.
func MarshalOpen[T any](known T, extra map[string]any) ([]byte, error) {
	object, err := Marshal(known)
	if err != nil || len(extra) == 0 {
		return object, err
	}
	extra = maps.Clone(extra)
	for key := range fieldsOf[T]() {
		delete(extra, key)
	}
	rest, err := Marshal(extra)
	switch {
	case err != nil || len(extra) == 0:
		return object, err
	case len(object) == len("{}"):
		return rest, nil
	}
	object[len(object)-1] = ','
	return append(object, rest[1:]...), nil
}

// UnmarshalOpen decodes an object into the struct known, and returns the
// entries that have no field there. Unlike encoding/json it matches keys
// exactly, so that an unknown "Text" does not overwrite "text".
func UnmarshalOpen[T any](data []byte, known *T) (extra map[string]any, err error) {
	var entries map[string]json.RawMessage
	if err := Unmarshal(data, &entries); err != nil {
		return nil, err
	}
	fields, target := fieldsOf[T](), reflect.ValueOf(known).Elem()
	for key, raw := range entries {
		if index, ok := fields[key]; ok {
			err = Unmarshal(raw, target.Field(index).Addr().Interface())
		} else {
			if extra == nil {
				extra = map[string]any{}
			}
			var value any
			err = Unmarshal(raw, &value)
			extra[key] = value
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", key, err)
		}
	}
	return extra, nil
}

// Encodable returns the entries that have a JSON form, encoded.
func Encodable(object map[string]any) map[string]any {
	if len(object) == 0 {
		return nil
	}
	kept := map[string]any{}
	for key, value := range object {
		if encoded, err := Marshal(value); err == nil {
			kept[key] = json.RawMessage(encoded)
		}
	}
	return kept
}

var knownFields sync.Map // reflect.Type → map[string]int

// fieldsOf maps the JSON keys of a struct to the indexes of its fields.
func fieldsOf[T any]() map[string]int {
	t := reflect.TypeFor[T]()
	if fields, ok := knownFields.Load(t); ok {
		return fields.(map[string]int)
	}
	fields := map[string]int{}
	for field := range t.Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "-" {
			fields[name] = field.Index[0]
		}
	}
	knownFields.Store(t, fields)
	return fields
}
