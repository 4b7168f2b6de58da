//go:build long

package compat

import (
	"cmp"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"unicode"

	"github.com/elizago/elizago/internal/vendortest"
)

// model is a model server that speaks the APIs of OpenAI, Anthropic and Ollama.
// It says "pong", unless a test has scripted something else.
type model struct {
	*httptest.Server
	// vendor has the rules for requests. Change it before the agent starts.
	vendor vendortest.Vendor

	mu       sync.Mutex
	call     object
	answer   string
	requests []modelRequest
}

type modelRequest struct {
	Stream bool
	Tools  []any
	Input  any

	path, userAgent, body string
}

func newModel(t *testing.T) *model {
	m := &model{vendor: vendortest.OpenAI}
	mux := http.NewServeMux()
	for pattern, serve := range map[string]func(http.ResponseWriter, modelRequest){
		"POST /chat/completions": m.chatCompletions,
		"POST /responses":        m.responses,
		"POST /messages":         m.anthropicMessages,
		"POST /api/chat":         m.ollamaChat,
		"POST /embeddings":       embeddings,
		"POST /api/embed":        ollamaEmbeddings,
		"POST /audio/speech":     func(w http.ResponseWriter, _ modelRequest) { fmt.Fprint(w, "a recording") },
		"GET /models":            func(w http.ResponseWriter, _ modelRequest) { writeJSON(w, object{"data": []any{}}) },
		"GET /api/tags":          func(w http.ResponseWriter, _ modelRequest) { writeJSON(w, object{"models": []any{}}) },
		"POST /api/show":         func(w http.ResponseWriter, _ modelRequest) { writeJSON(w, object{}) },
	} {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) { serve(w, m.record(r)) })
	}
	m.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		m.vendor.Guard(t, mux).ServeHTTP(w, r)
	}))
	t.Cleanup(m.Close)
	return m
}

// plan makes the next request that offers tools call this one.
func (m *model) plan(action, args string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.call = object{"index": 0, "id": "call-1", "type": "function", "function": object{"name": action, "arguments": args}}
}

// answerPlugins sets the answer to requests without tools, which are a plugin's own.
func (m *model) answerPlugins(text string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.answer = text
}

func (m *model) record(r *http.Request) modelRequest {
	body, _ := io.ReadAll(r.Body)
	request := modelRequest{path: r.URL.Path, userAgent: r.UserAgent(), body: string(body)}
	_ = json.Unmarshal(body, &request)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.requests = append(m.requests, request)
	return request
}

func (m *model) log() []modelRequest {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

func (m *model) received(match func(modelRequest) bool) bool {
	return slices.ContainsFunc(m.log(), match)
}

func (m *model) reply(r modelRequest) (text string, calls []object) {
	m.mu.Lock()
	defer m.mu.Unlock()
	noCalls := []object{} // OpenRouter's client refuses null.
	switch {
	case len(r.Tools) > 0 && m.call != nil:
		calls, m.call = []object{m.call}, nil
		return "", calls
	case len(r.Tools) > 0:
		return "pong", noCalls
	case strings.Contains(r.body, "<actions>REPLY</actions>"):
		return "<response><actions>REPLY</actions><text>pong</text></response>", noCalls
	}
	return cmp.Or(m.answer, "pong"), noCalls
}

func (m *model) chatCompletions(w http.ResponseWriter, r modelRequest) {
	text, calls := m.reply(r)
	completion := func(choice object) object {
		choice["index"] = 0
		usage := object{"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
		return object{"id": "chat-1", "created": 1, "model": "fake", "choices": []object{choice}, "usage": usage}
	}
	if !r.Stream {
		message := object{"role": "assistant", "content": text, "tool_calls": calls}
		writeJSON(w, completion(object{"message": message, "finish_reason": "stop"}))
		return
	}
	for _, letter := range text {
		writeEvent(w, completion(object{"delta": object{"role": "assistant", "content": string(letter)}}))
	}
	writeEvent(w, completion(object{"delta": object{"tool_calls": calls}, "finish_reason": "stop"}))
	fmt.Fprint(w, "data: [DONE]\n\n")
}

func (m *model) responses(w http.ResponseWriter, r modelRequest) {
	text, _ := m.reply(r)
	content := []object{{"type": "output_text", "text": text, "annotations": []any{}}}
	item := object{"type": "message", "id": "message-1", "role": "assistant", "content": content}
	usage := object{"input_tokens": 1, "output_tokens": 1}
	response := object{"id": "response-1", "created_at": 1, "model": "fake", "output": []object{item}, "usage": usage}
	if !r.Stream {
		writeJSON(w, response)
		return
	}
	writeEvent(w, object{"type": "response.created", "response": response})
	writeEvent(w, object{"type": "response.output_item.added", "output_index": 0, "item": item})
	for _, letter := range text {
		writeEvent(w, object{"type": "response.output_text.delta", "item_id": item["id"], "delta": string(letter)})
	}
	writeEvent(w, object{"type": "response.output_item.done", "output_index": 0, "item": item})
	writeEvent(w, object{"type": "response.completed", "response": response})
}

func (m *model) anthropicMessages(w http.ResponseWriter, r modelRequest) {
	text, _ := m.reply(r)
	writeJSON(w, object{
		"type": "message", "id": "message-1", "model": "fake", "role": "assistant", "stop_reason": "end_turn",
		"content": []object{{"type": "text", "text": text}}, "usage": object{"input_tokens": 1, "output_tokens": 1},
	})
}

func (m *model) ollamaChat(w http.ResponseWriter, r modelRequest) {
	text, _ := m.reply(r)
	writeJSON(w, object{
		"model": "fake", "created_at": "2025-01-01T00:00:00Z", "message": object{"role": "assistant", "content": text},
		"done": true, "done_reason": "stop", "total_duration": 1, "eval_count": 1, "eval_duration": 1, "prompt_eval_count": 1,
	})
}

func embeddings(w http.ResponseWriter, r modelRequest) {
	var data []object
	for i, vector := range r.vectors() {
		data = append(data, object{"index": i, "embedding": vector})
	}
	writeJSON(w, object{"data": data})
}

func ollamaEmbeddings(w http.ResponseWriter, r modelRequest) {
	writeJSON(w, object{"embeddings": r.vectors()})
}

// vectors counts the words of each input, so that texts which share words are alike.
func (r modelRequest) vectors() (vectors [][]float32) {
	inputs, isList := r.Input.([]any)
	if !isList {
		inputs = []any{r.Input}
	}
	for _, input := range inputs {
		vector := make([]float32, 1536)
		vector[0] = 0.01 // The knowledge plugin takes a leading zero for a failure.
		for word := range strings.FieldsFuncSeq(fmt.Sprint(input), func(c rune) bool { return !unicode.IsLetter(c) }) {
			vector[crc32.ChecksumIEEE([]byte(strings.ToLower(word)))%uint32(len(vector))]++
		}
		vectors = append(vectors, vector)
	}
	return vectors
}

func writeJSON(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value)
}

func writeEvent(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "text/event-stream")
	data, _ := json.Marshal(value)
	fmt.Fprintf(w, "data: %s\n\n", data)
}
