package openai

import (
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/server/api"
)

func draft(text string) elizago.Update { return elizago.Update{Kind: elizago.UpdateText, Text: text} }

func reply(text string, attachments ...elizago.Attachment) elizago.Update {
	return elizago.Update{Kind: elizago.UpdateReply, Reply: elizago.Memory{Content: elizago.Content{Text: text, Attachments: attachments}}}
}

func TestPiecesAddUpToAWhole(t *testing.T) {
	picture := elizago.Attachment{Title: "a [cat]", ContentType: "image/png", URL: "/cat>.png"}
	for name, test := range map[string]struct {
		updates []elizago.Update
		want    []string
	}{
		"two replies":      {[]elizago.Update{draft("On"), draft("e."), reply("One."), draft("Two."), reply("Two.")}, []string{"On", "e.", "\n\nTwo."}},
		"a partial draft":  {[]elizago.Update{draft("On"), reply("One.")}, []string{"On", "e."}},
		"space at the end": {[]elizago.Update{draft("\n"), draft("A "), draft("b\n"), reply("A b")}, []string{"A", " b"}},
		"a draft given up": {[]elizago.Update{draft("Hel"), reply("Hi.")}, []string{"Hel", "\n\nHi."}},
		"an image":         {[]elizago.Update{draft("See"), reply("See", picture)}, []string{"See", "\n\n![a \\[cat\\]](</cat%3E.png>)"}},
	} {
		var text joiner
		var got []string
		for _, update := range test.updates {
			if piece := text.add(update); piece != "" {
				got = append(got, piece)
			}
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestAQuietStreamIsKeptAlive(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := httptest.NewRecorder()
		startStream(w, Heading{}).relay(nil, func(yield func(elizago.Update) bool) {
			time.Sleep(api.KeepAlive * 5 / 2)
			yield(reply("Done."))
		})
		if got := w.Body.String(); strings.Count(got, "\n\n: ") != 2 || !strings.Contains(got, "Done.") {
			t.Errorf("got %s", got)
		}
	})
}

func TestAnImageInAnAnswerIsNotReadBackAsText(t *testing.T) {
	said := markdown(reply("Here.", elizago.Attachment{Title: "Cat", ContentType: "image", URL: "data:image/png;base64,Y2F0"}).Reply.Content)
	if got := agentLine(said).text; got != "Here.\n\n![Cat]()" {
		t.Errorf("got %q", got)
	}
}
