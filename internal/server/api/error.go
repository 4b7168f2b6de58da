package api

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/cluster"
	"github.com/elizago/elizago/internal/store"
)

// Error is one that the client may read. Of any other it learns only that the request failed.
type Error struct {
	Status        int
	Code, Message string
	// RetryAfter is the wait that a refusal asks for, if it is longer than a second.
	RetryAfter time.Duration
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an [Error].
func Errorf(status int, code, format string, args ...any) *Error {
	return &Error{Status: status, Code: code, Message: fmt.Sprintf(format, args...)}
}

// Invalid returns the error for a malformed request.
func Invalid(format string, args ...any) *Error {
	return Errorf(http.StatusBadRequest, "VALIDATION_ERROR", format, args...)
}

// Unauthorized returns the error for a request that lacks a valid token.
func Unauthorized(format string, args ...any) *Error {
	return Errorf(http.StatusUnauthorized, "invalid_api_key", format, args...)
}

// NotFound returns the error for something that does not exist.
func NotFound(format string, args ...any) *Error {
	return Errorf(http.StatusNotFound, "NOT_FOUND", format, args...)
}

// OrNotFound replaces [elizago.ErrNotFound] with words for the client.
func OrNotFound(err error, format string, args ...any) error {
	if errors.Is(err, elizago.ErrNotFound) {
		return NotFound(format, args...)
	}
	return err
}

// ErrInternal stands for an error that only the log may hold.
var ErrInternal = &Error{Status: http.StatusInternalServerError, Code: "INTERNAL_ERROR", Message: "the request failed; the server's log has the cause"}

// Explain returns what the client may read of an error.
func Explain(err error) *Error {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure
	}
	if refusal := OutOfTokens(err); refusal != nil {
		return refusal
	}
	if tooLarge, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return Errorf(http.StatusRequestEntityTooLarge, "PAYLOAD_TOO_LARGE", "the body is over the limit of %d bytes", tooLarge.Limit)
	}
	if refusal, ok := errors.AsType[*elizago.RateLimitError](err); ok {
		failure := &Error{http.StatusTooManyRequests, "RATE_LIMIT_EXCEEDED", refusal.Error(), refusal.RetryAfter}
		if refusal.Daily {
			failure.Code = "ALLOWANCE_SPENT"
		}
		return failure
	}
	if outage, ok := outages[store.Outage(err)]; ok {
		return outage
	}
	switch {
	case errors.Is(err, elizago.ErrBusy):
		return &Error{Status: http.StatusTooManyRequests, Code: "QUEUE_FULL", Message: err.Error()}
	case errors.Is(err, cluster.ErrUnavailable):
		return ErrUnavailable
	case errors.Is(err, elizago.ErrStopped):
		return &Error{Status: http.StatusServiceUnavailable, Code: "AGENT_STOPPED", Message: err.Error()}
	}
	return ErrInternal
}

// ErrorShape is how a group of routes writes an error.
type ErrorShape int

const (
	// ErrorObject has the keys of both ElizaOS's agent routes and its session routes.
	ErrorObject ErrorShape = iota
	// ErrorText is that of its channels, message servers and jobs.
	ErrorText
	// ErrorOpenAI is that of OpenAI's API.
	ErrorOpenAI
)

type errorObject struct {
	Success bool `json:"success"`
	Error   struct {
		Code      string `json:"code"`
		Message   string `json:"message"`
		Timestamp Time   `json:"timestamp"`
	} `json:"error"`
}

type errorText struct {
	Success bool   `json:"success"`
	Error   string `json:"error"`
	Code    string `json:"code"`
}

type errorUnauthorized struct {
	Error   string `json:"error"`
	Message string `json:"message"`
}

type errorOpenAI struct {
	Error struct {
		Message string  `json:"message"`
		Type    string  `json:"type"`
		Param   *string `json:"param"`
		Code    string  `json:"code"`
	} `json:"error"`
}

// Body returns the reply that reports a failure.
func (shape ErrorShape) Body(failure *Error) any {
	if failure.Status == http.StatusUnauthorized && shape != ErrorOpenAI {
		return errorUnauthorized{"API key required", failure.Message}
	}
	switch shape {
	case ErrorText:
		return errorText{Error: failure.Message, Code: failure.Code}
	case ErrorOpenAI:
		var body errorOpenAI
		body.Error.Message, body.Error.Code, body.Error.Type = failure.Message, failure.Code, "invalid_request_error"
		if failure.Status >= http.StatusInternalServerError {
			body.Error.Type = "server_error"
		}
		return body
	}
	var body errorObject
	body.Error.Code, body.Error.Message, body.Error.Timestamp = failure.Code, failure.Message, Time(time.Now())
	return body
}

// Write answers with a failure.
func (shape ErrorShape) Write(w http.ResponseWriter, failure *Error) {
	if (failure.Status == http.StatusTooManyRequests || failure == ErrUnavailable) && w.Header().Get("Retry-After") == "" {
		w.Header().Set("Retry-After", WholeSeconds(max(failure.RetryAfter, time.Second)))
	}
	if failure.Status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	_ = WriteJSON(w, failure.Status, shape.Body(failure)) // Strings always encode.
}
