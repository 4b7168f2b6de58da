package e2e

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/elizago/elizago/internal/vendortest"
)

type object = map[string]any

// model is a Chat Completions server that obeys the last order in a prompt:
//
//	[say:TEXT]        replies TEXT
//	[hold:TEXT:N]     signals held, waits for release, and replies TEXT, N times if N is given
//	[do:A,B:ARGS]     calls the tools, one in each round, and then replies "Afterwards."
//	[echo:TEXT:N]     replies TEXT, which is in Base64, N times if N is given
//	[cut:TEXT]        streams TEXT, and breaks off
//	[status:CODE]     fails, quoting the key that it was given
//
// It refuses what OpenAI does, but wants no key.
// Its images and sounds are text: it describes and transcribes them by quoting their bytes.
type model struct {
	*httptest.Server
	held    chan struct{}
	reports chan string
	release func()
	effects atomic.Int32
	// authorization is that of the latest chat request.
	authorization atomic.Value

	released chan struct{}
	mu       sync.Mutex
	prompts  []string
	// bodies has every request as it came, to any route.
	bodies strings.Builder
}

// mediaModels turns on what an agent does not assume of a server other than OpenAI's.
var mediaModels = []string{"OPENAI_IMAGE_DESCRIPTION_MODEL=eyes", "OPENAI_TRANSCRIPTION_MODEL=ears", "OPENAI_TTS_MODEL=mouth"}

var order = regexp.MustCompile(`\[(say|echo|cut|hold|do|status):([^]:]*):?([^]]*)\]`)

func newModel(t testing.TB) *model {
	m := &model{held: make(chan struct{}, 16), reports: make(chan string, 16), released: make(chan struct{})}
	m.release = sync.OnceFunc(func() { close(m.released) })
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", m.chat)
	mux.HandleFunc("POST /v1/embeddings", fakeEmbeddings)
	mux.HandleFunc("POST /v1/audio/transcriptions", fakeTranscription)
	mux.HandleFunc("POST /v1/audio/speech", fakeSpeech)
	mux.HandleFunc("GET /v1/effect", func(_ http.ResponseWriter, r *http.Request) {
		m.effects.Add(1)
		m.hold(r)
	})
	mux.HandleFunc("POST /v1/report", func(_ http.ResponseWriter, r *http.Request) {
		text, _ := io.ReadAll(r.Body)
		m.reports <- string(text)
	})
	m.Server = httptest.NewServer(m.record(vendortest.OpenAI.Without("key").Guard(t, mux)))
	t.Cleanup(m.Close)
	t.Cleanup(m.release)
	return m
}

func (m *model) record(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		m.mu.Lock()
		m.bodies.Write(body)
		m.mu.Unlock()
		r.Body = io.NopCloser(bytes.NewReader(body))
		next.ServeHTTP(w, r)
	})
}

func (m *model) received() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.bodies.String()
}

func (m *model) calls() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.prompts)
}

func (m *model) hold(r *http.Request) {
	m.held <- struct{}{}
	select {
	case <-m.released:
	case <-r.Context().Done():
	}
}

func (m *model) lastPrompt() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.prompts[len(m.prompts)-1]
}

