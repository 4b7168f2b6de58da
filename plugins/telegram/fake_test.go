package telegram

import (
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	ct "github.com/elizago/elizago/connector/connectortest"
)

const token = "42:fake-secret"

// These chats are the supergroup that Elsewhere can become, and a channel's direct messages.
const supergroup, channelInbox = "1001234567890", "300"

type object = map[string]any

var (
	botUser = object{"id": 42, "is_bot": true, "first_name": "Ada", "username": "ada_bot"}
	people  = map[string]object{ct.Ann: {"id": 7, "first_name": "Ann"}, ct.Bob: {"id": 8, "first_name": "Bob"}}
	chats   = map[string]object{
		ct.Direct:    {"id": 7, "type": "private", "first_name": "Ann"},
		ct.Group:     {"id": -100, "type": "supergroup", "title": "Team", "is_forum": true},
		ct.Thread:    {"id": -100, "type": "supergroup", "title": "Team", "is_forum": true},
		ct.Elsewhere: {"id": -200, "type": "group", "title": "Others"},
		supergroup:   {"id": -1001234567890, "type": "supergroup", "title": "Others"},
		channelInbox: {"id": -300, "type": "supergroup", "title": "News", "is_direct_messages": true},
	}
)

// botAPI follows the Bot API's reference: an update is sent again until a later offset confirms it.
type botAPI struct {
	*ct.Record
	t      *testing.T
	server *httptest.Server
	// sent has the method and the entities of each post.
	sent chan string

	mu      sync.Mutex
	lastID  int
	updates []object
	files   map[string]string
	// unanswered has the ids of presses.
	unanswered map[string]bool
	// changed is closed when there is news for a poll.
	changed      chan struct{}
	drops        int
	hasWebhook   bool
	limitedUntil time.Time
	// privacyMode shows in getMe, and upgraded says that Elsewhere has become a supergroup.
	privacyMode, upgraded bool
	// local makes it a server with --local, and has the path of each file.
	local map[string]string
	// refuse may return the error for a request.
	refuse func(method string, r *http.Request) object
}

