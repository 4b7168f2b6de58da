package engine_test

import (
	"context"
	"encoding/json"
	"testing"
	"time"

	"github.com/elizago/elizago"
)

func costing(tokens int, then answer) answer {
	return func(ctx context.Context, request elizago.ModelRequest) (elizago.ModelResponse, error) {
		response, err := then(ctx, request)
		response.Usage = elizago.Usage{Input: tokens - 1, Output: 1}
		return response, err
	}
}

func TestDailyTokenLimitHoldsAcrossARestartAndLiftsAtMidnight(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.env["DAILY_TOKEN_LIMIT"] = "100"
		f.start()
		equal(t, f.ask("one", costing(60, say("a"))).Usage, elizago.Usage{Input: 59, Output: 1})
		replied(t, f.ask("two", costing(60, say("b"))), "b")
		f.crash()
		f.start()
		refused := message(home, "three")
		wraps(t, f.answer(refused).Err, elizago.ErrTokenLimit)
		stored, err := f.Admin().Outcome(t.Context(), refused.Message.ID) // Another node reads this.
		must(t, err)
		wraps(t, stored.Err, elizago.ErrTokenLimit)
		<-time.After(24 * time.Hour)
		replied(t, f.ask("four", say("d")), "d")
	})
}

func TestDailyTokenLimitEstimatesWhatIsNotReported(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.env["DAILY_TOKEN_LIMIT"] = "10"
		f.start()
		f.ask("one", say("a"))
		wraps(t, f.ask("two").Err, elizago.ErrTokenLimit)
	})
}

func TestATextModelWritesObjectsThatFitTheSchema(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.start()
		request := elizago.ModelRequest{Prompt: "Count.", Schema: json.RawMessage(`{"type":"object","properties":{"n":{"type":"integer"}},"required":["n"]}`)}
		f.model.will(raw(`{"count": 3}`), raw("Sure:\n```json\n{\"n\": \"3\"}\n```"), raw("no"), raw("never"))
		response, err := f.UseModel(t.Context(), elizago.ObjectSmall, request)
		must(t, err)
		equal(t, response.Text, `{"n":3}`)
		mentions(t, f.model.prompt(1), `"required":["n"]`, "missing properties")

		_, err = f.UseModel(t.Context(), elizago.ObjectLarge, request)
		mentions(t, err, "unusable 2 times")
	})
}

func TestAttachmentsArePutIntoWords(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		echo := func(_ context.Context, _ elizago.Runtime, request elizago.ModelRequest) (elizago.ModelResponse, error) {
			if string(request.Media.Data) == "bad" {
				return elizago.ModelResponse{}, errBoom
			}
			return elizago.ModelResponse{Text: request.Media.Type + " of " + string(request.Media.Data) + request.Media.URL}, nil
		}
		f.start(elizago.Model{Type: elizago.ImageDescription, Handler: echo}, elizago.Model{Type: elizago.Transcription, Handler: echo})
		incoming := message(home, "look")
		for _, link := range []string{
			"data:image/png;base64,Y2F0", "/media/none.jpg", "data:audio/ogg,hello", "data:,two%20words",
			"data:image/png,bad", "file:///etc/cat.png",
		} {
			incoming.Message.Content.Attachments = append(incoming.Message.Content.Attachments, elizago.Attachment{URL: link})
		}
		run := f.answer(incoming, say("nice"))
		replied(t, run, "nice")
		mentions(t, f.model.prompt(0), "image/png of cat")

		stored, err := f.Store().Memory(t.Context(), run.Replies[0].Content.InReplyTo)
		must(t, err)
		var words []string
		for _, attachment := range stored.Content.Attachments {
			words = append(words, attachment.Description+attachment.Text)
		}
		lists(t, words, "image/png of cat", "", "audio/ogg of hello", "two words", "", "")
	})
}

func TestEncryptedSecretsOpenAfterARestartAndStayOutOfTheLog(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.start()
		sealed := f.Encrypt("open sesame")
		omits(t, sealed, "sesame")
		f.crash()
		f.start()
		plain, err := f.Decrypt(sealed)
		must(t, err)
		equal(t, plain, "open sesame")
		f.Logger().Error("using " + plain)
		mentions(t, f.logs.String(), "using [redacted]")
		if _, err := f.Decrypt("open sesame"); err == nil {
			t.Error("plain text was decrypted")
		}
	})
}

func TestAPlanInJSONIsReadButOtherJSONIsAReply(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.env["PLANNER"] = "xml"
		f.start(f.action("WAVE", speaks("waved")))
		replied(t, f.ask("1", raw("```json\n{\"user\": \"Ada\", \"text\": \"a < b\", \"action\": \"NONE\"}\n```")), "a < b")
		replied(t, f.ask("2", raw(`{"thought": "t", "actions": ["REPLY", "WAVE"], "text": "hi"}`)), "hi", "waved")
		replied(t, f.ask("3", raw(`{"text": "asked for"}`)), `{"text": "asked for"}`)
	})
}

func TestTextBesideATerminalActionIsSaid(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.env["PLANNER"] = "xml"
		f.start()
		replied(t, f.ask("hush", raw("<response><actions>MUTE_ROOM</actions><text>bye</text></response>")), "bye")
	})
}

func TestXMLBesideANativeCallIsUnwrapped(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.chat = true
		f.start(f.action("WAVE", speaks("waved")))
		replied(t, f.ask("hi", plan("<response><thought>private</thought><text>hello</text></response>", "WAVE")), "hello", "waved")
	})
}

func TestFieldsListedAsActionsAreNoFailure(t *testing.T) {
	scenario(t, func(t *testing.T, f *fixture) {
		f.env["PLANNER"] = "xml"
		f.start()
		replied(t, f.ask("hi", raw("<response><actions>REPLY, TEXT, text</actions><text>hello</text></response>")), "hello")
	})
}
