package api

import (
	"fmt"
	"net/http"
	"time"

	"github.com/elizago/elizago/internal/format/jsonx"
)

// Object is JSON whose keys the client chooses.
type Object = map[string]any

// Message is a reply that only confirms.
type Message struct {
	Message string `json:"message"`
}

// Confirmation is a reply that only confirms, and repeats itself under data, which is all that the official client returns.
type Confirmation struct {
	Confirmed
	Data Confirmed `json:"data"`
}

// Confirmed is each half of a [Confirmation].
type Confirmed struct {
	Success bool   `json:"success"`
	Message string `json:"message"`
}

// Confirm returns a [Confirmation].
func Confirm(message string) Confirmation {
	return Confirmation{Confirmed{true, message}, Confirmed{true, message}}
}

// Time is written as JavaScript writes a date.
type Time time.Time

// MarshalText implements [encoding.TextMarshaler].
func (t Time) MarshalText() ([]byte, error) {
	return time.Time(t).UTC().AppendFormat(nil, "2006-01-02T15:04:05.000Z"), nil
}

// List keeps an empty list from being written as null.
func List[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

// Map returns what view makes of each item, as a list that is never written as null.
func Map[T, V any](items []T, view func(T) V) []V {
	views := make([]V, len(items))
	for i, item := range items {
		views[i] = view(item)
	}
	return views
}

// Fields keeps an empty object from being written as null.
func Fields(object Object) Object {
	if object == nil {
		return Object{}
	}
	return object
}

// WriteJSON writes nothing if it returns an error.
func WriteJSON(w http.ResponseWriter, status int, body any) error {
	data, err := jsonx.Marshal(body)
	if err != nil {
		return fmt.Errorf("encoding the reply: %w", err)
	}
	w.Header().Set("Content-Type", "application/json; charset=utf-8")
	w.WriteHeader(status)
	Write(w, data)
	return nil
}

// Write ignores a failure: the client has gone or stalled, and nobody is left to tell.
func Write(w http.ResponseWriter, data []byte) {
	_, _ = w.Write(data)
}

// EventStream is the media type of server-sent events.
const EventStream = "text/event-stream"

// KeepAlive is how often a quiet stream gets a comment. It is well within the idle timeouts of proxies.
const KeepAlive = 10 * time.Second

// Events is a reply of server-sent events.
type Events struct{ w http.ResponseWriter }

// StartEvents begins such a reply.
func StartEvents(w http.ResponseWriter) Events {
	w.Header().Set("Content-Type", EventStream)
	w.Header().Set("Cache-Control", "no-cache")
	w.Header().Set("X-Accel-Buffering", "no") // Or nginx holds the chunks back.
	return Events{w}
}

// Send writes payload as JSON, under a name unless that is empty.
func (e Events) Send(name string, payload any) {
	data, err := jsonx.Marshal(payload)
	if err != nil {
		e.Send("error", Object{"error": "the reply cannot be encoded: " + err.Error()})
		return
	}
	if name != "" {
		name = "event: " + name + "\n"
	}
	e.SendText(name + "data: " + string(data))
}

// SendText writes the lines of one event as they are.
func (e Events) SendText(lines string) {
	Write(e.w, []byte(lines+"\n\n"))
	_ = http.NewResponseController(e.w).Flush() // A failure ends the request's context.
}
