package api

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"mime"
	"net/http"
	"reflect"

	"github.com/elizago/elizago/internal/format/jsonx"
)

// The limits of a request.
const (
	maxBodyBytes     = 2 << 20
	MaxUploadBytes   = 50 << 20
	maxNesting       = 64
	maxMetadataBytes = 10 << 10
	maxLabelBytes    = 1 << 10
)

func readJSON(w http.ResponseWriter, r *http.Request, body any) error {
	// The form type is what curl sends unless told otherwise.
	switch mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); mediaType {
	case "", "application/json", "application/x-www-form-urlencoded":
	default:
		return Errorf(http.StatusBadRequest, "INVALID_CONTENT_TYPE", "send the body as application/json")
	}
	data, err := ReadBody(w, r, maxBodyBytes)
	if err != nil {
		return err
	}
	if len(bytes.TrimSpace(data)) == 0 {
		data = []byte("null")
	}
	return Decode(data, body)
}

// ReadBody returns a request's body. One that is announced as over the limit is refused before it arrives.
func ReadBody(w http.ResponseWriter, r *http.Request, limit int64) ([]byte, error) {
	if r.ContentLength > limit {
		return nil, &http.MaxBytesError{Limit: limit}
	}
	data, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	if err != nil && Explain(err) == ErrInternal {
		return nil, Invalid("the body did not arrive whole: %v", err)
	}
	return data, err
}

// Decode reads JSON under the rules for a body, which [Route] gives.
func Decode(data []byte, into any) error {
	if nestedDeeper(data, maxNesting) {
		return Errorf(http.StatusRequestEntityTooLarge, "PAYLOAD_TOO_LARGE", "the JSON is nested more than %d deep", maxNesting)
	}
	err := json.Unmarshal(data, into)
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return Invalid("%s must be %s, not %s", cmp.Or(mistyped.Field, "the body"), jsonTypes[mistyped.Type.Kind()], mistyped.Value)
	} else if err != nil {
		return Invalid("the body is not valid JSON: %v", err)
	}
	return checkFields(reflect.ValueOf(into).Elem())
}

var jsonTypes = map[reflect.Kind]string{
	reflect.String: "a string", reflect.Bool: "true or false", reflect.Float64: "a number", reflect.Float32: "a number",
	reflect.Int: "a whole number", reflect.Int64: "a whole number",
	reflect.Slice: "an array", reflect.Map: "an object", reflect.Struct: "an object",
}

func nestedDeeper(data []byte, limit int) bool {
	depth, quoted := 0, false
	for i := 0; i < len(data) && depth <= limit; i++ {
		switch c := data[i]; {
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == '{', c == '[':
			depth++
		case c == '}', c == ']':
			depth--
		}
	}
	return depth > limit
}

// CheckMetadata refuses metadata that is over its limit.
func CheckMetadata(metadata Object) error {
	if len(metadata) == 0 {
		return nil
	}
	if data, err := jsonx.Marshal(metadata); err != nil || len(data) > maxMetadataBytes {
		return Invalid("metadata is over the limit of %d bytes", maxMetadataBytes)
	}
	return nil
}

// CheckLabel refuses too long a value for a field that only names something.
func CheckLabel(field, value string) error {
	if len(value) > maxLabelBytes {
		return Invalid("%s is over the limit of %d bytes", field, maxLabelBytes)
	}
	return nil
}
