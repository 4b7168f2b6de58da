package discord

import (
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
	"unicode/utf16"

	ct "github.com/elizago/elizago/connector/connectortest"
)

const token, applicationID, guildID, botRole, otherBot = "fake.bot.token", "43", "50", "51", "9"

// These threads of the group are archived, so the guild's description lacks them.
const closedThread, privateThread = "61", "62"

type object = map[string]any

var (
	botUser = object{"id": "42", "username": "ada_bot", "global_name": nil, "bot": true}
	people  = map[string]object{
		ct.Ann: {"id": ct.Ann, "username": "ann1", "global_name": "Ann"}, ct.Bob: {"id": ct.Bob, "username": "Bob", "global_name": nil},
		otherBot: {"id": otherBot, "username": "Robot", "bot": true},
	}
	theGuild = object{"id": guildID, "name": "Team", "roles": []object{{"id": guildID}, {"id": botRole, "tags": object{"bot_id": "42"}}}}
	channels = map[string]object{
		ct.Group:      {"id": ct.Group, "type": 0, "name": "general", "guild_id": guildID, "parent_id": nil},
		ct.Thread:     {"id": ct.Thread, "type": 11, "name": "Plans", "guild_id": guildID, "parent_id": ct.Group},
		ct.Elsewhere:  {"id": ct.Elsewhere, "type": 0, "name": "others", "guild_id": guildID, "parent_id": nil},
		closedThread:  {"id": closedThread, "type": 11, "name": "Solved", "guild_id": guildID, "parent_id": ct.Group},
		privateThread: {"id": privateThread, "type": 12, "name": "Ticket", "guild_id": guildID, "parent_id": ct.Group},
	}
)

// fakeDiscord follows Discord's reference for the HTTP API. Its gateway is in a file of its own.
type fakeDiscord struct {
	*ct.Record
	fakeGateway
	t      *testing.T
	server *httptest.Server

	mu     sync.Mutex
	lastID uint64
	// history has each channel's messages, oldest first, and nonces each post.
	history    map[string][]object
	nonces     map[string]object
	files      map[string]string
	unanswered map[string]bool
	// acknowledged has the tokens of the presses that can be followed up.
	acknowledged map[string]bool
	// readingHistory, if set, is called before a page of history is served.
	readingHistory func()
	// exhausts makes each post use up its rate limit.
	exhausts     bool
	limitedUntil time.Time
	// lacksRights takes away those to read the history and to attach files.
	lacksRights bool
}

func newDiscord(t *testing.T) *fakeDiscord {
	d := &fakeDiscord{
		Record: ct.NewRecord(), fakeGateway: newGateway(), t: t,
		history: map[string][]object{}, nonces: map[string]object{}, files: map[string]string{}, unanswered: map[string]bool{},
		acknowledged: map[string]bool{},
	}
	mux := http.NewServeMux()
	route := func(method, path string, answer func(http.ResponseWriter, *http.Request) (int, any)) {
		mux.HandleFunc(method+" /api/v10"+path, func(w http.ResponseWriter, r *http.Request) {
			status, body := 401, any(object{"code": 0, "message": "401: Unauthorized"})
			if r.Header.Get("Authorization") == "Bot "+token && strings.HasPrefix(r.UserAgent(), "DiscordBot (") {
				status, body = answer(w, r)
			}
			w.WriteHeader(status)
			_ = json.NewEncoder(w).Encode(body)
		})
	}
	get := func(path string, find func(*http.Request) any) {
		route("GET", path, func(_ http.ResponseWriter, r *http.Request) (int, any) {
			d.mu.Lock()
			defer d.mu.Unlock()
			return 200, find(r)
		})
	}
	get("/users/@me", func(*http.Request) any { return botUser })
	get("/guilds/"+guildID, func(*http.Request) any { return theGuild })
	get("/channels/{channel}", func(r *http.Request) any { return channels[r.PathValue("channel")] })
	route("GET", "/channels/{channel}/messages", d.page)
	get("/channels/{channel}/threads/archived/public", func(r *http.Request) any { return d.archived(r, closedThread) })
	get("/channels/{channel}/users/@me/threads/archived/private", func(r *http.Request) any { return d.archived(r, privateThread) })
	get("/gateway/bot", d.locateGateway)
	route("POST", "/channels/{channel}/messages", d.create)
	route("PATCH", "/channels/{channel}/messages/{id}", d.edit)
	route("POST", "/interactions/{id}/{token}/callback", d.acknowledge)
	route("POST", "/webhooks/"+applicationID+"/{token}", d.followUp)
	route("POST", "/channels/{channel}/typing", func(_ http.ResponseWriter, r *http.Request) (int, any) {
		d.Typing <- r.PathValue("channel")
		return 204, nil
	})
	mux.HandleFunc("GET /attachments/{name}", func(w http.ResponseWriter, r *http.Request) {
		d.locked(func() { _, _ = io.WriteString(w, d.files[r.PathValue("name")]) })
	})
	mux.HandleFunc("GET /socket/{kind}", d.serveGateway)
	d.server = httptest.NewUnstartedServer(mux)
	d.server.Start() // After the assignment, which the handlers read.
	t.Cleanup(d.server.Close)
	return d
}

