package hallway

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
	"unicode/utf16"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/connector"
	ct "github.com/elizago/elizago/connector/connectortest"
)

func TestConnector(t *testing.T) {
	ct.Run(t, spec, newServer)
}

func TestPressThatIsTooOldHoldsNothingUp(t *testing.T) {
	s := newServer(t).(*server)
	s.push(event{Chat: chats[ct.Direct], From: people[ct.Ann], Button: "old"})
	s.Write(ct.Message{Chat: ct.Direct, From: ct.Ann, Text: "Hello"})
	ct.NewAgent(t, Plugin(), s).Start()
	s.Expect(t, "OK.")
}

var (
	people = map[string]connector.Person{ct.Ann: {ID: ct.Ann, Name: "Ann"}, ct.Bob: {ID: ct.Bob, Name: "Bob"}}
	chats  = map[string]chat{
		ct.Direct:    {ID: ct.Direct, Type: elizago.RoomDM},
		ct.Group:     {ID: ct.Group, Type: elizago.RoomGroup},
		ct.Thread:    {ID: ct.Thread, Type: elizago.RoomThread, Parent: ct.Group},
		ct.Elsewhere: {ID: ct.Elsewhere, Type: elizago.RoomGroup},
	}
)

// server is Hallway on loopback.
type server struct {
	*ct.Record
	url string

	mu      sync.Mutex
	events  []event
	posted  map[elizago.ID]bool
	dropped bool
	// changed is closed when a poll should look again.
	changed chan struct{}
}

func newServer(t *testing.T) ct.Fake {
	s := &server{Record: ct.NewRecord(), posted: map[elizago.ID]bool{}, changed: make(chan struct{})}
	listener := httptest.NewServer(s)
	t.Cleanup(listener.Close)
	s.url = listener.URL
	return s
}

func (s *server) Settings() map[string]string {
	return map[string]string{"HALLWAY_URL": s.url, "HALLWAY_TOKEN": "fake-secret", "HALLWAY_OWNER_IDS": ct.Ann}
}

func (s *server) Only(chat string) map[string]string { return map[string]string{"HALLWAY_CHATS": chat} }

func (s *server) change(edit func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit()
	close(s.changed)
	s.changed = make(chan struct{})
}

func (s *server) push(e event) string {
	s.change(func() {
		e.Number = len(s.events) + 1
		e.ID = strconv.Itoa(e.Number)
		s.events = append(s.events, e)
	})
	return e.ID
}

func (s *server) Write(m ct.Message) string {
	e := event{Chat: chats[m.Chat], From: people[m.From], Text: m.Text, MentionsMe: m.Mentions}
	if m.ReplyTo != nil {
		e.ReplyTo = &connector.Quote{ID: m.ReplyTo.ID, Text: m.ReplyTo.Text, Own: true}
	}
	if m.File != nil {
		e.File = &connector.File{Name: m.File.Name, MediaType: m.File.MediaType, Data: []byte(m.File.Data)}
	}
	return s.push(e)
}

func (s *server) Press(person string, post ct.Post, label string) {
	s.push(event{Chat: chats[post.Chat], From: people[person], Button: post.Buttons[label]})
}

func (s *server) Drop() { s.change(func() { s.dropped = true }) }

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var params struct {
		post
		ID    string
		After int
	}
	body, _ := io.ReadAll(r.Body)
	switch {
	case r.Header.Get("Authorization") != "Bearer fake-secret":
		w.WriteHeader(http.StatusUnauthorized)
	case json.Unmarshal(body, &params) != nil, len(utf16.Encode([]rune(params.Text))) > 1000:
		w.WriteHeader(http.StatusBadRequest)
	case r.URL.Path == "/events":
		_ = json.NewEncoder(w).Encode(s.poll(r, params.After))
	case r.URL.Path == "/post":
		s.post(w, r, params.post)
	case r.URL.Path == "/typing":
		s.Typing <- params.Chat
	case r.URL.Path == "/clear":
		s.Cleared <- params.ID
	case r.URL.Path == "/answer" && strings.Contains(params.Text, "no use any more"):
		w.WriteHeader(http.StatusGone)
	case r.URL.Path == "/answer":
		s.Answers <- params.Text
	}
}

func (s *server) poll(r *http.Request, after int) []event {
	for {
		s.mu.Lock()
		events, changed, dropped := s.events[min(after, len(s.events)):], s.changed, s.dropped
		s.dropped = false
		s.mu.Unlock()
		if dropped {
			panic(http.ErrAbortHandler)
		}
		if len(events) > 0 {
			return events
		}
		select {
		case <-changed:
		case <-r.Context().Done():
			return nil
		}
	}
}

func (s *server) post(w http.ResponseWriter, r *http.Request, p post) {
	if s.Inject(w, r) == ct.Limited {
		w.Header().Set("Retry-After", "0.1")
		w.WriteHeader(http.StatusTooManyRequests)
		return
	}
	made := ct.Post{ID: string(p.Key), Chat: p.Chat, Text: p.Text, ReplyTo: p.ReplyTo, Buttons: map[string]string{}}
	for _, button := range p.Buttons {
		made.Buttons[button.Label] = button.Data
	}
	if p.File != nil {
		made.File = &ct.File{Name: p.File.Name, Data: string(p.File.Data)}
	}
	s.change(func() {
		if !s.posted[p.Key] {
			s.Posts <- made
		}
		s.posted[p.Key] = true
	})
	_ = json.NewEncoder(w).Encode(made.ID)
}
