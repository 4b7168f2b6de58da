// Package testrun runs the tests of the plugin or the project in the working folder.
package testrun

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/elizago/elizago/internal/fleet"
	"github.com/elizago/elizago/internal/platform/disk"
	"github.com/elizago/elizago/internal/platform/secret"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/tooling/ui"
)

// Kind is a kind of test.
type Kind string

// The kinds, in the order in which they run.
const (
	Unit     Kind = "unit"
	Suite    Kind = "suite"
	Scenario Kind = "scenario"
)

// Config says what to run, and how.
type Config struct {
	// Scratch needs no Dir and no Logger.
	Scratch    fleet.Scratch
	Blueprints []fleet.Blueprint
	Kinds      []Kind
	// Name is a part of the names of the tests to run, or "".
	Name string
	// Live uses the model that the settings choose.
	Live    bool
	Timeout time.Duration
	// Out gets each result, and Console the progress.
	Out     io.Writer
	Console *ui.UI
}

// Result is how one test went. What keeps tests from running is a failed result too.
type Result struct {
	Kind    Kind
	Name    string
	Took    time.Duration
	Skipped bool
	// Failure is empty unless it failed.
	Failure string
}

const unexplained = "it failed, and did not say why"

type runner struct {
	Config
	results []Result
	// log has what agents have logged since the last result.
	log excerpt
	// level leaves the routine of an agent's start out of the log.
	level slog.LevelVar
	// redactor masks what tools print, as they are given .env.
	redactor secret.Redactor
}

// Run returns an error only if it cannot begin, or is interrupted.
func Run(ctx context.Context, config Config) (_ []Result, err error) {
	r := &runner{Config: config}
	r.Scratch.Dir, err = os.MkdirTemp("", "elizago-test-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(r.Scratch.Dir)
	r.level.Set(slog.LevelWarn)
	r.Scratch.Logger = slog.New(slog.NewTextHandler(&r.log, &slog.HandlerOptions{Level: &r.level, ReplaceAttr: withoutNoise}))
	// Reflection would take answers that were scripted for something else.
	r.Scratch.Env = settings.Environment{
		"REFLECTION_INTERVAL": "0", "CONVERSATION_SUMMARY": "false",
		"PERSON_MESSAGES_PER_MINUTE": "0", "PERSON_DAILY_TOKEN_LIMIT": "0", "PERSON_TURN_LIMIT": "0",
	}
	maps.Copy(r.Scratch.Env, config.Scratch.Env)
	for _, b := range r.Blueprints {
		settings.New(b.Character, r.Scratch.Env).Teach(&r.redactor)
	}

	if slices.Contains(r.Kinds, Unit) {
		r.goTests(ctx)
		r.scriptTests(ctx)
	}
	r.agentTests(ctx)
	return r.results, context.Cause(ctx)
}

func withoutNoise(_ []string, attr slog.Attr) slog.Attr {
	if attr.Key == slog.TimeKey || attr.Key == "agent" {
		return slog.Attr{}
	}
	return attr
}

var spaces = strings.NewReplacer("_", " ", " > ", " ")

// wanted ignores case, and takes Go's underscores and Vitest's arrows for spaces.
func (r *runner) wanted(name string) bool {
	plain := func(text string) string { return strings.ToLower(spaces.Replace(text)) }
	return strings.Contains(plain(name), plain(r.Name))
}

func (r *runner) limited(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, r.Timeout, fmt.Errorf("it did not end within %s; --timeout allows more", r.Timeout))
}

// record keeps a failure whatever its name, as it may have kept the wanted tests from running.
func (r *runner) record(result Result) {
	if result.Failure == "" && !r.wanted(result.Name) {
		return
	}
	result.Name = ui.Line(result.Name)
	if result.Failure != "" {
		result.Failure = cmp.Or(ui.Text(r.redactor.Text(result.Failure)), unexplained)
	}
	r.results = append(r.results, result)
	out, title := ui.To(r.Out), fmt.Sprintf("%-8s %s", result.Kind, result.Name)
	switch {
	case result.Failure != "":
		out.Fail("%s\n    %s", title, strings.ReplaceAll(result.Failure, "\n", "\n    "))
	case result.Skipped:
		out.Say("- %s (skipped)", title)
	default:
		out.Pass("%s (%s)", title, result.Took.Round(time.Millisecond))
	}
}

// conclude records a test that began at start.
func (r *runner) conclude(kind Kind, name string, start time.Time, err error) {
	result, log := Result{Kind: kind, Name: name, Took: time.Since(start)}, r.log.take()
	if err != nil {
		result.Failure = cmp.Or(strings.TrimSpace(err.Error()), unexplained)
		if log != "" {
			result.Failure += "\nlog:\n  " + strings.ReplaceAll(log, "\n", "\n  ")
		}
	}
	r.record(result)
}

// Count sorts results into three heaps.
func Count(results []Result) (passed, failed, skipped int) {
	for _, result := range results {
		switch {
		case result.Failure != "":
			failed++
		case result.Skipped:
			skipped++
		default:
			passed++
		}
	}
	return passed, failed, skipped
}

// environment adds .env to the variables of a tool.
func (r *runner) environment(cmd *exec.Cmd) (variables []string) {
	for name, value := range r.Scratch.Env {
		variables = append(variables, name+"="+value)
	}
	return append(variables, cmd.Environ()...) // The last of a name wins.
}

// recordUnit records what a tool has reported, and its own failure if no test accounts for that.
func (r *runner) recordUnit(tool string, start time.Time, results []Result, err error, output string) {
	for _, result := range results {
		// Node reports a file as a test if it has none, or does not load. Some reasons are only printed.
		switch isFile := filepath.Ext(result.Name) != "" && disk.Exists(result.Name); {
		case isFile && result.Failure == "":
			continue
		case isFile || result.Failure == unexplained:
			result.Failure = cmp.Or(output, result.Failure)
		}
		r.record(result)
	}
	if err != nil && !slices.ContainsFunc(results, func(result Result) bool { return result.Failure != "" }) {
		r.conclude(Unit, tool, start, fmt.Errorf("%s\n%w", output, err))
	}
}

// maxOutput is how much a failure keeps of what was printed, at each end.
const maxOutput = 16 << 10

// excerpt keeps the beginning and the end of what is written to it.
type excerpt struct {
	mu         sync.Mutex
	start, end []byte
	cut        bool
}

func (t *excerpt) Write(text []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	room := min(maxOutput-len(t.start), len(text))
	t.start, t.end = append(t.start, text[:room]...), append(t.end, text[room:]...)
	if over := len(t.end) - maxOutput; over > 0 {
		t.end, t.cut = t.end[over:], true
	}
	return len(text), nil
}

// take returns the text, and forgets it.
func (t *excerpt) take() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.cut {
		t.start = append(t.start, "\n…\n"...)
	}
	text := string(t.start) + string(t.end)
	t.start, t.end, t.cut = nil, nil, false
	return strings.TrimSpace(text)
}
