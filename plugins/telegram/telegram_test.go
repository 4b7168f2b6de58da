package telegram

import (
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/elizago/elizago"
	ct "github.com/elizago/elizago/connector/connectortest"
	"github.com/elizago/elizago/plugintest"
)

func TestConnector(t *testing.T) {
	if testing.Short() {
		t.Skip("it waits out rate limits")
	}
	ct.Run(t, spec(), func(t *testing.T) ct.Fake { return newBotAPI(t) })
}

func start(t *testing.T) (*botAPI, *plugintest.Harness) {
	t.Parallel()
	api := newBotAPI(t)
	return api, ct.NewAgent(t, Plugin(), api).StartEchoing()
}

func (api *botAPI) tell(text string) {
	api.Write(ct.Message{Chat: ct.Direct, From: ct.Ann, Text: text})
}

func (api *botAPI) refuses(refuse func(method string, r *http.Request) object) {
	api.change(func() { api.refuse = refuse })
}

func TestRejectedFormattingFallsBackToPlainText(t *testing.T) {
	api, _ := start(t)
	api.tell("a **bold** word")
	api.Expect(t, "a bold word")
	if sent, want := <-api.sent, `sendMessage[{"type":"bold","offset":2,"length":4}]`; sent != want {
		t.Errorf("sent %s, want %s", sent, want)
	}

	api.refuses(func(_ string, r *http.Request) object {
		if r.FormValue("entities") != "" {
			return failure(400, "Bad Request: can't parse entities")
		}
		return nil
	})
	api.tell("a **bold** word")
	api.Expect(t, "a **bold** word")
}

func TestRefusedPhotoGoesAsDocumentOrLink(t *testing.T) {
	api, h := start(t)
	api.tell("hello")
	api.Expect(t, "hello")
	api.refuses(func(method string, _ *http.Request) object {
		if method == "sendPhoto" {
			return failure(400, "Bad Request: IMAGE_PROCESS_FAILED")
		}
		return nil
	})
	_, err := h.Runtime.Send(t.Context(), roomID(h, ct.Direct), elizago.Content{Attachments: []elizago.Attachment{
		{URL: "data:image/svg+xml,%3Csvg%2F%3E"}, {URL: "https://example.com/a_b_c.png", ContentType: "image"},
	}})
	if err != nil {
		t.Fatal(err)
	}
	if file := api.Expect(t, "").File; file == nil || *file != (ct.File{Name: "file.svg", Data: "<svg/>"}) {
		t.Errorf("the file is %+v", file)
	}
	api.Expect(t, "https://example.com/a_b_c.png")
}

func TestBlockedBotIsAnErrorWithoutTheToken(t *testing.T) {
	api, h := start(t)
	api.tell("hello")
	api.Expect(t, "hello")
	api.refuses(func(method string, _ *http.Request) object {
		if method == "sendMessage" {
			return failure(403, "Forbidden: bot was blocked by the user")
		}
		return nil
	})
	_, err := h.Runtime.Send(t.Context(), roomID(h, ct.Direct), elizago.Content{Text: "Psst"})
	if err == nil || !strings.Contains(err.Error(), "blocked by the user") || strings.Contains(err.Error(), token) {
		t.Errorf("the error is %v", err)
	}
}

func TestOddUpdatesHoldNothingUp(t *testing.T) {
	api, _ := start(t)
	with := func(fields object) { api.write(ct.Direct, ct.Ann, fields) }
	api.push("message", "no object")
	api.push("business_gift", object{})
	with(object{"new_chat_title": "Renamed"})
	with(object{"sticker": object{"file_id": "s", "emoji": "🎉"}})
	with(object{"location": object{"latitude": 59.9, "longitude": 10.75}})
	with(object{"dice": object{"emoji": "🎲", "value": 4}})
	with(object{"checklist": object{"title": "Trip", "tasks": []object{{"text": "Pack", "completion_date": 1}, {"text": "Go"}}}})
	with(object{"text": "see this", "entities": []object{
		{"type": "text_link", "offset": 4, "length": 4, "url": "https://example.com"}, {"type": "mention", "offset": 7, "length": 99},
	}})
	api.Expect(t, "(a sticker) 🎉", "(a location) 59.9, 10.75", "(a throw) 🎲 4", "(a checklist) Trip\n• [x] Pack\n• [ ] Go", "see this\n(\"this\" links to https://example.com)")
}

