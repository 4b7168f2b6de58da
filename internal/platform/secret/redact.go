package secret

import (
	"context"
	"fmt"
	"log/slog"
	"regexp"
	"strings"
)

// Mask stands in for a secret.
const Mask = "[redacted]"

// minLength spares values such as "true" and "8080", which people also file
// under secrets and which occur in any text.
const minLength = 6

// Redactor removes known secrets from text. The zero value knows none.
type Redactor struct {
	// Filter is for logs, traces and errors, where masking too much does no harm.
	Filter
	// Talk is for prompts and replies, where it does.
	Talk Filter
}

var (
	// everyday is a word or a small number, such as the password "postgres".
	everyday = regexp.MustCompile(`^([A-Z]?[a-z]{1,12}|[A-Z]{1,12}|\d{1,7})$`)
	// plainAddress is a URL with no room for a credential.
	plainAddress = regexp.MustCompile(`^\w+://[\w.:-]+(/[a-z.-]{0,12}\d?)*$`)
	// publicName is that of a setting which people keep among the secrets, and which the agent may have to say.
	publicName = regexp.MustCompile(`(?i)(^|_)(public_?key|address|username|handle|model|host|region)$`)
	// longToken is a part that gives a secret away by itself: what follows "Bearer", or a line of a private key.
	longToken = regexp.MustCompile(`^[\w+/=.~-]{20,}$`)
)

// Add teaches it a secret.
func (r *Redactor) Add(secret string) { r.AddNamed("", secret) }

// AddNamed is Add for a setting that is only taken for a secret, which its name or its value may belie.
func (r *Redactor) AddNamed(name, secret string) {
	secret = strings.TrimSpace(secret)
	if len(secret) < minLength {
		return
	}
	r.add(secret, false)
	if name == "" || !publicName.MatchString(name) && !plainAddress.MatchString(secret) {
		r.Talk.add(secret, everyday.MatchString(secret))
	}
	if words := strings.Fields(secret); len(words) > 1 {
		for _, word := range words {
			if longToken.MatchString(word) {
				r.AddNamed(name, word)
			}
		}
	}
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
