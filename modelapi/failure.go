package modelapi

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/elizago/elizago"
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
	return statusOfType[f.Type]
}

var statusOfType = map[string]int{
	"invalid_request_error": http.StatusBadRequest,
	"authentication_error":  http.StatusUnauthorized,
	"permission_error":      http.StatusForbidden,
	"not_found_error":       http.StatusNotFound,
}

const maxFailureBody = 64 << 10

// ErrCutShort is the cause when an answer ends before the model has finished.
var ErrCutShort = errors.New("the answer broke off before the model had finished")

// Temporary marks a failure that another attempt may not meet.
func Temporary(err error) error {
	return &elizago.ModelError{Fault: elizago.FaultTemporary, Err: err}
}

// Refused marks a failure that another attempt would meet again.
func Refused(err error) error {
	return &elizago.ModelError{Fault: elizago.FaultRefused, Err: err}
}

// Declined marks a refusal of one request's content.
func Declined(err error) error {
	return &elizago.ModelError{Fault: elizago.FaultDeclined, Err: err}
}

// Fail explains a failure that [Endpoint.Decode] does not find. It takes a JSON
// string, or an object with any of the fields message, type and code.
func (e *Endpoint) Fail(data []byte) error {
	var f failure
	_ = f.UnmarshalJSON(data) // It keeps what it can read.
	return e.classify(f.impliedStatus(), &f)
}

// rejected explains a response whose status is an error.
func (e *Endpoint) rejected(response *http.Response) error {
	// If the body breaks off, the status still tells enough.
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxFailureBody))
	f := parseFailure(body)
	f.retryAfter = cmp.Or(retryAfter(response.Header, time.Now()), f.retryAfter)
	return e.classify(response.StatusCode, f)
}

// classify decides what the runtime should do about a failure. The status is 0
// when it is not known.
func (e *Endpoint) classify(status int, f *failure) error {
	fault, remedy := elizago.FaultRefused, ""
	switch {
	case status == http.StatusPaymentRequired, f.outOfCredit():
		remedy = "add credit to the account behind " + e.server.KeySetting
	case f.declined(): // OpenRouter says it with a 403.
		fault = elizago.FaultDeclined
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		remedy = "check " + e.server.KeySetting
	case status == http.StatusRequestEntityTooLarge, f.promptTooLong():
		fault = elizago.FaultPromptTooLong
	case noToolsWords().MatchString(f.Message): // llama.cpp says it with a 500, and OpenRouter with a 404.
		fault = elizago.FaultNoTools
	case isTransient(status), f.is("tool_use_failed", "json_validate_failed"): // Groq's model wrote something malformed.
		fault = elizago.FaultTemporary
	case badKeyWords().MatchString(f.Message): // Google says it with a 400.
		remedy = "check " + e.server.KeySetting
	case status < http.StatusBadRequest:
		remedy = "redirects are not followed: set " + e.server.URLSetting + " to the final address"
	default:
		remedy = "check " + e.modelSetting + " and " + e.server.URLSetting
	}

	err := &elizago.ModelError{Fault: fault, Status: status, Err: f}
	if remedy != "" {
		err.Err = fmt.Errorf("%w (%s)", f, remedy)
	}
	if fault == elizago.FaultTemporary {
		err.RetryAfter = f.retryAfter
	}
	return err
}

// isTransient reports whether a status stands for trouble that tends to go away.
func isTransient(status int) bool {
	switch status {
	case 0, http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests:
		return true
	case http.StatusNotImplemented: // llama.cpp, started without embeddings
		return false
	}
	return status >= http.StatusInternalServerError
}

// Words are the last resort, for the servers that give these failures no code.
var (
	noToolsWords = lazyPattern(`(?i)--jinja|--enable-auto-tool-choice|--tool-call-parser|` +
		`(not|that) support (tool|function)|(tools|tool (use|calling)|function calling)\b[^.]* not (supported|enabled)|unsupported param\w*: '?tools`)
	tooLongWords = lazyPattern(`(?i)(prompt|input) is too long|maximum context length|maximum model length|` +
		`(exceed|greater than|overflow)[^.]* context (length|size|window|limit)|context (length|size)[^.]* exceeded|` +
		`input token count[^.]* exceeds|reduce the length of the messages|trying to keep the first \d+ tokens|n_keep\b.*\bn_ctx`)
	declinedWords = lazyPattern(`(?i)content (management |filtering )?polic|content exists risk|was flagged|` +
		`(by|of) (our|the) safety (system|filter)|PROHIBITED_CONTENT|blocked (due to|for) safety`)
	noCreditWords = lazyPattern(`(?i)credit balance is too low`)
	badKeyWords   = lazyPattern(`(?i)API key`)
	tokenRate     = lazyPattern(`Limit (\d+),(?: Used \d+,)? Requested ~?(\d+)`)
)

func (f *failure) is(codes ...string) bool {
	return slices.Contains(codes, f.Code) || slices.Contains(codes, f.Type)
}

func (f *failure) outOfCredit() bool {
	return f.is("insufficient_quota", "billing_hard_limit_reached", "billing_error") || noCreditWords().MatchString(f.Message)
}

func (f *failure) declined() bool {
	return f.is("content_filter", "contentFilter", "invalid_prompt", "moderation_blocked", "data_inspection_failed") ||
		strings.HasSuffix(f.Code, "_policy") || strings.HasSuffix(f.Code, "_policy_violation") || declinedWords().MatchString(f.Message)
}

func (f *failure) promptTooLong() bool {
	if f.is("context_length_exceeded", "exceed_context_size_error", "request_too_large") {
		return true
	}
	// No wait helps a request that is larger than the whole allowance.
	if numbers := tokenRate().FindStringSubmatch(f.Message); numbers != nil {
		limit, _ := strconv.Atoi(numbers[1])
		requested, _ := strconv.Atoi(numbers[2])
		return limit > 0 && requested > limit
	}
	return tooLongWords().MatchString(f.Message)
}

// retryAfter returns the wait that a response asks for, or 0.
func retryAfter(header http.Header, now time.Time) time.Duration {
	if wait, err := time.ParseDuration(header.Get("Retry-After-Ms") + "ms"); err == nil {
		return max(wait, 0)
	}
	value := header.Get("Retry-After")
	if wait, err := time.ParseDuration(value + "s"); err == nil {
		return max(wait, 0)
	}
	if date, err := http.ParseTime(value); err == nil {
		return max(date.Sub(now), 0)
	}
	return 0
}

// lazyPattern spares every start the milliseconds that a pattern takes to compile.
func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
