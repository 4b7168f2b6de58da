package secret

import (
	"context"
	"fmt"
	"log/slog"
)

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
