// Package modeltest is the suite that every model vendor's plugin passes. You write a [Fake]
// of the vendor's API, and [Run] talks to the plugin's text models through it.
package modeltest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugintest"
)

// Model stands for the vendor's model. Give it the request's System, Messages and the names of its
// Tools as they came over the wire, and send back the Text, ToolCalls and Usage of the answer.
type Model func(elizago.ModelRequest) elizago.ModelResponse

// Fake is a vendor's API. The suite serves it on loopback, and adds the failures itself.
type Fake struct {
	// Serve returns a handler that speaks the API, and has the model answer.
	Serve func(Model) http.Handler
	// Settings connect the plugin to the handler at a URL. They turn off the models that it lacks, such as for embeddings.
	Settings func(url string) map[string]string
	// NoStreaming says that the plugin never calls [elizago.ModelRequest.OnText].
	NoStreaming bool
}

// suite is one agent with the plugin, and the server that it calls.
type suite struct {
	agent *plugintest.Harness
	api   http.Handler

	mu sync.Mutex
	// fault, if set, takes the place of api.
	fault   http.HandlerFunc
	model   Model
	request elizago.ModelRequest
}

// Run tests a plugin, in subtests that have ended when it returns.
func Run(t *testing.T, plugin elizago.Plugin, fake Fake) {
	s := &suite{}
	s.api = fake.Serve(s.answer)
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	settings := fake.Settings(server.URL)
	s.agent = plugintest.New(t, plugin, plugintest.WithoutModel(), plugintest.WithSettings(settings),
		plugintest.WithPlugins(elizago.Plugin{Name: "modeltest", Actions: []elizago.Action{look}}))

	t.Run("is switched on by its settings", func(t *testing.T) {
		isSet := func(name string) bool { return settings[name] != "" }
		if plugin.Loading.Kind != elizago.PluginVendor || !slices.ContainsFunc(plugin.Loading.Settings, isSet) {
			t.Errorf("its Loading is %+v", plugin.Loading)
		}
		bare := plugintest.New(t, plugin, plugintest.WithoutModel())
		equal(t, "without settings, having a model is", len(bare.Runtime.Models(elizago.TextLarge)) > 0, plugin.Loading.NeedsNoSetting)
	})
	t.Run("converses", func(t *testing.T) { s.converses(t, false) })
	t.Run("converses in a stream", func(t *testing.T) { s.converses(t, !fake.NoStreaming) })
	t.Run("makes objects", s.makesObjects)
	t.Run("says what each failure means", s.fails)
	t.Run("stops when it is cancelled", s.cancels)
	t.Run("serves an agent's turn", s.servesTheAgent)
}

func (s *suite) set(fault http.HandlerFunc, model Model) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fault, s.model = fault, model
}

func (s *suite) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	handler := s.api
	if s.fault != nil {
		handler = s.fault
	}
	s.mu.Unlock()
	handler.ServeHTTP(w, r)
}

func (s *suite) answer(request elizago.ModelRequest) elizago.ModelResponse {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.request = request
	response := s.model(request)
	response.Usage = elizago.Usage{Input: 100, Output: 10}
	return response
}

func (s *suite) lastRequest() elizago.ModelRequest {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.request
}

// call makes one attempt, without the runtime's retries.
func (s *suite) call(ctx context.Context, modelType elizago.ModelType, request elizago.ModelRequest) (elizago.ModelResponse, error) {
	models := s.agent.Runtime.Models(modelType)
	if len(models) == 0 || !models[0].Chat {
		return elizago.ModelResponse{}, fmt.Errorf("the plugin has no %s model with Chat", modelType)
	}
	return models[0].Handler(ctx, s.agent.Runtime, request)
}

func (s *suite) mustCall(t *testing.T, modelType elizago.ModelType, request elizago.ModelRequest, model Model) elizago.ModelResponse {
	t.Helper()
	s.set(nil, model)
	response, err := s.call(t.Context(), modelType, request)
	if err != nil {
		t.Fatal(err)
	}
	return response
}

func (s *suite) fails(t *testing.T) {
	status := func(code int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "7")
			w.WriteHeader(code)
		}
	}
	cutShort := func(w http.ResponseWriter, r *http.Request) {
		whole := httptest.NewRecorder()
		s.api.ServeHTTP(whole, r)
		part := whole.Body.String()[:whole.Body.Len()/2]
		w.Header().Set("Content-Type", whole.Header().Get("Content-Type"))
		_, _ = io.WriteString(w, part[:strings.LastIndexByte(part, '\n')+1])
	}
	for _, test := range []struct {
		name  string
		serve http.HandlerFunc
		fault elizago.ModelFault
		wait  time.Duration
	}{
		{"a bad key", status(http.StatusUnauthorized), elizago.FaultRefused, 0},
		{"a rate limit", status(http.StatusTooManyRequests), elizago.FaultTemporary, 7 * time.Second},
		{"an outage", status(http.StatusServiceUnavailable), elizago.FaultTemporary, 7 * time.Second},
		{"too large a request", status(http.StatusRequestEntityTooLarge), elizago.FaultPromptTooLong, 0},
		{"a broken connection", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, elizago.FaultTemporary, 0},
		{"half an answer", cutShort, elizago.FaultTemporary, 0},
	} {
		s.set(test.serve, looks)
		for _, onText := range []func(string){nil, func(string) {}} {
			_, err := s.call(t.Context(), elizago.TextLarge, elizago.ModelRequest{Prompt: "Look.", Tools: awkwardTools[:1], OnText: onText})
			if got, ok := errors.AsType[*elizago.ModelError](err); !ok || got.Fault != test.fault || got.RetryAfter != test.wait {
				t.Errorf("%s gave the error %v, want a ModelError that is %s, with a wait of %s", test.name, err, test.fault, test.wait)
			}
		}
	}
}

func (s *suite) cancels(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s.set(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // Only then does the server notice that the client has left.
		cancel()
		select {
		case <-r.Context().Done():
		case <-time.After(30 * time.Second): // This only ends a test that has failed.
		}
	}, nil)
	if _, err := s.call(ctx, elizago.TextLarge, elizago.ModelRequest{Prompt: "Wait."}); !errors.Is(err, context.Canceled) {
		t.Errorf("got the error %v, want that of the context", err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s\n%v\nwant\n%v", what, got, want)
	}
}
