// Package modeltest tests model plugins against a vendor faked on loopback.
package modeltest

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"slices"
	"sync"
	"testing"

	"github.com/elizago/elizago/internal/vendortest"
)

// Server gives its replies in order, repeating the last, and records what it is sent.
type Server struct {
	URL string

	mu       sync.Mutex
	requests []Request
	pages    map[string]http.HandlerFunc
	lookups  int
}

// Request is what a [Server] was sent.
type Request struct {
	// URI is the path and the query.
	URI    string
	Header http.Header
	Body   []byte
	// Client tells one connection from another.
	Client string
}

// NewServer starts a server that stops with the test.
func NewServer(t testing.TB, replies ...http.HandlerFunc) *Server {
	return NewVendor(t, vendortest.Vendor{}, replies...)
}

// NewVendor is NewServer behind a vendor's rules. A request that breaks one fails the test.
func NewVendor(t testing.TB, vendor vendortest.Vendor, replies ...http.HandlerFunc) *Server {
	s := &Server{pages: map[string]http.HandlerFunc{}}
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
		s.requests = append(s.requests, Request{URI: r.RequestURI, Header: r.Header, Body: body, Client: r.RemoteAddr})
		s.mu.Unlock()
		reply(w, r)
	})))
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Page sets the reply at a path where the server describes itself. Requests for
// pages are only counted, and a GET of any other is not found.
func (s *Server) Page(path string, reply http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.pages[path] = reply
}

func (s *Server) page(r *http.Request) http.HandlerFunc {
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
func (s *Server) Lookups() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.lookups
}

// Requests returns what the server has been sent, oldest first.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Last returns the newest request.
func (s *Server) Last() Request {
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
func (r Request) Want(t testing.TB, want string) {
	t.Helper()
	wantJSON(t, r.Body, want)
}

// WantField checks one field of the body. An empty want means that it is absent.
func (r Request) WantField(t testing.TB, name, want string) {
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