func TestFilesLeaveNeitherBytesNorTokenBehind(t *testing.T) {
	t.Parallel()
	api := newBotAPI(t)
	h := ct.NewAgent(t, Plugin(), api).Start()
	api.Write(ct.Message{Chat: ct.Direct, From: ct.Ann, File: &ct.File{Name: "list.txt", MediaType: "text/plain", Data: "Buy oats."}})
	huge := messageIn(ct.Direct, api.newID(), people[ct.Ann], "")
	huge["document"] = object{"file_id": "huge", "file_name": "huge.txt", "file_size": maxDownload + 1}
	api.push("message", huge)
	api.Expect(t, "OK.", "OK.\n\n(Not read: huge.txt: it is larger than the 20 MB that a bot may download)")
	if prompt := h.Prompt(); !strings.Contains(prompt, "larger than the 20 MB") {
		t.Errorf("the model is not told why a file is missing:\n%s", prompt)
	}
	first, err := h.Runtime.Store().Memories(t.Context(), elizago.MemoryQuery{RoomID: roomID(h, ct.Direct), OldestFirst: true, Limit: 1})
	if err != nil {
		t.Fatal(err)
	}
	if file := first[0].Content.Attachments[0]; file.URL != "" || file.Text != "Buy oats." {
		t.Errorf("the stored attachment is %+v, want only its text", file)
	}
}

func TestStartsDuringAnOutage(t *testing.T) {
	t.Parallel()
	api := newBotAPI(t)
	var calls atomic.Int32
	api.refuses(func(string, *http.Request) object {
		switch calls.Add(1) {
		case 1, 2:
			return failure(502, "Bad Gateway")
		case 5:
			return failure(409, "Conflict: terminated by other getUpdates request")
		}
		return nil
	})
	ct.NewAgent(t, Plugin(), api).StartEchoing()
	api.tell("hello")
	api.Expect(t, "hello")
}

func TestBadSettingsStopTheAgent(t *testing.T) {
	t.Parallel()
	api := newBotAPI(t)
	for _, bad := range [][3]string{
		{"TELEGRAM_BOT_TOKEN", "42:wrong-secret", "@BotFather"},
		{"TELEGRAM_BOT_TOKEN", "secret/../x", "digits, a colon"},
		{"TELEGRAM_BOT_TOKEN", "4242", "digits, a colon"},
		{"TELEGRAM_ALLOWED_CHATS", "7,@team", "entry 2"},
		{"TELEGRAM_OWNER_IDS", "ann", "numeric ids"},
		{"TELEGRAM_API_ROOT", "127.0.0.1", "must be a URL"},
	} {
		name, value, want := bad[0], bad[1], bad[2]
		_, err := plugintest.Start(t, Plugin(), plugintest.WithSettings(api.Settings()), plugintest.WithSettings(map[string]string{name: value}))
		if err == nil || !strings.Contains(err.Error(), name) || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), value) {
			t.Errorf("%s=%s: the error is %v, want one with the name and %q", name, value, err, want)
		}
	}
}

type logging struct {
	elizago.Runtime
	log *slog.Logger
}

func (l logging) Logger() *slog.Logger { return l.log }

func TestPrivacyModeIsWarnedOf(t *testing.T) {
	t.Parallel()
	api := newBotAPI(t)
	h := plugintest.New(t, elizago.Plugin{Name: "none"}, plugintest.WithSettings(api.Settings()))
	for _, on := range []bool{true, false} {
		api.change(func() { api.privacyMode = on })
		var log strings.Builder
		platform, err := open(logging{h.Runtime, slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelWarn}))}, token)
		if err == nil {
			err = platform.Identify(t.Context())
		}
		if err != nil || strings.Contains(log.String(), "/setprivacy") != on {
			t.Errorf("with the mode on=%t, the error is %v and the log has %q", on, err, &log)
		}
	}
}

// roomID is derived from the platform's key as in ElizaOS.
func roomID(h *plugintest.Harness, key string) elizago.ID {
	return elizago.ScopedID(h.Runtime.AgentID(), key)
}
