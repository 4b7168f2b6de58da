package logbook

import (
	"bytes"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func open() (*Book, *slog.Logger, *bytes.Buffer) {
	book, stderr := &Book{}, &bytes.Buffer{}
	return book, slog.New(book.Handler(slog.NewTextHandler(stderr, nil))), stderr
}

func texts(book *Book) (texts []string) {
	for _, line := range book.Lines() {
		texts = append(texts, line.Text)
	}
	return texts
}

func TestALineHasItsAttributesAndItsAgent(t *testing.T) {
	book, logger, _ := open()
	logger.Debug("below the level")
	logger.With("agent", "Ada", "n", 1).WithGroup("g").Warn("slow", "why", "no luck", slog.Group("h", "agent", "Bob"))
	entry := book.Lines()[0].Entry()
	if want := (Entry{entry.Time, 40, `slow n=1 g.why="no luck" g.h.agent=Bob`, "Ada"}); entry != want || entry.Time == 0 {
		t.Errorf("got %+v", entry)
	}
}

func TestOnlyTheNewestLinesAreKept(t *testing.T) {
	book, logger, _ := open()
	for i := range MaxLines + 3 {
		logger.Info("line", "n", i)
	}
	if got := texts(book); len(got) != MaxLines || got[0] != "line n=3" || got[MaxLines-1] != fmt.Sprint("line n=", MaxLines+2) {
		t.Errorf("%d lines, from %q to %q", len(got), got[0], got[len(got)-1])
	}
	cleared := book.Clear()
	logger.Info(strings.Repeat("é", MaxLineBytes))
	if got := texts(book); cleared != MaxLines || len(got) != 1 || len(got[0]) > MaxLineBytes || !utf8.ValidString(got[0]) {
		t.Errorf("cleared %d, then had %d lines, the first of %d bytes", cleared, len(got), len(got[0]))
	}
}

func TestSecretsAndStackTracesStayOut(t *testing.T) {
	book, logger, stderr := open()
	book.Secrets.Add(`to"ken-1234`)
	logger.Error(`refused to"ken-1234`, "header", `Bearer to"ken-1234`, "stack", "anything")
	logger.Error("failed", "error", "TypeError: no\n    at run (file:///app/a.js:3:9)\n    at new Promise (<anonymous>)")
	for line := range strings.Lines("panic: boom\n" + string(debug.Stack()) + "at async main (/app/b.ts:1:2)\nat noon we call a.b() again") {
		logger.Info(strings.TrimSpace(line)) // As a child's output is logged.
	}
	want := []string{`refused [redacted] header="Bearer [redacted]"`, `failed error="TypeError: no"`, "panic: boom", "at noon we call a.b() again"}
	if got := texts(book); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if !strings.Contains(stderr.String(), "a.js:3:9") {
		t.Errorf("the operator lost the stack: %s", stderr)
	}
}

func TestAFollowerHearsUntilItStops(t *testing.T) {
	book, logger, _ := open()
	var heard []string
	stop := book.Follow(func(line Line) { heard = append(heard, "a "+line.Text) })
	defer book.Follow(func(line Line) { heard = append(heard, "b "+line.Text) })()
	logger.Info("one")
	stop()
	logger.Info("two")
	if !slices.Equal(heard, []string{"a one", "b one", "b two"}) {
		t.Errorf("heard %q", heard)
	}
}

func TestFilter(t *testing.T) {
	line := Line{Level: slog.LevelWarn, Agent: "Ada"}
	for filter, want := range map[Filter]bool{
		{}: true, {"all", "all"}: true, {"Ada", "WARN"}: true, {"", "debug"}: true,
		{"Bob", ""}: false, {"", "error"}: false, {"", "loud"}: false,
	} {
		if filter.Matches(line) != want {
			t.Errorf("%+v does not give %v", filter, want)
		}
	}
}
