package terminal

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/plugintest"
)

var callLines = map[string]string{
	`/GO`:                               `{}`,
	`/GO a=1 b="two words" c='say "x"'`: `{"a":"1","b":"two words","c":"say \"x\""}`,
	`/GO url=http://x/?q=1 empty=`:      `{"empty":"","url":"http://x/?q=1"}`,
	`/GO {"n": [1]}`:                    `{"n": [1]}`,
	`/GO Oslo`:                          "",
	`/GO a="open`:                       "",
	`/GO {"n": `:                        "",
}

func TestParseCall(t *testing.T) {
	for line, want := range callLines {
		name, args, _ := splitCommand(line)
		if call, err := parseCall(name, args); string(call.Args) != want || err == nil && call.Action != "GO" {
			t.Errorf("%s gave %s %s, %v", line, call.Action, call.Args, err)
		}
	}
	if _, _, ok := splitCommand("/etc/hosts is a file"); ok {
		t.Error("a path was taken for a command")
	}
}

func FuzzParseCall(f *testing.F) {
	for line := range callLines {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		name, args, _ := splitCommand(line)
		if call, err := parseCall(name, args); err == nil && (!json.Valid(call.Args) || call.Args[0] != '{') {
			t.Errorf("got %s", call.Args)
		}
	})
}

func TestCompletion(t *testing.T) {
	h := plugintest.New(t, elizago.Plugin{Name: "none"})
	c := &Chat{agent: h.Runtime.(*engine.Agent)}
	for typed, want := range map[string]string{"/tr": "/trace ", "/mu": "/MUTE_ROOM ", "/upd": "/UPDATE_", "/zz": "", "tr": ""} {
		if got, ok := c.complete(typed); got != want || ok != (want != "") {
			t.Errorf("%s gave %q", typed, got)
		}
	}
}

func TestATraceShowsEachQuoteOnALine(t *testing.T) {
	got := describeSpan(engine.Span{Name: "RECALL", Quotes: []elizago.Quote{{Label: "Ann, 3 May", Reason: "has ticket", Text: "Ticket:\n4821"}}})
	if _, line, _ := strings.Cut(got, "\n"); strings.TrimSpace(line) != `Ann, 3 May (has ticket): "Ticket:\n4821"` {
		t.Errorf("got %q", got)
	}
}

func follow(updates ...elizago.Update) string {
	var out strings.Builder
	(&Screen{out: &out, log: &out}).follow("Ada", slices.Values(updates), false, func(text string) string { return text })
	return out.String()
}

func reply(content elizago.Content) elizago.Update {
	return elizago.Update{Kind: elizago.UpdateReply, Reply: elizago.Memory{Content: content}}
}

func TestADraftIsShownOnceUnlessTheReplyDiffers(t *testing.T) {
	piece := elizago.Update{Kind: elizago.UpdateText, Text: "Hel\x1b[2J"}
	if got := follow(piece, reply(elizago.Content{Text: piece.Text})); got != "Hel[2J\n" {
		t.Errorf("got %q", got)
	}
	if got := follow(piece, reply(elizago.Content{Text: "Goodbye"})); got != "Hel[2J\nGoodbye\n" {
		t.Errorf("got %q", got)
	}
}

func TestAnInlineImageIsSaved(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	path := strings.Trim(follow(reply(elizago.Content{Attachments: []elizago.Attachment{{URL: "data:image/png;base64,Y2F0"}}})), "[]\n")
	if data, err := os.ReadFile(path); string(data) != "cat" || !strings.HasSuffix(path, ".png") {
		t.Errorf("%s holds %q, %v", path, data, err)
	}
}
