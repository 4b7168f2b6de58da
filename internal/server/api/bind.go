package api

import (
	"cmp"
	"math"
	"net/http"
	"net/url"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/elizago/elizago"
)

// Parameter is a field of a route's input that comes from the URL.
type Parameter struct {
	Name string
	// In is "path" or "query".
	In    string
	Field reflect.StructField
}

// Input is how a route's input is read.
type Input struct {
	Parameters []Parameter
	// Body is nil for a route that reads no JSON.
	Body *reflect.StructField
}

var inputs sync.Map // reflect.Type → Input

// InputOf reads the tags of a route's input type.
func InputOf(t reflect.Type) Input {
	if known, ok := inputs.Load(t); ok {
		return known.(Input)
	}
	var input Input
	for _, field := range reflect.VisibleFields(t) {
		for _, in := range []string{"path", "query"} {
			if name, ok := field.Tag.Lookup(in); ok {
				input.Parameters = append(input.Parameters, Parameter{name, in, field})
			}
		}
		if field.Name == "Body" {
			input.Body = &field
		}
	}
	inputs.Store(t, input)
	return input
}

// Bind fills the struct that in points to.
//
// A field tagged path:"name" or query:"name" is a string, an [elizago.ID], an int
// that is not negative, a bool, a [time.Time] in Unix milliseconds, or a list of
// strings. The field named Body is read from JSON. Among its own fields, ids are
// checked, and one without omitempty or omitzero is required.
func Bind(w http.ResponseWriter, r *http.Request, in any) error {
	value := reflect.ValueOf(in).Elem()
	input := InputOf(value.Type())
	var query url.Values
	if r.URL.RawQuery != "" {
		query = r.URL.Query()
	}
	for _, parameter := range input.Parameters {
		text := strings.Join(query[parameter.Name], ",")
		if parameter.In == "path" {
			text = r.PathValue(parameter.Name)
		}
		if text != "" {
			if err := parse(parameter.Name, text, value.FieldByIndex(parameter.Field.Index).Addr().Interface()); err != nil {
				return err
			}
		}
	}
	if input.Body == nil {
		return nil
	}
	body := value.FieldByIndex(input.Body.Index)
	if err := readJSON(w, r, body.Addr().Interface()); err != nil {
		return err
	}
	return checkFields(body)
}

func parse(name, text string, into any) (err error) {
	switch into := into.(type) {
	case *string:
		*into = text
	case *[]string:
		*into = strings.Split(text, ",")
	case *elizago.ID:
		*into, err = elizago.ParseID(text)
		if err != nil {
			return Errorf(http.StatusBadRequest, "INVALID_ID", "%s: %v", name, err)
		}
	case *bool:
		*into, err = strconv.ParseBool(text)
		if err != nil {
			return Invalid("%s must be true or false", name)
		}
	case *int:
		*into, err = strconv.Atoi(text)
		if err != nil || *into < 0 {
			return Invalid("%s must be a whole number that is not negative", name)
		}
	case *time.Time:
		*into, err = parseTime(name, text)
	default:
		panic("api: parameter " + name + " has a type that cannot be read from a URL")
	}
	return err
}

// scriptDate is how the official client writes a Date, less the zone's name.
const scriptDate = "Mon Jan 02 2006 15:04:05 GMT-0700"

func parseTime(name, text string) (time.Time, error) {
	if millis, err := strconv.ParseUint(text, 10, 63); err == nil {
		return time.UnixMilli(int64(millis)), nil
	}
	text, _, _ = strings.Cut(text, " (")
	for _, layout := range []string{time.RFC3339, time.DateOnly, scriptDate} {
		if parsed, err := time.Parse(layout, text); err == nil {
			return parsed, nil
		}
	}
	return time.Time{}, Invalid("%s must be a time in Unix milliseconds or in ISO 8601", name)
}

// bodyField is a field of a body that is required, or holds ids.
type bodyField struct {
	name     string
	index    []int
	required bool
}

var bodies sync.Map // reflect.Type → []bodyField

func fieldsOf(t reflect.Type) []bodyField {
	if known, ok := bodies.Load(t); ok {
		return known.([]bodyField)
	}
	var fields []bodyField
	for _, field := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name != "" && name != "-" {
			fields = append(fields, bodyField{name, field.Index, options == ""})
		}
	}
	bodies.Store(t, fields)
	return fields
}

func checkFields(body reflect.Value) error {
	if body.Kind() != reflect.Struct {
		return nil
	}
	for _, field := range fieldsOf(body.Type()) {
		value := body.FieldByIndex(field.index)
		if value.IsZero() {
			if field.required {
				return Invalid("%s is required", field.name)
			}
			continue
		}
		var err error
		switch ids := value.Addr().Interface().(type) {
		case *elizago.ID:
			*ids, err = elizago.ParseID(string(*ids))
		case *[]elizago.ID:
			for i := 0; i < len(*ids) && err == nil; i++ {
				(*ids)[i], err = elizago.ParseID(string((*ids)[i]))
			}
		}
		if err != nil {
			return Invalid("%s: %v", field.name, err)
		}
	}
	return nil
}

// Page is the part of a route's input that chooses a page.
type Page struct {
	Limit  int `query:"limit"`
	Offset int `query:"offset"`
	// Number counts from 1, and is used where Offset is not.
	Number int `query:"page"`
}

// Bounds returns a limit of at most most, and an offset that it can be added to.
func (p Page) Bounds(standard, most int) (limit, offset int) {
	limit = min(cmp.Or(p.Limit, standard), most)
	const far = math.MaxInt32 / 2
	return limit, min(cmp.Or(p.Offset, min(max(p.Number-1, 0), far/limit)*limit), far)
}

// Extent is the part of a reply that places its page in the whole.
type Extent struct {
	Total   int  `json:"total"`
	HasMore bool `json:"hasMore"`
}

// Cut returns one page of items.
func Cut[T any](items []T, limit, offset int) ([]T, Extent) {
	total := len(items)
	return items[min(offset, total):min(offset+limit, total)], Extent{total, offset+limit < total}
}

// Period is the part of a route's input that bounds times, both inclusively. One that is not given is zero.
type Period struct {
	From time.Time `query:"from"`
	To   time.Time `query:"to"`
}
