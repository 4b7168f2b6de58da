// Package logbook keeps the newest lines of the log for the API's clients,
// without secrets or stack traces.
package logbook

import (
	"slices"
	"sync"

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
