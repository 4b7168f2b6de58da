package remote

import (
	"bytes"
	"context"
	"log/slog"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/time/rate"
)

const (
	maxLine = 16 << 10
	// Beyond this rate lines are counted and dropped.
	linesPerSecond, lineBurst = 100, 2000
	// keptLines is how many of the last lines explain an exit.
	keptLines = 8
)

// output turns what a child prints into log lines. It always reads on, so a
// child that floods it is neither blocked nor able to fill the disk.
type output struct {
	logger  func() *slog.Logger
	limiter *rate.Limiter

	mu      sync.Mutex
	partial []byte
	dropped int
	last    []string
}

func newOutput(logger func() *slog.Logger) *output {
	return &output{logger: logger, limiter: rate.NewLimiter(linesPerSecond, lineBurst)}
}

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for piece := range bytes.Lines(data) {
		o.partial = append(o.partial, piece[:min(len(piece), maxLine-len(o.partial))]...)
		if piece[len(piece)-1] == '\n' {
			o.endLine()
		}
	}
	return len(data), nil
}

func (o *output) flush() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.endLine()
	o.reportDropped()
}

var (
	colourCode = regexp.MustCompile(`\x1b\[[0-9;]*m`)
	// The words with which ElizaOS's logger, Node and Go open a line.
	levelWord   = regexp.MustCompile(`(?i)^(?:\[[^]]*\] )?(debug|trace|warn|error|fatal|panic)`)
	paddedLevel = regexp.MustCompile(`^(?:Debug|Info|Warn|Error) {2,}`)
	levels      = map[string]slog.Level{
		"debug": slog.LevelDebug, "trace": slog.LevelDebug, "warn": slog.LevelWarn,
		"error": slog.LevelError, "fatal": slog.LevelError, "panic": slog.LevelError,
	}
)

func (o *output) endLine() {
	raw := o.partial
	o.partial = o.partial[:0]
	if len(raw) == 0 || !o.admit() {
		return
	}
	line := strings.TrimSpace(colourCode.ReplaceAllString(string(raw), ""))
	if line == "" {
		return
	}
	level := slog.LevelInfo
	if word := levelWord.FindStringSubmatch(line); word != nil {
		level = levels[strings.ToLower(word[1])]
	}
	line = paddedLevel.ReplaceAllString(line, "")
	o.last = append(o.last[max(len(o.last)+1-keptLines, 0):], line)
	o.logger().Log(context.Background(), level, line)
}

// log takes a line that the child sent through the protocol.
func (o *output) log(level, message string, attrs map[string]any) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.admit() {
		return
	}
	var args []slog.Attr
	for key, value := range attrs {
		args = append(args, slog.Any(key, value))
	}
	o.logger().LogAttrs(context.Background(), levels[level], message[:min(len(message), maxLine)], args...)
}

func (o *output) admit() bool {
	if !o.limiter.Allow() {
		o.dropped++
		return false
	}
	o.reportDropped()
	return true
}

func (o *output) reportDropped() {
	if o.dropped > 0 {
		o.logger().Warn("the plugin prints too fast, so lines were dropped", "count", o.dropped)
		o.dropped = 0
	}
}

// lastLines is for the operator, not for clients: it may hold a stack trace.
func (o *output) lastLines() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	if len(o.last) == 0 {
		return ""
	}
	return "; its last output:\n  " + strings.Join(o.last, "\n  ")
}
