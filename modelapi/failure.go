package modelapi

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// maxMessage bounds the vendor's words in an error, which may be a page of HTML.
const maxMessage = 600

// envelope is how most servers wrap a failure.
type envelope struct {
	Failure *failure `json:"error"`
}

// failure is a vendor's account of an error.
type failure struct {
	Message string
	Type    string
	// Code is a word at most vendors, and an HTTP status at some.
	Code string
	// Param is the field of the request that is at fault.
	Param string

	retryAfter time.Duration
}

// Error returns the vendor's words, on one line.
func (f *failure) Error() string {
	text := strings.Join(strings.Fields(cmp.Or(f.Message, f.Code, f.Type, "no reason given")), " ")
	if len(text) > maxMessage {
		// Cutting between words cannot leave half a key, which redaction would miss.
		text = text[:strings.LastIndexByte(text[:maxMessage], ' ')+1] + "…"
	}
	return text
}

// UnmarshalJSON takes a string or an object, and keeps the fields that it can read.
func (f *failure) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &f.Message) == nil {
		return nil
	}
	var fields struct {
		Message, Type, Param string
		Code                 json.RawMessage
		Metadata             struct{ Raw string }          // OpenRouter quotes the vendor behind it.
		Details              []struct{ RetryDelay string } // Google sends no Retry-After.
	}
	_ = json.Unmarshal(data, &fields) // A field of another type is skipped.
	f.Message = strings.TrimSpace(fields.Message + " " + fields.Metadata.Raw)
	f.Type, f.Param = fields.Type, fields.Param
	if code := strings.Trim(string(fields.Code), `"`); code != "null" {
		f.Code = code
	}
	for _, detail := range fields.Details {
		if delay, err := time.ParseDuration(detail.RetryDelay); err == nil {
			f.retryAfter = max(delay, 0)
		}
	}
	return nil
}

// parseFailure reads the body of a response whose status is an error.
func parseFailure(body []byte) *failure {
	var wrapped envelope
	if json.Unmarshal(body, &wrapped) == nil && wrapped.Failure != nil {
		return wrapped.Failure
	}
	var list []envelope // Google
	if json.Unmarshal(body, &list) == nil && len(list) > 0 && list[0].Failure != nil {
		return list[0].Failure
	}
	var bare failure // older versions of vLLM
	if json.Unmarshal(body, &bare) == nil && bare.Message != "" {
		return &bare
	}
	return &failure{Message: strings.ToValidUTF8(string(body), "")}
}

// impliedStatus is the HTTP status that the failure would have had if the server
// had known of it sooner, or 0.
func (f *failure) impliedStatus() int {
	if status, err := strconv.Atoi(f.Code); err == nil && http.StatusText(status) != "" && status >= http.StatusBadRequest {
		return status
	}
	switch f.Type {
	case "invalid_request_error":
		return http.StatusBadRequest
	case "authentication_error":
		return http.StatusUnauthorized
	case "permission_error":
		return http.StatusForbidden
	case "not_found_error":
		return http.StatusNotFound
	}
	return 0
}
