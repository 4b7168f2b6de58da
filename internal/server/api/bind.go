package api

import (
	"cmp"
	"math"
	"net/http"
	"reflect"
	"strconv"
	"strings"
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

// Metadata is an [Object] that is held to the limit of [CheckMetadata] as its body is read.
type Metadata Object

// inputOf reads the tags of a route's input type. Body has no Type if there is none.
func inputOf(t reflect.Type) (parameters []Parameter, body reflect.StructField) {
	for _, field := range reflect.VisibleFields(t) {
		for _, in := range []string{"path", "query"} {
			if name, ok := field.Tag.Lookup(in); ok {
				parameters = append(parameters, Parameter{name, in, field})
			}
		}
	}
	body, _ = t.FieldByName("Body")
	return parameters, body
}

// readURL fills the fields of a route's input that come from the URL.
func readURL(r *http.Request, parameters []Parameter, in reflect.Value) error {
	query := r.URL.Query()
	for _, parameter := range parameters {
		text := strings.Join(query[parameter.Name], ",")
		if parameter.In == "path" {
			text = r.PathValue(parameter.Name)
		}
		if text != "" {
			if err := parse(parameter.Name, text, in.FieldByIndex(parameter.Field.Index).Addr().Interface()); err != nil {
				return err
			}
		}
	}
	return nil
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

func checkFields(body reflect.Value) error {
	if body.Kind() != reflect.Struct {
		return nil
	}
	for _, field := range reflect.VisibleFields(body.Type()) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" || name == "-" {
			continue
		}
		value := body.FieldByIndex(field.Index)
		if value.IsZero() {
			if options == "" {
				return Invalid("%s is required", name)
			}
			continue
		}
		var err error
		switch given := value.Addr().Interface().(type) {
		case *elizago.ID:
			*given, err = elizago.ParseID(string(*given))
		case *[]elizago.ID:
			for i := 0; i < len(*given) && err == nil; i++ {
				(*given)[i], err = elizago.ParseID(string((*given)[i]))
			}
		case *Metadata:
			if err := CheckMetadata(*given); err != nil {
				return err
			}
		}
		if err != nil {
			return Invalid("%s: %v", name, err)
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

// Cut returns one page of items, within the limits that [Page.Bounds] takes.
func Cut[T any](items []T, page Page, standard, most int) ([]T, Extent) {
	limit, offset := page.Bounds(standard, most)
	total := len(items)
	return items[min(offset, total):min(offset+limit, total)], Extent{total, offset+limit < total}
}

// Period is the part of a route's input that bounds times, both inclusively. One that is not given is zero.
type Period struct {
	From time.Time `query:"from"`
	To   time.Time `query:"to"`
}
