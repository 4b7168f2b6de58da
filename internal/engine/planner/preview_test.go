package planner_test

import (
	"fmt"
	"html"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/planner"
)

// lastPreview feeds an answer in rune by rune, and fails if the preview ever takes anything back.
func lastPreview(t *testing.T, dialect planner.Dialect, answer string) (shown string) {
	t.Helper()
	for end := range answer + " " {
		next := dialect.Preview(input, answer[:end])
		if !strings.HasPrefix(next, shown) {
			t.Fatalf("%T showed %q, and then %q for %q", dialect, shown, next, answer[:end])
		}
		shown = next
	}
	return shown
}

func TestPreview(t *testing.T) {
	const reply = "<response><actions>REPLY</actions>"
	for _, c := range []struct {
		dialect      planner.Dialect
		answer, want string
	}{
		{planner.XML{}, reply + "<text> a &lt; b &am", "a < b"},
		{planner.XML{}, reply + "<text>hi</text></response>", "hi"},
		{planner.XML{}, reply + "<thought>the <text> is private", ""},
		{planner.XML{}, reply + "<providers>FACTS</providers><text>a guess", ""},
		{planner.XML{}, "<response><actions>TASK, REPLY</actions><text>a guess", ""},
		{planner.XML{}, "<response><text>before the actions", ""},
		{planner.Tools{}, "<think>hm</think> hi <tool_call>{", "hi"},
		{planner.Tools{}, "a <b <tool_call>", "a <b"},
		{planner.Tools{}, "```xml\n" + reply + "<text>hi", "hi"},
		{planner.Tools{}, "```go\nx := 1", "```go\nx := 1"},
	} {
		if got := lastPreview(t, c.dialect, c.answer); got != c.want {
			t.Errorf("%T showed %q of %q, want %q", c.dialect, got, c.answer, c.want)
		}
	}
}

func FuzzPreviewOnlyGrows(f *testing.F) {
	for _, c := range slices.Concat(xmlCases, toolCases) {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, answer string) {
		if !utf8.ValidString(answer) || len(answer) > 300 {
			t.Skip()
		}
		for _, dialect := range dialects {
			lastPreview(t, dialect, answer)
			lastPreview(t, dialect, "<response><actions>REPLY</actions><text>"+answer)
		}
	})
}

func FuzzPreviewLeadsToTheReply(f *testing.F) {
	f.Add("a <text> thought", "Fish & chips <3 &amp; </text> plaît ")
	f.Fuzz(func(t *testing.T, thought, text string) {
		if !utf8.ValidString(thought+" "+text) || len(thought+text) > 300 {
			t.Skip()
		}
		xml := fmt.Sprintf("<response><thought>%s</thought><actions>REPLY</actions><text>%s</text></response>", html.EscapeString(thought), html.EscapeString(text))
		for _, dialect := range dialects {
			for _, answer := range []string{xml, "So " + text} {
				plan, err := dialect.Parse(input, elizago.ModelResponse{Text: answer})
				if answer != xml && (err != nil || dialect == planner.XML{}) {
					continue // Not every text is a well-formed answer.
				}
				if shown := lastPreview(t, dialect, answer); err != nil || !strings.HasPrefix(planner.ReplyText(plan.Calls[0].Call), shown) {
					t.Errorf("%T showed %q of %q, and planned %s", dialect, shown, answer, describe(plan, err))
				}
			}
		}
	})
}