func (d *fakeDiscord) locked(do func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	do()
}

func (d *fakeDiscord) Settings() map[string]string {
	return map[string]string{"DISCORD_API_TOKEN": token, "DISCORD_API_ROOT": d.server.URL + "/api/v10", "DISCORD_OWNER_IDS": ct.Ann}
}

func (d *fakeDiscord) Only(chat string) map[string]string {
	return map[string]string{"CHANNEL_IDS": chat}
}

func (d *fakeDiscord) newID() string {
	d.lastID = max(d.lastID+1, uint64(time.Now().UnixMilli()-1420070400000)<<22)
	return strconv.FormatUint(d.lastID, 10)
}

// add makes a message of some fields. The caller holds the lock.
func (d *fakeDiscord) add(chat string, fields object) object {
	m := object{"id": d.newID(), "type": 0, "channel_id": chat}
	maps.Copy(m, fields)
	d.history[chat] = append(d.history[chat], m)
	event := maps.Clone(m)
	if chat != ct.Direct {
		event["guild_id"] = guildID
	}
	d.dispatch("MESSAGE_CREATE", event)
	return m
}

// Write waits for the bot's first session, before which it would not hear of a message.
func (d *fakeDiscord) Write(said ct.Message) string {
	m := object{"author": people[said.From], "content": said.Text}
	if said.Mentions {
		m["content"], m["mentions"] = "<@42> "+said.Text, []object{botUser}
	}
	if post := said.ReplyTo; post != nil {
		m["type"], m["mentions"], m["referenced_message"] = 19, []object{botUser}, object{"id": post.ID, "author": botUser, "content": post.Text}
	}
	if f := said.File; f != nil {
		d.locked(func() { d.files[f.Name] = f.Data })
		m["attachments"] = []object{{"id": "1", "filename": f.Name, "content_type": f.MediaType + "; charset=utf-8", "url": d.server.URL + "/attachments/" + f.Name}}
	}
	return d.write(said.Chat, m)
}

func (d *fakeDiscord) write(chat string, fields object) (id string) {
	ct.Next(d.t, d.identified)
	d.locked(func() { id = d.add(chat, fields)["id"].(string) })
	return id
}

func (d *fakeDiscord) Press(person string, post ct.Post, label string) {
	d.locked(func() {
		id := d.newID()
		press := object{"id": id, "type": 3, "application_id": applicationID, "token": "t" + id, "channel_id": post.Chat}
		press["data"] = object{"custom_id": post.Buttons[label], "component_type": 2}
		if post.Chat == ct.Direct {
			press["user"] = people[person]
		} else {
			press["guild_id"], press["member"] = guildID, object{"user": people[person], "permissions": "8"}
		}
		d.unanswered[id+"/t"+id] = true
		d.dispatch("INTERACTION_CREATE", press)
	})
}

