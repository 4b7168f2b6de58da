package logbook

import (
	"context"
	"log/slog"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Handler returns one that writes to the book, and to next. Next decides which
// levels are logged, and gets each record whole.
func (b *Book) Handler(next slog.Handler) slog.Handler { return handler{Handler: next, book: b} }

type handler struct {
	slog.Handler
	book *Book
	// attrs are those of WithAttrs, with their groups in their keys.
	attrs []slog.Attr
	group string
}

func (h handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	h.Handler, h.attrs = h.Handler.WithAttrs(attrs), flatten(slices.Clip(h.attrs), h.group, attrs...)
	return h
}

func (h handler) WithGroup(name string) slog.Handler {
	h.Handler, h.group = h.Handler.WithGroup(name), within(h.group, name)
	return h
}

func (h handler) Handle(ctx context.Context, record slog.Record) error {
	// A child process prints a stack trace as many records.
	if message := h.clean(record.Message); message != "" || record.Message == "" {
		attrs := slices.Clip(h.attrs)
		for attr := range record.Attrs {
			attrs = flatten(attrs, h.group, attr)
		}
		h.book.add(h.line(record, message, attrs))
	}
	return h.Handler.Handle(ctx, record)
}

func (h handler) line(record slog.Record, message string, attrs []slog.Attr) Line {
	line, words := Line{Time: record.Time, Level: record.Level}, []string{message}
	for _, attr := range attrs {
		value := h.clean(attr.Value.String())
		switch {
		case attr.Key == "agent" && line.Agent == "":
			line.Agent = value
		case value == "" || strings.ContainsAny(value, " \t\r\n\"="):
			words = append(words, attr.Key+"="+strconv.Quote(value))
		default:
			words = append(words, attr.Key+"="+value)
		}
	}
	line.Text = strings.Join(words, " ")
	if len(line.Text) > MaxLineBytes {
		const more = "…"
		line.Text = strings.ToValidUTF8(line.Text[:MaxLineBytes-len(more)], "") + more
	}
	return line
}

func flatten(flat []slog.Attr, group string, attrs ...slog.Attr) []slog.Attr {
	for _, attr := range attrs {
		switch value := attr.Value.Resolve(); {
		case value.Kind() == slog.KindGroup:
			flat = flatten(flat, within(group, attr.Key), value.Group()...)
		case attr.Key != "" && attr.Key != "stack":
			flat = append(flat, slog.Attr{Key: group + attr.Key, Value: value})
		}
	}
	return flat
}

func within(group, name string) string {
	if name == "" {
		return group
	}
	return group + name + "."
}

// stackLine matches a line of a stack trace.
var stackLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^[ \t]*(?:` + strings.Join([]string{
		`at .*(?::\d+:\d+|\((?:<anonymous>|native|index \d+)\)).*`, // JavaScript
		`goroutine \d+ .*\]:`,
		`(?:panic|[\w./-]+\.[\w.()*\[\]-]+)\((?:[{}, ?._]|0x[\da-f]+)*\)`,
		`created by \S+ in goroutine \d+`,
		`\S.*\.(?:go|s):\d+(?: \+0x[\da-f]+.*)`,
		`(?:[A-Za-z]:)?[\w./@-]+\.go:\d+`,
	}, "|") + `)\r?(?:\n|\z)`)
})

func (h handler) clean(text string) string {
	text = h.book.Secrets.Text(text)
	if strings.ContainsAny(text, ":(") || strings.Contains(text, "goroutine") {
		text = stackLine().ReplaceAllLiteralString(text, "")
	}
	return strings.TrimSpace(text)
}
