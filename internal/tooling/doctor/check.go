package doctor

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"
	"sync"
)

// Check is one finding. Its JSON form is that of --json.
type Check struct {
	// Agent is empty for what all agents share.
	Agent  string `json:"agent,omitempty"`
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail,omitempty"`
	// Remedy says what to do, where Detail does not.
	Remedy string   `json:"remedy,omitempty"`
	Notes  []string `json:"notes,omitempty"`
	Millis int64    `json:"ms"`
}

// Status is how a check went.
type Status string

// Only Fail makes the set-up count as broken.
const (
	Pass Status = "pass"
	Warn Status = "warn"
	Fail Status = "fail"
	Skip Status = "skip"
)

func passed(format string, args ...any) Check {
	return Check{Status: Pass, Detail: fmt.Sprintf(format, args...)}
}

func failed(err error, remedy string) Check {
	return Check{Status: Fail, Detail: err.Error(), Remedy: remedy}
}

// Report is all of a run's checks.
type Report struct {
	OK     bool    `json:"ok"`
	Checks []Check `json:"checks"`
}

// Count returns how many checks have a status.
func (r Report) Count(status Status) (n int) {
	for _, c := range r.Checks {
		if c.Status == status {
			n++
		}
	}
	return n
}

// add appends a check, and writes it for a person, under the name of its agent.
func (r *Report) add(c Check, out io.Writer) {
	var previous Check
	if len(r.Checks) > 0 {
		previous = r.Checks[len(r.Checks)-1]
	}
	r.Checks = append(r.Checks, c)
	if c.Agent != previous.Agent {
		fmt.Fprintf(out, "\n%s\n", cmp.Or(c.Agent, "All agents"))
	}
	line := c.Name
	if c.Detail != "" {
		line += ": " + c.Detail
	}
	if c.Millis >= 1000 && c.Status == Pass {
		line += fmt.Sprintf(" (%d s)", c.Millis/1000)
	}
	for _, note := range c.Notes {
		line += "\nNote: " + note
	}
	if c.Remedy != "" {
		line += "\n→ " + c.Remedy
	}
	fmt.Fprintf(out, "%s %s\n", marks[c.Status], strings.ReplaceAll(line, "\n", "\n    "))
}

var marks = map[Status]string{Pass: "✓", Warn: "!", Fail: "✗", Skip: "-"}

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
