package doctor

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
)

// maxWarnings is how many one check keeps.
const maxWarnings = 10

// warnings is a log handler that keeps the warnings, as notes for the check under way.
type warnings struct {
	mu    sync.Mutex
	lines []string
}

// take returns those since it was last called.
func (w *warnings) take() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	lines := w.lines
	w.lines = nil
	return lines
}

func (w *warnings) Handle(_ context.Context, record slog.Record) error {
	if strings.HasPrefix(record.Message, "turn ") { // The check says itself how a turn has ended.
		return nil
	}
	line := record.Message
	for attr := range record.Attrs {
		line += fmt.Sprintf(" %s=%s", attr.Key, attr.Value)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.lines) < maxWarnings && !slices.Contains(w.lines, line) {
		w.lines = append(w.lines, line)
	}
	return nil
}

func (w *warnings) Enabled(_ context.Context, level slog.Level) bool { return level >= slog.LevelWarn }
func (w *warnings) WithAttrs([]slog.Attr) slog.Handler               { return w }
func (w *warnings) WithGroup(string) slog.Handler                    { return w }
