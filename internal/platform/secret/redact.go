package secret

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/elizago/elizago/internal/format/jsonx"
)

// Mask stands in for a secret.
const Mask = "[redacted]"

// minLength spares values such as "true" and "8080", which people also file
// under secrets and which occur in any text.
const minLength = 6

// Redactor removes known secrets from text. The zero value knows none.
type Redactor struct {
	mu      sync.RWMutex
	secrets []string // longest first, since one may contain another
}

// Add teaches it a secret, and the forms that it takes in JSON and in a URL.
func (r *Redactor) Add(secret string) {
	secret = strings.TrimSpace(secret)
	if len(secret) < minLength {
		return
	}
	quoted, _ := jsonx.Marshal(secret) // A string always encodes.
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, form := range []string{secret, string(quoted[1 : len(quoted)-1]), url.QueryEscape(secret)} {
		if !slices.Contains(r.secrets, form) {
			r.secrets = append(r.secrets, form)
		}
	}
	slices.SortFunc(r.secrets, func(a, b string) int { return len(b) - len(a) })
}

// Text masks the secrets in text.
func (r *Redactor) Text(text string) string {
	r.mu.RLock()
	defer r.mu.RUnlock()
	for _, secret := range r.secrets {
		text = strings.ReplaceAll(text, secret, Mask)
	}
	return text
}

// JSON masks the secrets in the strings of a valid document, which stays valid.
func (r *Redactor) JSON(doc []byte) []byte {
	if !r.foundIn(doc) {
		return doc
	}
	masked := make([]byte, 0, len(doc))
	for {
		start := bytes.IndexByte(doc, '"')
		if start < 0 {
			return append(masked, doc...)
		}
		end := start + 1
		for ; end < len(doc)-1 && doc[end] != '"'; end++ {
			if doc[end] == '\\' {
				end++
			}
		}
		literal := doc[start : end+1]
		if r.foundIn(literal) {
			var text string
			_ = json.Unmarshal(literal, &text) // A broken literal is dropped, which leaks nothing.
			literal, _ = jsonx.Marshal(r.Text(text))
		}
		masked, doc = append(append(masked, doc[:start]...), literal...), doc[end+1:]
	}
}

func (r *Redactor) foundIn(data []byte) bool {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return len(data) >= minLength && slices.ContainsFunc(r.secrets, func(secret string) bool {
		return len(data) >= len(secret) && bytes.Contains(data, []byte(secret))
	})
}

// Error masks the secrets in an error's message, and keeps it as the cause.
func (r *Redactor) Error(err error) error {
	if err == nil {
		return nil
	}
	if masked := r.Text(err.Error()); masked != err.Error() {
		return maskedError{masked, err}
	}
	return err
}

type maskedError struct {
	message string
	cause   error
}

func (e maskedError) Error() string { return e.message }
func (e maskedError) Unwrap() error { return e.cause }

// Handler returns a log handler that masks secrets before next sees them.
func (r *Redactor) Handler(next slog.Handler) slog.Handler {
	return handler{next, r}
}

type handler struct {
	slog.Handler
	redactor *Redactor
}

func (h handler) Handle(ctx context.Context, record slog.Record) error {
	masked := slog.NewRecord(record.Time, record.Level, h.redactor.Text(record.Message), record.PC)
	for attr := range record.Attrs {
		masked.AddAttrs(h.mask(attr))
	}
	return h.Handler.Handle(ctx, masked)
}

func (h handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return handler{h.Handler.WithAttrs(h.maskAll(attrs)), h.redactor}
}

func (h handler) WithGroup(name string) slog.Handler {
	return handler{h.Handler.WithGroup(name), h.redactor}
}

func (h handler) maskAll(attrs []slog.Attr) []slog.Attr {
	masked := make([]slog.Attr, len(attrs))
	for i, attr := range attrs {
		masked[i] = h.mask(attr)
	}
	return masked
}

func (h handler) mask(attr slog.Attr) slog.Attr {
	switch value := attr.Value.Resolve(); value.Kind() {
	case slog.KindString:
		return slog.String(attr.Key, h.redactor.Text(value.String()))
	case slog.KindGroup:
		return slog.GroupAttrs(attr.Key, h.maskAll(value.Group())...)
	case slog.KindAny:
		// Always as text, so that the next handler cannot find more in it than we did.
		if data, ok := value.Any().([]byte); ok {
			return slog.String(attr.Key, h.redactor.Text(string(data)))
		}
		return slog.String(attr.Key, h.redactor.Text(fmt.Sprintf("%+v", value.Any())))
	}
	return attr
}
