package knowledge

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"

	"github.com/elizago/elizago"
)

// refusal is a failure that the caller can put right.
type refusal struct {
	status  int
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (r *refusal) Error() string { return r.Message }

func badRequest(format string, args ...any) error {
	return &refusal{http.StatusBadRequest, "INVALID_REQUEST", fmt.Sprintf(format, args...)}
}

// noContent is the answer of a route that has nothing to say.
type noContent struct{}

// route puts a handler's answer in ElizaOS's envelope.
func route[T any](method, path string, handle func(*library, *http.Request) (T, error)) elizago.Route {
	return elizago.Route{Method: method, Path: path, Handler: func(w http.ResponseWriter, r *http.Request, rt elizago.Runtime) {
		var answer struct {
			Success bool     `json:"success"`
			Data    *T       `json:"data,omitempty"`
			Error   *refusal `json:"error,omitempty"`
		}
		var data T
		l, err := elizago.ServiceOf[*library](rt)
		if err == nil {
			data, err = handle(l, r)
		}
		status := http.StatusOK
		switch _, empty := any(data).(noContent); {
		case err != nil:
			answer.Error = refusalOf(rt, err)
			status = answer.Error.status
		case empty:
			w.WriteHeader(http.StatusNoContent)
			return
		default:
			answer.Success, answer.Data = true, &data
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(answer) // It fails only when the caller has gone.
	}}
}

func refusalOf(rt elizago.Runtime, err error) *refusal {
	if refused, ok := errors.AsType[*refusal](err); ok {
		return refused
	}
	if errors.Is(err, elizago.ErrNotFound) {
		return &refusal{http.StatusNotFound, "NOT_FOUND", "no document has this id; GET /knowledge/documents lists them"}
	}
	rt.Logger().Error("a knowledge route failed", "error", err)
	return &refusal{http.StatusInternalServerError, "INTERNAL_ERROR", "the request failed; the server's log has the cause"}
}

// queryNumber reads an optional number from a request's query.
func queryNumber[T int | float64](r *http.Request, name string, fallback, least, most T) (T, error) {
	text := r.URL.Query().Get(name)
	if text == "" {
		return fallback, nil
	}
	if number, err := strconv.ParseFloat(text, 64); err == nil && number >= float64(least) && number <= float64(most) {
		return T(number), nil
	}
	return 0, badRequest("%s must be a number from %v to %v", name, least, most)
}
