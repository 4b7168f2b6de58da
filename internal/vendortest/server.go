package vendortest

import (
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// created is the time on every answer.
const created = 1_798_000_000

// A Script is the model: it gives the answer to a request that the vendor accepts.
// It is called for one request at a time.
type Script func(*Request) []Part

// Server is a vendor on loopback. It signs the thoughts that it sends, and checks those that come back.
type Server struct {
	// URL has no path. Add the vendor's Path for a base URL.
	URL string
	// Handler is what serves that URL.
	Handler http.Handler

	t      testing.TB
	vendor Vendor
	script Script

	mu        sync.Mutex
	requests  []*Request
	refusals  []*Refusal
	issued    []answer
	tolerated []string
}

// NewServer starts a server that stops with the test. A refusal fails the test.
func NewServer(t testing.TB, vendor Vendor, script Script) *Server {
	s := &Server{t: t, vendor: vendor, script: script}
	mux := http.NewServeMux()
	for _, api := range vendor.apis {
		mux.HandleFunc("POST "+vendor.Path+string(api), s.serve)
	}
	if vendor.describe != nil {
		vendor.describe(s, mux)
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	s.URL, s.Handler = server.URL, mux
	return s
}

// Tolerate lets the named rules be broken without failing the test. The vendor still refuses.
func (s *Server) Tolerate(rules ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tolerated = append(s.tolerated, rules...)
}

// Requests returns those that were answered, oldest first.
func (s *Server) Requests() []*Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Refusals returns the rules broken so far, with those that the vendor keeps quiet about.
func (s *Server) Refusals() []*Refusal {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.refusals)
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	request := parse(r, s.vendor, s.issued)
	if refusal := s.vendor.judge(request); refusal != nil {
		s.refusals = append(s.refusals, refusal)
		if !slices.Contains(s.tolerated, refusal.Rule) {
			s.t.Errorf("%s refuses %s: %s", s.vendor.Name, r.URL.Path, refusal)
		}
		if s.vendor.turnAway(w, refusal) {
			return
		}
		request.cut()
	}
	s.requests = append(s.requests, request)
	switch request.API {
	case Chat:
		answerChat(w, request, s.issue(request))
	case Responses:
		answerResponses(w, request, s.issue(request))
	case Messages:
		answerMessages(w, request, s.issue(request))
	case Embeddings:
		answerEmbeddings(w, request)
	}
}

// cut drops the oldest messages until the prompt fits, as Ollama does. System messages and the last one stay.
func (r *Request) cut() {
	for r.Tokens() > r.vendor.Context {
		oldest := slices.IndexFunc(r.Messages, func(m Message) bool { return m.Role != "system" })
		if oldest < 0 || oldest == len(r.Messages)-1 {
			return
		}
		r.Messages = slices.Delete(r.Messages, oldest, oldest+1)
	}
}

// answer is what a server said, with its IDs and signatures.
type answer struct {
	Message
	id string
	// prefix is all that came before it.
	prefix string
}

func (s *Server) issue(request *Request) answer {
	a := answer{id: rand.Text(), prefix: request.prefix(len(request.Messages))}
	for _, part := range s.script(request) {
		part.id = rand.Text()
		if part.Tool != "" {
			part.id, part.Args = "call_"+part.id, cmp.Or(part.Args, "{}")
		}
		if part.Text == "" {
			part.signature = signaturePrefix + rand.Text()
		}
		a.Parts = append(a.Parts, part)
	}
	s.issued = append(s.issued, a)
	return a
}

// signaturePrefix begins every signature, so that a test can look for one where none belongs.
const signaturePrefix = "signed-"

// reasoning joins the thoughts that may be read.
func (m Message) reasoning() string {
	var text strings.Builder
	for _, thought := range m.thoughts() {
		if !thought.Redacted {
			text.WriteString(thought.Thought)
		}
	}
	return text.String()
}

func (a answer) tokens() int { return (&Request{Messages: []Message{a.Message}}).Tokens() }

// answerEmbeddings makes vectors that count a text's bytes by their value.
func answerEmbeddings(w http.ResponseWriter, r *Request) {
	var data []object
	for i, input := range r.Body.Get("input").Array() {
		vector := make([]float32, cmp.Or(r.Body.Get("dimensions").Int(), 8))
		for _, b := range []byte(input.Str) {
			vector[int(b)%len(vector)]++
		}
		item := object{"object": "embedding", "index": i, "embedding": vector}
		if r.Body.Get("encoding_format").Str == "base64" {
			packed, _ := binary.Append(nil, binary.LittleEndian, vector)
			item["embedding"] = base64.StdEncoding.EncodeToString(packed)
		}
		data = append(data, item)
	}
	tokens := len(r.Body.Get("input").Raw) / 4
	writeJSON(w, object{"object": "list", "model": r.Model, "data": data, "usage": object{"prompt_tokens": tokens, "total_tokens": tokens}})
}

// pieces cuts a text as a stream would.
func pieces(text string) []string {
	var all []string
	for piece := range slices.Chunk([]rune(text), 7) {
		all = append(all, string(piece))
	}
	return all
}

func writeEvent(w http.ResponseWriter, name string, event object) {
	w.Header().Set("Content-Type", "text/event-stream")
	if name != "" {
		fmt.Fprintf(w, "event: %s\n", name)
	}
	data, _ := json.Marshal(event)
	fmt.Fprintf(w, "data: %s\n\n", data)
	_ = http.NewResponseController(w).Flush()
}
