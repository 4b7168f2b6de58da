package vendortest

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"sync"
	"testing"
)

// Canned is a server that gives its replies in order, repeating the last, and records what it is sent.
type Canned struct {
	URL string

	mu       sync.Mutex
	requests []Sent
	pages    map[string]http.HandlerFunc
	lookups  int
}

// Sent is what a [Canned] was sent.
type Sent struct {
	// URI is the path and the query.
	URI    string
	Header http.Header
	Body   []byte
	// Client tells one connection from another.
	Client string
}

// NewCanned starts a server that stops with the test. A request that breaks a rule of the vendor fails the test.
func NewCanned(t testing.TB, vendor Vendor, replies ...http.HandlerFunc) *Canned {
	s := &Canned{pages: map[string]http.HandlerFunc{}}
	server := httptest.NewServer(vendor.Guard(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if page := s.page(r); page != nil {
			page(w, r)
			return
		}
		body, err := io.ReadAll(r.Body)
		if err != nil || r.Method != http.MethodPost {
			t.Errorf("got a %s request, read with error %v", r.Method, err)
		}
		s.mu.Lock()
		reply := replies[min(len(s.requests), len(replies)-1)]
		s.requests = append(s.requests, Sent{URI: r.RequestURI, Header: r.Header, Body: body, Client: r.RemoteAddr})
		s.mu.Unlock()
		reply(w, r)
	})))
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Page sets the reply at a path where the server describes itself. Requests for
// pages are only counted, and a GET of any other is not found.
func (s *Canned) Page(path string, reply http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pages[path] = reply
}

func (s *Canned) page(r *http.Request) http.HandlerFunc {
	s.mu.Lock()
	defer s.mu.Unlock()
	page := s.pages[r.URL.Path]
	if page == nil && r.Method == http.MethodGet {
		page = http.NotFound
	}
	if page != nil {
		s.lookups++
	}
	return page
}

// Lookups counts the requests for pages.
func (s *Canned) Lookups() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.lookups
}

// Requests returns what the server has been sent, oldest first.
func (s *Canned) Requests() []Sent {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Last returns the newest request.
func (s *Canned) Last() Sent {
	requests := s.Requests()
	return requests[len(requests)-1]
}

// JSON is a successful reply.
func JSON(body string) http.HandlerFunc { return Reply(http.StatusOK, body) }

// Reply has a status, a body and pairs of header names and values. Its content
// type is JSON unless they name another.
func Reply(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		for pair := range slices.Chunk(header, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// Events is a reply that streams the data of server-sent events.
func Events(data ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		for _, event := range data {
			_, _ = io.WriteString(w, "data: "+event+"\n\n")
			_ = http.NewResponseController(w).Flush()
		}
	}
}

// Want checks that the body is the given JSON value.
func (r Sent) Want(t testing.TB, want string) {
	t.Helper()
	wantJSON(t, r.Body, want)
}

// WantField checks one field of the body. An empty want means that it is absent.
func (r Sent) WantField(t testing.TB, name, want string) {
	t.Helper()
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(r.Body, &fields); err != nil {
		t.Fatalf("the request is not a JSON object: %s", r.Body)
	}
	switch got, sent := fields[name]; {
	case sent != (want != ""):
		t.Errorf("field %s is %q, want %q", name, got, want)
	case sent:
		wantJSON(t, got, want)
	}
}

func wantJSON(t testing.TB, got []byte, want string) {
	t.Helper()
	var gotValue, wantValue any
	if err := json.Unmarshal([]byte(want), &wantValue); err != nil {
		t.Fatalf("the expected JSON is broken: %v", err)
	}
	if err := json.Unmarshal(got, &gotValue); err != nil || !reflect.DeepEqual(gotValue, wantValue) {
		t.Errorf("sent %s\nwant %s", got, want)
	}
}