func newBotAPI(t *testing.T) *botAPI {
	api := &botAPI{
		Record: ct.NewRecord(), t: t, sent: make(chan string, 100),
		files: map[string]string{}, unanswered: map[string]bool{}, changed: make(chan struct{}), hasWebhook: true,
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/{bot}/{method}", api.serve)
	mux.HandleFunc("GET /file/bot"+token+"/documents/{id}", func(w http.ResponseWriter, r *http.Request) {
		api.mu.Lock()
		defer api.mu.Unlock()
		_, _ = io.WriteString(w, api.files[r.PathValue("id")])
	})
	api.server = httptest.NewServer(mux)
	t.Cleanup(api.server.Close)
	return api
}

func (api *botAPI) Settings() map[string]string {
	return map[string]string{"TELEGRAM_BOT_TOKEN": token, "TELEGRAM_API_ROOT": api.server.URL, "TELEGRAM_OWNER_IDS": ct.Ann}
}

func (api *botAPI) Only(chat string) map[string]string {
	return map[string]string{"TELEGRAM_ALLOWED_CHATS": `["-` + chat + `"]`}
}

func (api *botAPI) change(edit func()) {
	api.mu.Lock()
	defer api.mu.Unlock()
	edit()
	close(api.changed)
	api.changed = make(chan struct{})
}

func (api *botAPI) newID() (id int) {
	api.change(func() { api.lastID++; id = api.lastID })
	return id
}

func (api *botAPI) push(kind string, value any) {
	api.change(func() {
		api.lastID++
		api.updates = append(api.updates, object{"update_id": api.lastID, kind: value})
	})
}

func messageIn(chat string, id int, from object, text string) object {
	m := object{"message_id": id, "date": time.Now().Unix(), "chat": chats[chat], "from": from, "text": text}
	if chat == ct.Thread {
		m["is_topic_message"], m["message_thread_id"] = true, 101
		m["reply_to_message"] = object{"message_id": 101, "chat": chats[chat], "from": botUser, "forum_topic_created": object{"name": "Plans"}}
	}
	return m
}

// write sends a message that has more than text.
func (api *botAPI) write(chat, from string, fields object) {
	m := messageIn(chat, api.newID(), people[from], "")
	maps.Copy(m, fields)
	api.push("message", m)
}

// document can be downloaded, and has its name for an id.
func (api *botAPI) document(name, text string) object {
	api.change(func() { api.files[name] = text })
	return object{"file_id": name, "file_name": name, "mime_type": "text/plain", "file_size": len(text)}
}

func postedMessage(post ct.Post) object {
	id, _ := strconv.Atoi(post.ID)
	return messageIn(post.Chat, id, botUser, post.Text)
}

func (api *botAPI) Write(said ct.Message) string {
	id := api.newID()
	m := messageIn(said.Chat, id, people[said.From], said.Text)
	if said.Mentions { // The emoji takes two of the units in which entities are measured.
		m["text"], m["entities"] = "👋 @Ada_Bot "+said.Text, []object{{"type": "mention", "offset": 3, "length": 8}}
	}
	if said.ReplyTo != nil {
		m["reply_to_message"] = postedMessage(*said.ReplyTo)
	}
	if f := said.File; f != nil {
		api.change(func() { api.files[f.Name] = f.Data })
		m["document"] = object{"file_id": f.Name, "file_name": f.Name, "mime_type": f.MediaType, "file_size": len(f.Data)}
	}
	api.push("message", m)
	return strconv.Itoa(id)
}

func (api *botAPI) Press(person string, post ct.Post, label string) {
	id := strconv.Itoa(api.newID())
	api.change(func() { api.unanswered[id] = true })
	api.push("callback_query", object{"id": id, "from": people[person], "message": postedMessage(post), "chat_instance": "1", "data": post.Buttons[label]})
}

func (api *botAPI) Drop() { api.change(func() { api.drops++ }) }

func failure(code int, description string) object {
	return object{"ok": false, "error_code": code, "description": description}
}

func success(result any) object { return object{"ok": true, "result": result} }

func (api *botAPI) serve(w http.ResponseWriter, r *http.Request) {
	_ = r.ParseMultipartForm(1 << 20) // Other forms are read too.
	_, _ = io.Copy(io.Discard, r.Body)
	answer := api.answer(w, r)
	if code, failed := answer["error_code"].(int); failed {
		w.WriteHeader(code)
	}
	_ = json.NewEncoder(w).Encode(answer)
}

func (api *botAPI) answer(w http.ResponseWriter, r *http.Request) object {
	if r.PathValue("bot") != "bot"+token {
		return failure(401, "Unauthorized")
	}
	method := r.PathValue("method")
	api.mu.Lock()
	refuse, privacyMode, upgraded, local := api.refuse, api.privacyMode, api.upgraded, api.local
	api.mu.Unlock()
	if refuse != nil {
		if answer := refuse(method, r); answer != nil {
			return answer
		}
	}
	switch chat := r.FormValue("chat_id"); {
	case chat == "-"+ct.Elsewhere && upgraded:
		answer := failure(400, "Bad Request: group chat was upgraded to a supergroup chat")
		answer["parameters"] = object{"migrate_to_chat_id": chats[supergroup]["id"]}
		return answer
	case chat == "-"+channelInbox && (r.FormValue("direct_messages_topic_id") == "" || method == "sendChatAction"):
		api.t.Errorf("%s has no topic of the channel's direct messages", method)
		return failure(400, "Bad Request: message thread not found")
	}
	switch method {
	case "getMe":
		self := object{"can_join_groups": true, "can_read_all_group_messages": !privacyMode}
		maps.Copy(self, botUser)
		return success(self)
	case "getUpdates":
		return api.poll(r)
	case "getFile":
		id := r.FormValue("file_id")
		return success(object{"file_id": id, "file_path": cmp.Or(local[id], "documents/"+id)})
	case "sendMessage", "sendDocument", "sendPhoto":
		return api.post(w, r)
	case "editMessageReplyMarkup":
		api.Cleared <- r.FormValue("message_id")
		return success(object{"message_id": 1})
	case "deleteWebhook":
		api.change(func() { api.hasWebhook = false })
	case "sendChatAction":
		api.Typing <- chatOf(r)
	case "answerCallbackQuery":
		var open bool
		api.change(func() {
			open = api.unanswered[r.FormValue("callback_query_id")]
			delete(api.unanswered, r.FormValue("callback_query_id"))
		})
		if !open {
			return failure(400, "Bad Request: query is too old and response timeout expired or query ID is invalid")
		}
		api.Answers <- r.FormValue("text")
	default:
		return failure(404, "Not Found")
	}
	return success(true)
}

func (api *botAPI) poll(r *http.Request) object {
	offset, _ := strconv.Atoi(r.FormValue("offset"))
	for {
		api.mu.Lock()
		api.updates = slices.DeleteFunc(api.updates, func(update object) bool { return update["update_id"].(int) < offset })
		updates, changed, hasWebhook, dropped := slices.Clone(api.updates), api.changed, api.hasWebhook, api.drops > 0
		api.drops = 0
		api.mu.Unlock()
		switch {
		case dropped:
			panic(http.ErrAbortHandler)
		case hasWebhook:
			return failure(409, "Conflict: can't use getUpdates method while webhook is active")
		case len(updates) > 0:
			return success(updates[:min(len(updates), 100)])
		}
		select {
		case <-changed:
		case <-r.Context().Done():
			return success([]object{})
		}
	}
}

func chatOf(r *http.Request) string {
	if topic := r.FormValue("direct_messages_topic_id"); topic != "" {
		return channelInbox + "/" + topic
	}
	return cmp.Or(r.FormValue("message_thread_id"), strings.TrimPrefix(r.FormValue("chat_id"), "-"))
}

func (api *botAPI) post(w http.ResponseWriter, r *http.Request) object {
	api.change(func() {
		if time.Now().Before(api.limitedUntil) {
			api.t.Error("the bot did not wait for as long as it was told")
		}
	})
	if api.Inject(w, r) == ct.Limited {
		api.change(func() { api.limitedUntil = time.Now().Add(time.Second) })
		answer := failure(429, "Too Many Requests: retry after 1")
		answer["parameters"] = object{"retry_after": 1}
		return answer
	}
	id := api.newID()
	post := ct.Post{ID: strconv.Itoa(id), Chat: chatOf(r), Text: r.FormValue("text"), Buttons: map[string]string{}}
	if width(post.Text) > 4096 {
		return failure(400, "Bad Request: message is too long")
	}
	var reply struct {
		MessageID json.Number `json:"message_id"`
	}
	var markup struct {
		Rows [][]map[string]string `json:"inline_keyboard"`
	}
	_, _ = json.Unmarshal([]byte(r.FormValue("reply_parameters")), &reply), json.Unmarshal([]byte(r.FormValue("reply_markup")), &markup)
	post.ReplyTo = reply.MessageID.String()
	for _, button := range slices.Concat(markup.Rows...) {
		if post.Buttons[button["text"]] = button["callback_data"]; len(button["callback_data"]) > 64 {
			return failure(400, "Bad Request: BUTTON_DATA_INVALID")
		}
	}
	if file, header, err := r.FormFile(strings.ToLower(strings.TrimPrefix(r.PathValue("method"), "send"))); err == nil {
		data, _ := io.ReadAll(file)
		post.File = &ct.File{Name: header.Filename, Data: string(data)}
	}
	api.sent <- r.PathValue("method") + r.FormValue("entities")
	api.Posts <- post
	return success(object{"message_id": id})
}
