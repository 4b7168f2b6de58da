// Package logbook keeps the newest lines of the log for the API's clients,
// without secrets or stack traces.
package logbook

import (
	"context"
	"log/slog"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/elizago/elizago/internal/platform/secret"
)

// The limits of a book.
const (
	MaxLines     = 1000
	MaxLineBytes = 4 << 10
)

// Book holds the newest lines. The zero value is ready to use.
type Book struct {
	// Secrets are masked in every line. Agents mask their own before they log.
	Secrets secret.Redactor

	mu        sync.Mutex
	lines     []Line
	followers []*func(Line)
}

func (b *Book) add(line Line) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.lines) == MaxLines {
		b.lines = b.lines[1:]
	}
	b.lines = append(b.lines, line)
	for _, handle := range b.followers {
		(*handle)(line)
	}
}

// Lines returns what the book holds, oldest first.
func (b *Book) Lines() []Line {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.lines)
}

// Clear empties the book, and returns how many lines it had.
func (b *Book) Clear() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	count := len(b.lines)
	b.lines = nil
	return count
}

// Follow calls handle for each new line, until stop is called. Handle must neither
// block, log nor call stop.
func (b *Book) Follow(handle func(Line)) (stop func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.followers = append(b.followers, &handle)
	return func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.followers = slices.DeleteFunc(b.followers, func(other *func(Line)) bool { return other == &handle })
	}
}

// Line is one record of the log.
type Line struct {
	Time  time.Time
	Level slog.Level
	// Text is the message, followed by the attributes.
	Text string
	// Agent is the name of the agent that wrote it, if any.
	Agent string
}

// Entry is a line in ElizaOS's form.
type Entry struct {
	// Time is in Unix milliseconds.
	Time      int64  `json:"time"`
	Level     int    `json:"level"`
	Message   string `json:"msg"`
	AgentName string `json:"agentName,omitempty"`
}

// Levels has the numbers that ElizaOS gives its levels.
var Levels = map[string]int{
	"fatal": 60, "error": 50, "warn": 40, "info": 30, "log": 29, "progress": 28, "success": 27, "debug": 20, "trace": 10,
}

// All is the value of a filter that lets everything pass, as an empty one does.
const All = "all"

// Entry returns the line in ElizaOS's form.
func (l Line) Entry() Entry {
	// slog's levels are 4 apart from debug on, and ElizaOS's 10.
	steps := min(max(int(l.Level-slog.LevelDebug)+4, 0)/4, 5)
	return Entry{Time: l.Time.UnixMilli(), Level: Levels["trace"] + 10*steps, Message: l.Text, AgentName: l.Agent}
}

// Filter selects the lines of one agent, from a level up. A level that is not
// among [Levels] selects nothing.
type Filter struct {
	AgentName string `json:"agentName,omitempty"`
	Level     string `json:"level,omitempty"`
}

// Matches reports whether the filter lets a line pass.
func (f Filter) Matches(line Line) bool {
	if f.AgentName != "" && f.AgentName != All && f.AgentName != line.Agent {
		return false
	}
	level := strings.ToLower(f.Level)
	least, known := Levels[level]
	return level == "" || level == All || known && line.Entry().Level >= least
}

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
