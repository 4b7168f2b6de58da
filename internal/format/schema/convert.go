package schema

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

func typeOf(value any) string {
	switch value.(type) {
	case string:
		return "string"
	case json.Number:
		return "number"
	case bool:
		return "boolean"
	case []any:
		return "array"
	case map[string]any:
		return "object"
	}
	return "null"
}

// toType converts a value to the first of the types that can hold it, unless it has one of them.
func toType(value any, types []string) any {
	if slices.Contains(types, typeOf(value)) {
		return value
	}
	if typeOf(value) == "number" && slices.Contains(types, "integer") {
		types = append([]string{"integer"}, types...)
	}
	for _, want := range types {
		if converted, ok := convert(value, want); ok {
			return converted
		}
	}
	return value
}

// convert changes a value's type only where that loses nothing. XML and command
// lines have only text, so most conversions start from a string.
func convert(value any, want string) (any, bool) {
	parsed := value
	text, isText := value.(string)
	if isText {
		parsed = decode([]byte(text))
	}
	switch want {
	case "string":
		switch v := value.(type) {
		case json.Number:
			return v.String(), true
		case bool:
			return strconv.FormatBool(v), true
		}
	case "integer":
		if number, ok := parsed.(json.Number); ok {
			whole, fraction, _ := strings.Cut(number.String(), ".")
			return json.Number(whole), strings.Trim(fraction, "0") == ""
		}
	case "boolean":
		flag, ok := map[string]bool{"true": true, "yes": true, "false": false, "no": false}[strings.ToLower(strings.TrimSpace(text))]
		return flag, ok
	case "array":
		return toArray(value, parsed), value != nil
	case "number", "object":
		return parsed, typeOf(parsed) == want
	}
	return nil, false
}

func toArray(value, parsed any) []any {
	if items, ok := parsed.([]any); ok {
		return items
	}
	switch v := value.(type) {
	case string:
		items := []any{}
		for item := range strings.SplitSeq(v, ",") {
			if item = strings.TrimSpace(item); item != "" {
				items = append(items, item)
			}
		}
		return items
	case map[string]any:
		// In XML a list is an element around one or more <item>.
		if items, ok := v["item"].([]any); ok && len(v) == 1 {
			return items
		} else if item, ok := v["item"]; ok && len(v) == 1 {
			return []any{item}
		}
	}
	return []any{value}
}
