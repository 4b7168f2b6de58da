package toolschema

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// object is a JSON object that keeps its order, in which a model will write the properties.
type object []member

type member struct {
	name  string
	value json.RawMessage
}

// parse reads an object. Anything else is an empty one, as the schema true is.
func parse(data json.RawMessage) object {
	decoder := jsontext.NewDecoder(bytes.NewReader(data), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	if open, err := decoder.ReadToken(); err != nil || open.Kind() != '{' {
		return nil
	}
	var o object
	for decoder.PeekKind() == '"' {
		token, err := decoder.ReadToken()
		if err != nil {
			return nil
		}
		name := token.String()
		value, err := decoder.ReadValue()
		if err != nil {
			return nil
		}
		o.set(name, json.RawMessage(value.Clone()))
	}
	return o
}

func (o object) json() json.RawMessage {
	data := []byte{'{'}
	for i, m := range o {
		if i > 0 {
			data = append(data, ',')
		}
		data = append(append(append(data, encode(m.name)...), ':'), m.value...)
	}
	return append(data, '}')
}

func (o object) get(name string) json.RawMessage {
	if i := o.index(name); i >= 0 {
		return o[i].value
	}
	return nil
}

func (o object) index(name string) int {
	return slices.IndexFunc(o, func(m member) bool { return m.name == name })
}

func (o object) has(names ...string) bool {
	return slices.ContainsFunc(o, func(m member) bool { return slices.Contains(names, m.name) })
}

func (o *object) set(name string, value json.RawMessage) {
	if i := o.index(name); i >= 0 {
		(*o)[i].value = value
	} else {
		*o = append(*o, member{name, value})
	}
}

func (o *object) remove(names ...string) {
	*o = slices.DeleteFunc(*o, func(m member) bool { return slices.Contains(names, m.name) })
}

// take removes a member and returns its value.
func (o *object) take(name string) json.RawMessage {
	value := o.get(name)
	o.remove(name)
	return value
}

// as decodes a value. One of another type is the zero T.
func as[T any](data json.RawMessage) T {
	var value, zero T
	if json.Unmarshal(data, &value) != nil {
		return zero
	}
	return value
}

func list(data json.RawMessage) []json.RawMessage { return as[[]json.RawMessage](data) }

// mapList changes each item of a list.
func mapList(data json.RawMessage, change func(json.RawMessage) json.RawMessage) json.RawMessage {
	items := list(data)
	for i := range items {
		items[i] = change(items[i])
	}
	return encode(items)
}

func encode[T string | []string | []json.RawMessage](value T) json.RawMessage {
	data, _ := jsonv2.Marshal(value, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) // These always have a JSON form.
	return data
}

// same reports whether two texts differ in no more than spaces and escapes.
func same(a, b json.RawMessage) bool {
	x, y := jsontext.Value(a).Clone(), jsontext.Value(b).Clone()
	return x.Format() == nil && y.Format() == nil && bytes.Equal(x, y)
}

func (o object) types() []string {
	if name := as[string](o.get("type")); name != "" {
		return []string{name}
	}
	return as[[]string](o.get("type"))
}

func (o object) is(typeName string) bool { return slices.Contains(o.types(), typeName) }

func (o object) required() []string { return as[[]string](o.get("required")) }

func (o *object) require(names []string) {
	if len(names) == 0 {
		o.remove("required")
	} else {
		o.set("required", encode(names))
	}
}

// note adds to a schema's description.
func (o *object) note(text string) {
	if description := as[string](o.get("description")); description != "" {
		text = description + " " + text
	}
	o.set("description", encode(text))
}

// demote moves keywords into the description, where the model still reads them.
func (o *object) demote(keywords ...string) {
	for _, keyword := range keywords {
		if value := o.take(keyword); value != nil {
			o.note("(" + keyword + ": " + cmp.Or(as[string](value), string(value)) + ")")
		}
	}
}