func (d *fakeDiscord) page(_ http.ResponseWriter, r *http.Request) (int, any) {
	var reading func()
	if d.locked(func() { reading = d.readingHistory }); reading != nil {
		reading()
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	limit, _ := strconv.Atoi(r.FormValue("limit"))
	page := []object{}
	for _, m := range slices.Backward(d.history[r.PathValue("channel")]) {
		if before := r.FormValue("before"); len(page) < min(limit, 100) && (before == "" || m["id"].(string) < before) {
			page = append(page, m)
		}
	}
	return 200, page
}

func (d *fakeDiscord) describe(id string) object {
	c := maps.Clone(channels[id])
	c["last_message_id"] = nil
	if history := d.history[id]; len(history) > 0 {
		c["last_message_id"] = history[len(history)-1]["id"]
	}
	return c
}

func (d *fakeDiscord) archived(r *http.Request, thread string) object {
	threads := []object{}
	if channels[thread]["parent_id"] == r.PathValue("channel") {
		threads = append(threads, d.describe(thread))
	}
	return object{"threads": threads, "members": []object{}, "has_more": false}
}

type createParams struct {
	Content, Nonce  string
	EnforceNonce    bool                      `json:"enforce_nonce"`
	AllowedMentions *struct{ Parse []string } `json:"allowed_mentions"`
	Reference       struct {
		ID string `json:"message_id"`
	} `json:"message_reference"`
	Components []struct {
		Components []struct {
			Label string
			ID    string `json:"custom_id"`
		}
	}
}

func readPost(r *http.Request) (ct.Post, createParams) {
	post, doc := ct.Post{Chat: r.PathValue("channel"), Buttons: map[string]string{}}, []byte(r.FormValue("payload_json"))
	if file, header, err := r.FormFile("files[0]"); err == nil {
		data, _ := io.ReadAll(file)
		post.File = &ct.File{Name: header.Filename, Data: string(data)}
	} else {
		doc, _ = io.ReadAll(r.Body)
	}
	var params createParams
	_ = json.Unmarshal(doc, &params)
	post.Text, post.ReplyTo = params.Content, params.Reference.ID
	for _, row := range params.Components {
		for _, button := range row.Components {
			post.Buttons[button.Label] = button.ID
		}
	}
	return post, params
}

func (d *fakeDiscord) create(w http.ResponseWriter, r *http.Request) (int, any) {
	post, params := readPost(r)
	if mentions := params.AllowedMentions; mentions == nil || slices.Contains(mentions.Parse, "everyone") || slices.Contains(mentions.Parse, "roles") {
		d.t.Errorf("%q could notify everyone", post.Text)
	}
	fault := d.Inject(w, r)
	d.mu.Lock()
	defer d.mu.Unlock()
	if time.Now().Before(d.limitedUntil) {
		d.t.Error("the bot did not wait for as long as it was told")
	}
	if fault == ct.Limited || d.exhausts {
		d.limitedUntil = time.Now().Add(300 * time.Millisecond)
	}
	switch {
	case fault == ct.Limited:
		w.Header().Set("Retry-After", "1")
		return 429, object{"message": "You are being rate limited.", "retry_after": 0.3, "global": false}
	case len(utf16.Encode([]rune(post.Text))) > 2000, len(params.Nonce) > 25, post.Text == "" && post.File == nil:
		return 400, object{"code": 50035, "message": "Invalid Form Body"}
	case d.lacksRights && (post.ReplyTo != "" || post.File != nil):
		return 403, object{"code": 50013, "message": "Missing Permissions"}
	case d.exhausts:
		w.Header().Set("X-RateLimit-Remaining", "0")
		w.Header().Set("X-RateLimit-Reset-After", "0.3")
	}
	if earlier := d.nonces[params.Nonce]; earlier != nil && params.EnforceNonce {
		return 200, earlier
	}
	m := d.add(post.Chat, object{"author": botUser, "content": post.Text})
	d.nonces[params.Nonce], post.ID = m, m["id"].(string)
	if d.Posts <- post; fault == ct.Lost {
		panic(http.ErrAbortHandler)
	}
	return 200, m
}

func (d *fakeDiscord) edit(_ http.ResponseWriter, r *http.Request) (int, any) {
	if doc, _ := io.ReadAll(r.Body); string(doc) == `{"components":[]}` {
		d.Cleared <- r.PathValue("id")
	}
	return 200, object{"id": r.PathValue("id")}
}

func (d *fakeDiscord) acknowledge(_ http.ResponseWriter, r *http.Request) (int, any) {
	if doc, _ := io.ReadAll(r.Body); string(doc) != `{"type":6}` {
		d.t.Errorf("a press got the answer %s, want a silent one", doc)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	key := r.PathValue("id") + "/" + r.PathValue("token")
	if !d.unanswered[key] {
		return 404, object{"code": 10062, "message": "Unknown interaction"}
	}
	delete(d.unanswered, key)
	d.acknowledged[r.PathValue("token")] = true
	d.Answers <- ""
	return 204, nil
}

func (d *fakeDiscord) followUp(_ http.ResponseWriter, r *http.Request) (int, any) {
	var note struct {
		Content string
		Flags   int
	}
	if _ = json.NewDecoder(r.Body).Decode(&note); note.Flags != 64 {
		d.t.Errorf("everyone can read the answer %+v", note)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.acknowledged[r.PathValue("token")] {
		return 404, object{"code": 10015, "message": "Unknown Webhook"}
	}
	d.Answers <- note.Content
	return 200, object{"id": d.newID()}
}