func (m *model) chat(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Stream   bool
		Messages []struct {
			Role    string
			Content modelContent
		}
	}
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	m.authorization.Store(r.Header.Get("Authorization"))
	var prompt strings.Builder
	for _, message := range request.Messages {
		if image := message.Content.image; image != "" {
			_ = json.NewEncoder(w).Encode(object{"choices": []object{{"message": object{"content": "A picture of " + image}}}})
			return
		}
		fmt.Fprintf(&prompt, "%s: %s\n", message.Role, message.Content.text)
	}
	m.mu.Lock()
	m.prompts = append(m.prompts, prompt.String())
	m.mu.Unlock()

	last := []string{"", "say", "No orders.", ""}
	if orders := order.FindAllStringSubmatch(prompt.String(), -1); orders != nil {
		last = orders[len(orders)-1]
	}
	text, calls := last[2], []object(nil)
	switch last[1] {
	case "hold":
		m.hold(r)
		times, _ := strconv.Atoi(last[3])
		text = strings.Repeat(text, max(times, 1))
	case "echo":
		decoded, _ := base64.StdEncoding.DecodeString(text)
		times, _ := strconv.Atoi(last[3])
		text = strings.Repeat(string(decoded), max(times, 1))
	case "status":
		status, _ := strconv.Atoi(last[2])
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(object{"error": object{"message": "no luck with " + r.Header.Get("Authorization")}})
		return
	case "cut":
		if !request.Stream {
			http.Error(w, "the model broke off", http.StatusBadGateway)
			return
		}
	case "do":
		actions, done := strings.Split(last[2], ","), strings.Count(prompt.String(), "\ntool: ")
		if text = "Afterwards."; done < len(actions) {
			function := object{"name": actions[done], "arguments": last[3]}
			text, calls = "", []object{{"index": 0, "id": fmt.Sprint("c", done), "type": "function", "function": function}}
		}
	}
	if !request.Stream {
		_ = json.NewEncoder(w).Encode(object{
			"choices": []object{{"message": object{"content": text, "tool_calls": calls}, "finish_reason": "stop"}},
			"usage":   object{"prompt_tokens": 10, "completion_tokens": 1},
		})
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(choice object) {
		data, _ := json.Marshal(object{"choices": []object{choice}})
		fmt.Fprintf(w, "data: %s\n\n", data)
	}
	for piece := range slices.Chunk([]rune(text), max(4, len(text)/20)) {
		send(object{"delta": object{"content": string(piece)}})
	}
	if last[1] == "cut" {
		fmt.Fprint(w, "data: "+`{"error": {"message": "the model broke off"}}`+"\n\n")
		return
	}
	send(object{"delta": object{"tool_calls": calls}, "finish_reason": "stop"})
	fmt.Fprint(w, `data: {"choices": [], "usage": {"prompt_tokens": 10, "completion_tokens": 1}}`+"\n\ndata: [DONE]\n\n")
}

// modelContent is a string, or parts that end with an image in a data: URL.
type modelContent struct{ text, image string }

func (c *modelContent) UnmarshalJSON(data []byte) error {
	var parts []struct {
		Image struct{ URL string } `json:"image_url"`
	}
	if json.Unmarshal(data, &parts) != nil || len(parts) == 0 {
		return json.Unmarshal(data, &c.text)
	}
	_, encoded, _ := strings.Cut(parts[len(parts)-1].Image.URL, ";base64,")
	image, err := base64.StdEncoding.DecodeString(encoded)
	c.image = string(image)
	return err
}

func fakeTranscription(w http.ResponseWriter, r *http.Request) {
	file, header, err := r.FormFile("file")
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	sound, _ := io.ReadAll(file)
	if string(sound) == "[status:401]" {
		http.Error(w, "no luck with "+r.Header.Get("Authorization"), http.StatusUnauthorized)
		return
	}
	text := strings.NewReplacer("$FILE", header.Filename, "$LANGUAGE", r.FormValue("language")).Replace(string(sound))
	_ = json.NewEncoder(w).Encode(object{"text": text})
}

func fakeSpeech(w http.ResponseWriter, r *http.Request) {
	var request struct{ Input, Voice string }
	_ = json.NewDecoder(r.Body).Decode(&request)
	w.Header().Set("Content-Type", "audio/mpeg")
	fmt.Fprintf(w, "%s speaks: %s", request.Voice, request.Input)
}

func fakeEmbeddings(w http.ResponseWriter, r *http.Request) {
	var request struct{ Input []string }
	_ = json.NewDecoder(r.Body).Decode(&request)
	var data []object
	for i, text := range request.Input {
		data = append(data, object{"index": i, "embedding": []int{len(text), 1, 0}})
	}
	_ = json.NewEncoder(w).Encode(object{"data": data})
}
