// Package logbook keeps the newest lines of the log for the API's clients,
// without secrets or stack traces.
package logbook

import (
	"log/slog"
	"slices"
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
