package handlebars

import (
	"bytes"
	"encoding"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"unicode/utf16"
)

// A number is held as JavaScript prints it, since templates do no arithmetic.
type number string

const (
	zero       number = "0"
	notANumber number = "NaN"
)

// normalize returns value as one of nil, bool, string, number, []any and
// map[string]any. What a list or an object holds is normalized when it is used.
func normalize(value any) (any, error) {
	switch value := value.(type) {
	case nil, bool, string, number, []any, map[string]any:
		return value, nil
	case int:
		return integer(value), nil
	case float64:
		return float(value), nil
	case json.Number:
		return parseNumber(value), nil
	case json.Marshaler, encoding.TextMarshaler, []byte:
		return jsonForm(value)
	}
	slice := reflect.ValueOf(value)
	if slice.Kind() != reflect.Slice {
		return jsonForm(value)
	}
	// JSON would make a nil slice null, which has no length.
	items := make([]any, slice.Len())
	for i := range items {
		items[i] = slice.Index(i).Interface()
	}
	return items, nil
}

func jsonForm(value any) (any, error) {
	data, err := json.Marshal(value)
	var decoded any
	if err == nil {
		decoder := json.NewDecoder(bytes.NewReader(data))
		decoder.UseNumber()
		err = decoder.Decode(&decoded)
	}
	if err != nil {
		return nil, fmt.Errorf("a %T has no JSON form (%w); pass plain data", value, err)
	}
	return normalize(decoded)
}

func integer(n int) number { return number(strconv.Itoa(n)) }

func float(f float64) number {
	switch {
	case f == 0: // also -0
		return zero
	case math.IsNaN(f):
		return notANumber
	case math.IsInf(f, 1):
		return "Infinity"
	case math.IsInf(f, -1):
		return "-Infinity"
	}
	data, _ := json.Marshal(f) // It writes every finite number, and as JavaScript does.
	return number(data)
}

func parseNumber(n json.Number) number {
	if i, err := n.Int64(); err == nil {
		return number(strconv.FormatInt(i, 10))
	}
	if u, err := strconv.ParseUint(n.String(), 10, 64); err == nil {
		return number(strconv.FormatUint(u, 10))
	}
	f, _ := n.Float64() // Out of range is infinite, as in JavaScript.
	return float(f)
}

// property returns owner[name], or nil.
func property(owner any, name string) (any, error) {
	switch owner := owner.(type) {
	case map[string]any:
		return normalize(owner[name])
	case []any:
		if name == "length" {
			return integer(len(owner)), nil
		}
		if i, ok := index(name, len(owner)); ok {
			return normalize(owner[i])
		}
	case string:
		units := utf16.Encode([]rune(owner))
		if name == "length" {
			return integer(len(units)), nil
		}
		if i, ok := index(name, len(units)); ok {
			return string(rune(units[i])), nil
		}
	}
	return nil, nil
}

func index(name string, length int) (int, bool) {
	i, err := strconv.Atoi(name)
	return i, err == nil && 0 <= i && i < length && strconv.Itoa(i) == name
}

func isFalsy(value any) bool {
	return value == nil || value == false || value == "" || value == zero || value == notANumber
}

// isEmpty is Handlebars' own test: an empty list is empty, and 0 is not.
func isEmpty(value any) bool {
	if items, ok := value.([]any); ok {
		return len(items) == 0
	}
	return value != zero && isFalsy(value)
}

// same is JavaScript's ===: lists and objects are the same only if they are one.
func same(a, b any) bool {
	switch a := a.(type) {
	case []any:
		b, ok := b.([]any)
		return ok && len(a) == len(b) && len(a) > 0 && &a[0] == &b[0]
	case map[string]any:
		b, ok := b.(map[string]any)
		return ok && reflect.ValueOf(a).Pointer() == reflect.ValueOf(b).Pointer()
	}
	return a == b
}
