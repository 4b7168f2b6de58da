package wire

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/remote/rpc"
)

// kinds are the errors that [errors.Is] still finds on the other side.
var kinds = map[string]error{
	"not_found": elizago.ErrNotFound, "no_model": elizago.ErrNoModel, "token_limit": elizago.ErrTokenLimit,
	"busy": elizago.ErrBusy, "too_long": elizago.ErrTooLong, "stopped": elizago.ErrStopped, "cancelled": context.Canceled,
	"not_approver": elizago.ErrNotApprover, "not_pending": elizago.ErrNotPending, "rate_limit": elizago.ErrRateLimit,
}

// errorData is what an error keeps of its type on the other side.
type errorData struct {
	Kind         string             `json:"kind,omitempty"`
	Fault        elizago.ModelFault `json:"fault,omitempty"`
	Status       int                `json:"status,omitempty"`
	RetryAfterMs float64            `json:"retryAfterMs,omitempty"`
	Daily        bool               `json:"daily,omitempty"`
	Result       elizago.Result     `json:"result,omitzero"`
	Usage        elizago.Usage      `json:"usage,omitzero"`
	Model        string             `json:"model,omitempty"`
}

// partialError carries what an action or a model returned beside its error.
type partialError struct {
	error
	returned errorData
}

func (e partialError) Unwrap() error { return e.error }

// Answer serves a request from a table of methods, and prepares its error for the journey.
func Answer(ctx context.Context, method Method, request rpc.Request) (any, error) {
	if method == nil {
		return nil, &rpc.Error{Code: rpc.CodeNoMethod, Message: "there is no method " + request.Method + "; upgrade Elizago or the plugin"}
	}
	result, err := method(ctx, request)
	if err == nil {
		return result, nil
	}
	partial, _ := errors.AsType[partialError](err)
	data := partial.returned
	for kind, sentinel := range kinds {
		if errors.Is(err, sentinel) {
			data.Kind = kind
		}
	}
	if failure, ok := errors.AsType[*elizago.ModelError](err); ok {
		data.Fault, data.Status, data.RetryAfterMs = failure.Fault, failure.Status, float64(failure.RetryAfter.Milliseconds())
	}
	if refusal, ok := errors.AsType[*elizago.RateLimitError](err); ok {
		data.Daily, data.RetryAfterMs = refusal.Daily, float64(refusal.RetryAfter.Milliseconds())
	}
	encoded, _ := json.Marshal(data) // Results are made storable first.
	return nil, &rpc.Error{Code: rpc.CodeFailed, Message: err.Error(), Data: encoded}
}

// remoteError has the message of an error from the other side, and stand-ins for its causes.
type remoteError struct {
	message string
	causes  []error
	data    errorData
}

func (e *remoteError) Error() string   { return e.message }
func (e *remoteError) Unwrap() []error { return e.causes }

// Received reverses what Answer did to an error. Any other is returned as it is.
func Received(err error) error {
	failure, ok := errors.AsType[*rpc.Error](err)
	if !ok {
		return err
	}
	var data errorData
	_ = json.Unmarshal(failure.Data, &data) // Without data it is a plain failure.
	received := &remoteError{message: failure.Message, data: data}
	if sentinel, ok := kinds[data.Kind]; ok {
		received.causes = append(received.causes, sentinel)
	}
	retryAfter := time.Duration(data.RetryAfterMs * float64(time.Millisecond))
	if errors.Is(received, elizago.ErrRateLimit) {
		received.causes = append(received.causes, &elizago.RateLimitError{RetryAfter: retryAfter, Daily: data.Daily})
	}
	if data.Fault != "" {
		received.causes = append(received.causes, &elizago.ModelError{
			Fault: data.Fault, Status: data.Status, RetryAfter: retryAfter, Err: errors.New(failure.Message),
		})
	}
	return received
}
