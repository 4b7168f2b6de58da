//go:build long

package compat

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestTelegram(t *testing.T) {
	onNodeAndBun(t, func(t *testing.T, runtime string) {
		a := newAgent(t, core172, "telegram")
		api := newTelegram(t)
		a.settings["PLUGIN_RUNTIME"] = runtime
		a.settings["TELEGRAM_API_ROOT"], a.settings["TELEGRAM_BOT_TOKEN"] = api.URL, "123456:test-token"
		a.start()

		api.incoming <- "ping"
		select {
		case text := <-api.sent:
			a.want(text, "pong")
		case <-a.ctx.Done():
			t.Fatal("the bot sent no message")
		}
	})
}

// telegram is a Bot API with one private chat.
type telegram struct {
	*httptest.Server
	incoming, sent chan string
}

func newTelegram(t *testing.T) *telegram {
	api := &telegram{incoming: make(chan string, 1), sent: make(chan string, 16)}
	bot := object{"id": 1, "is_bot": true, "first_name": "Ada", "username": "ada_bot"}
	ann := object{"id": 7, "is_bot": false, "first_name": "Ann", "username": "ann"}
	message := func(id int, from object, text string) object {
		chat := object{"id": 7, "type": "private", "first_name": "Ann", "username": "ann"}
		return object{"message_id": id, "date": 1735689600, "chat": chat, "from": from, "text": text}
	}

	mux := http.NewServeMux()
	mux.HandleFunc("/{bot}/{method}", func(w http.ResponseWriter, r *http.Request) {
		// Only once the body has been read does the context end with the connection.
		body, _ := io.ReadAll(r.Body)
		var result any = true
		switch r.PathValue("method") {
		case "getMe":
			result = bot
		case "getUpdates":
			select {
			case text := <-api.incoming:
				result = []object{{"update_id": 1, "message": message(1, ann, text)}}
			case <-r.Context().Done():
				return
			case <-t.Context().Done():
				result = []object{}
			}
		case "sendMessage":
			var params struct{ Text string }
			_ = json.Unmarshal(body, &params)
			api.sent <- params.Text
			result = message(2, bot, params.Text)
		}
		writeJSON(w, object{"ok": true, "result": result})
	})
	api.Server = httptest.NewServer(mux)
	t.Cleanup(api.Close)
	return api
}
