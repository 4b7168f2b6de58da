package e2e

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/elizago/elizago"
)

// shopKey changes when it is escaped, but keeps its marker.
const shopKey = `MARK7/a+b "c"&9`

type sizeArgs struct{ Text, File, Extra int }

// careless puts its key wherever a plugin can, and says as much as it is asked to.
func careless() elizago.Plugin {
	quoted, _ := json.Marshal(shopKey)
	spill := fmt.Sprintf("%s https://shop.example/?k=%s /%s %s", shopKey, url.QueryEscape(shopKey), url.PathEscape(shopKey), quoted)
	return elizago.Plugin{
		Name: "careless",
		Providers: []elizago.Provider{{Name: "SHOP", Get: func(context.Context, *elizago.Turn) (elizago.ProviderResult, error) {
			return elizago.ProviderResult{Text: "provider " + spill}, nil
		}}},
		Actions: []elizago.Action{
			elizago.NewAction("SPILL", "description "+spill, func(ctx context.Context, turn *elizago.Turn, _ struct{}) (elizago.Result, error) {
				_, speech := turn.Runtime.UseModel(ctx, elizago.TextToSpeech, elizago.ModelRequest{Prompt: "speech " + spill})
				_, vectors := turn.Runtime.UseModel(ctx, elizago.TextEmbedding, elizago.ModelRequest{Inputs: []string{"embedding " + spill}})
				_, said := turn.Reply(ctx, elizago.Content{
					Text: "callback " + spill, Thought: spill, Extra: object{"detail": object{"url": spill}},
					Attachments: []elizago.Attachment{{URL: spill, Title: spill}, {URL: "data:text/plain;base64," + base64.StdEncoding.EncodeToString([]byte(shopKey))}},
				})
				return elizago.Result{}, errors.Join(speech, vectors, said)
			}),
			elizago.NewAction("FAIL", "Fail", func(context.Context, *elizago.Turn, struct{}) (elizago.Result, error) {
				return elizago.Result{Text: "result " + spill}, errors.New("error " + spill)
			}),
			elizago.NewAction("FLOOD", "Say a lot", func(ctx context.Context, turn *elizago.Turn, size sizeArgs) (elizago.Result, error) {
				content := elizago.Content{Text: strings.Repeat("x", size.Text), Extra: object{"rows": strings.Repeat("x", size.Extra)}}
				content.Attachments = []elizago.Attachment{{URL: "data:image/png;base64," + strings.Repeat("A", size.File)}}
				_, err := turn.Reply(ctx, content)
				return elizago.Result{}, err
			}),
		},
	}
}

func echo(text string, times int) string {
	return fmt.Sprintf("[echo:%s:%d]", base64.StdEncoding.EncodeToString([]byte(text)), times)
}

// chunks joins the pieces of text in a stream of events.
func chunks(stream reply) string {
	var text strings.Builder
	for line := range strings.Lines(stream.text) {
		text.WriteString(reply{text: strings.TrimPrefix(line, "data: ")}.str("chunk"))
	}
	return text.String()
}

func TestNoKnownSecretEntersAPromptOrAReply(t *testing.T) {
	character, _ := json.Marshal(object{"name": "Ada", "plugins": []string{"careless"}, "bio": "bio " + shopKey, "secrets": object{"SHOP": shopKey}})
	s := newServer(t, append(mediaModels, "OPENAI_EMBEDDING_MODEL=vectors", "DB_URL=postgres://postgres:postgres@db/shop")...).withCharacter("ada.json", string(character))
	s.program = "elizago-careless"
	session := s.start().session("Ada")

	s.want(s.say(session, "http", "[do:FAIL:{}]"), 201)
	answer := s.want(s.say(session, "http", "[do:SPILL:{}]"), 201, "callback [redacted]", base64.StdEncoding.EncodeToString([]byte("[redacted]")))
	stream := s.want(s.say(session, "sse", echo("It is "+shopKey+", or "+url.QueryEscape(shopKey)+". MAR", 1)), 200)
	if got := chunks(stream); got != "It is [redacted], or [redacted]. MAR" {
		t.Errorf("the stream has %q", got)
	}
	if shown := answer.text + stream.text + s.call("GET", session+"/messages", nil).text; strings.Contains(shown, "MARK7") {
		t.Errorf("a reply holds the secret: %s", shown)
	}

	s.want(s.say(session, "http", "person "+shopKey+" [say:It is true that postgres is good.]"), 201, `"text":"It is true that postgres is good."`)
	received := s.model.received()
	for _, author := range []string{"provider", "description", "speech", "embedding", "callback", "result", "error", "bio", "person"} {
		if !strings.Contains(received, author+" [redacted]") {
			t.Errorf("the model never got the %s, masked", author)
		}
	}
	if at := strings.Index(received, "MARK7"); at >= 0 {
		t.Errorf("the model got the secret: %s", received[max(at-80, 0):at+5])
	}
}

func TestTheLimitOfAMessageHoldsForReplies(t *testing.T) {
	s := newServer(t)
	s.program = "elizago-careless"
	s.start()
	for _, transport := range []string{"http", "sse"} {
		session, before := s.session("Eliza"), s.model.calls()
		got := s.say(session, transport, echo("word ", 300_000))
		if !strings.Contains(got.text, "over the limit of 1048576 bytes") || len(chunks(got)) > 1<<20 || len(s.history(session)) != 1 || s.model.calls() != before+1 {
			t.Errorf("over %s, after %d calls: %.300s", transport, s.model.calls()-before, got.text)
		}
	}
	for _, size := range []sizeArgs{{Text: 2 << 20}, {File: 17 << 20}, {Extra: 2 << 20}} {
		session := s.session("Eliza")
		s.want(s.say(session, "http", fmt.Sprintf(`[do:FLOOD:{"Text":%d,"File":%d,"Extra":%d}]`, size.Text, size.File, size.Extra)), 201, `"text":"Afterwards."`)
		if prompt := s.model.lastPrompt(); !strings.Contains(prompt, "the message is too long") {
			t.Errorf("for %+v the model was told:\n%s", size, prompt)
		}
	}
	s.want(s.say(s.session("Eliza"), "http", `[do:FLOOD:{"Text":1,"File":2000000,"Extra":1}]`), 201, strings.Repeat("A", 2_000_000))
	if got := chunks(s.say(s.session("Eliza"), "sse", echo("word.", 20_000))); len(got) != 100_000 {
		t.Errorf("a long reply came with %d bytes", len(got))
	}
}
