package openai

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/modelapi"
)

// software is a program that serves models. The first two are named as in their lists of models.
type software string

const (
	llamaCpp     software = "llamacpp"
	vLLM         software = "vllm"
	lmStudio     software = "lmstudio"
	ollamaServer software = "ollama"
)

// ollamaDefaultLength is what Ollama gives a model on a machine with less than 24 GiB of video memory.
const ollamaDefaultLength = 4096

// hosting is how a server runs one model.
type hosting struct {
	software      software
	contextLength int
	parameters    int64
	// idle says that the model is not loaded, so its length is still to be decided.
	idle bool
}

// surveyor asks a server how it runs a model.
type surveyor struct {
	server modelapi.Server
	model  string
	// software is set if the plugin is for one program.
	software software
	// anySoftware says that the server may be a program with an API of its own.
	anySoftware bool
}

func (s surveyor) survey(ctx context.Context, last hosting) (hosting, time.Duration) {
	found, err := s.ask(ctx, cmp.Or(s.software, last.software))
	holds := trustFor
	if failure, ok := errors.AsType[*elizago.ModelError](err); ok && failure.Fault == elizago.FaultTemporary {
		holds = askAgainAfter
	}
	found.software = cmp.Or(found.software, s.software, last.software)
	if err != nil || found.idle {
		found.contextLength = cmp.Or(found.contextLength, last.contextLength)
	}
	if found.software == ollamaServer && found.contextLength == 0 && (err != nil || found.idle) {
		found.contextLength = ollamaDefaultLength
	}
	found.parameters = cmp.Or(found.parameters, last.parameters, parametersIn(s.model))
	return found, holds
}

var sizeWord = regexp.MustCompile(`(?i)(?:^|[-_:/])(?:(\d+(?:\.\d+)?)b|(\d{3}(?:\.\d+)?)m)(?:$|[-_:.@])`)

// parametersIn reads a size such as 1.7B or 350m, alone or in a model's name. It returns 0 if there is none.
func parametersIn(text string) int64 {
	size := sizeWord.FindStringSubmatch(text)
	if size == nil {
		return 0
	}
	billions, _ := strconv.ParseFloat(size[1], 64) // One of the two is empty.
	millions, _ := strconv.ParseFloat(size[2], 64)
	return int64(billions*1000+millions) * 1e6
}

// ollamaDetails is part of what Ollama says of a model.
type ollamaDetails struct {
	Size string `json:"parameter_size"`
}

func (s surveyor) ask(ctx context.Context, known software) (hosting, error) {
	if known == ollamaServer {
		return s.askOllama(ctx)
	}
	found, err := s.askList(ctx)
	switch {
	case found.contextLength > 0, !s.anySoftware:
		return found, err
	case found.software == llamaCpp:
		own, err := s.askLlamaCpp(ctx)
		own.parameters = found.parameters
		return own, err
	}
	for _, ask := range []func(context.Context) (hosting, error){s.askOllama, s.askLMStudio} {
		if own, err := ask(ctx); own.software != "" {
			return own, err
		}
	}
	return found, err
}

// root is the server's own API, which lies beside the compatible one.
func (s surveyor) root() modelapi.Server {
	root, address := s.server, *s.server.URL
	address.Path = strings.TrimSuffix(address.Path, "/v1")
	root.URL = &address
	return root
}

type modelList struct {
	Data []listedModel `json:"data"`
}

type listedModel struct {
	ID    string   `json:"id"`
	Owner software `json:"owned_by"`
	Meta  struct {
		Length     int   `json:"n_ctx"`
		Parameters int64 `json:"n_params"`
	} `json:"meta"` // llama.cpp
	ModelLength   int `json:"max_model_len"`  // vLLM
	Window        int `json:"context_window"` // Groq
	ContextLength int `json:"context_length"` // OpenRouter

	State        string `json:"state"` // LM Studio's own list
	LoadedLength int    `json:"loaded_context_length"`
}

func (l modelList) find(id string) listedModel {
	plain, _, _ := strings.Cut(id, ":") // OpenRouter does not list its routing hints, such as :nitro.
	for _, id := range []string{id, plain} {
		if i := slices.IndexFunc(l.Data, func(m listedModel) bool { return m.ID == id }); i >= 0 {
			return l.Data[i]
		}
	}
	if len(l.Data) == 1 && l.Data[0].Owner == llamaCpp {
		return l.Data[0] // It answers to any name.
	}
	return listedModel{}
}

func (s surveyor) askList(ctx context.Context) (hosting, error) {
	var list modelList
	if err := s.server.Get(ctx, "models", nil, &list); err != nil {
		return hosting{}, err
	}
	m := list.find(s.model)
	found := hosting{contextLength: max(cmp.Or(m.Meta.Length, m.ModelLength, m.Window, m.ContextLength), 0), parameters: m.Meta.Parameters}
	if m.Owner == llamaCpp || m.Owner == vLLM {
		found.software = m.Owner
	}
	return found, nil
}

// askLlamaCpp is for the older versions and the router, which list no length.
func (s surveyor) askLlamaCpp(ctx context.Context) (hosting, error) {
	var props struct {
		Slot struct {
			Length int `json:"n_ctx"`
		} `json:"default_generation_settings"`
	}
	err := s.root().Get(ctx, "props", url.Values{"model": {s.model}, "autoload": {"false"}}, &props)
	return hosting{software: llamaCpp, contextLength: props.Slot.Length, idle: props.Slot.Length == 0}, err
}

func (s surveyor) askLMStudio(ctx context.Context) (hosting, error) {
	var list modelList
	if err := s.root().Get(ctx, "api/v0/models", nil, &list); err != nil || len(list.Data) == 0 || list.Data[0].State == "" {
		return hosting{}, err
	}
	m := list.find(s.model)
	return hosting{software: lmStudio, contextLength: m.LoadedLength, idle: m.State == "not-loaded"}, nil
}

var ollamaLengthParameter = regexp.MustCompile(`(?m)^num_ctx\s+(\d+)`)

// askOllama finds the length that the model runs with, which is seldom the one that it was trained for.
func (s surveyor) askOllama(ctx context.Context) (hosting, error) {
	var running struct {
		Models []struct {
			Name    string        `json:"name"`
			Length  int           `json:"context_length"`
			Details ollamaDetails `json:"details"`
		} `json:"models"`
	}
	if err := s.root().Get(ctx, "api/ps", nil, &running); err != nil || running.Models == nil {
		return hosting{}, cmp.Or(err, errors.New("the server is not Ollama"))
	}
	for _, m := range running.Models {
		if (strings.EqualFold(m.Name, s.model) || strings.EqualFold(m.Name, s.model+":latest")) && m.Length > 0 {
			return hosting{software: ollamaServer, contextLength: m.Length, parameters: parametersIn(m.Details.Size)}, nil
		}
	}

	var shown struct {
		Parameters string        `json:"parameters"`
		RemoteHost string        `json:"remote_host"`
		Details    ollamaDetails `json:"details"`
	}
	err := s.root().Endpoint("api/show", "").Call(ctx, map[string]string{"model": s.model}, &shown)
	if shown.RemoteHost != "" || strings.HasSuffix(s.model, "cloud") || s.server.URL.Hostname() == "ollama.com" {
		return hosting{software: ollamaServer}, nil // Ollama's cloud runs a model at its full length.
	}
	found := hosting{software: ollamaServer, idle: true, parameters: parametersIn(shown.Details.Size)}
	if parameter := ollamaLengthParameter.FindStringSubmatch(shown.Parameters); parameter != nil {
		found.contextLength, _ = strconv.Atoi(parameter[1]) // It is all digits.
	}
	return found, err
}

const (
	// lookupTimeout is the longest that a turn waits for what it can do without.
	lookupTimeout = 3 * time.Second
	// trustFor is how long what a server says of its models is trusted.
	trustFor = 10 * time.Minute
	// askAgainAfter is how long to wait before asking again a server that did not say.
	askAgainAfter = 30 * time.Second
)

// lookup remembers what a server says of itself. It asks when the answer is
// first needed, and again when that has expired.
type lookup[T any] struct {
	// ask is given the last answer, and returns the next with how long it holds.
	ask func(ctx context.Context, last T) (T, time.Duration)

	asking sync.Mutex
	answer atomic.Pointer[lookedUp[T]]
}

type lookedUp[T any] struct {
	value   T
	expires time.Time
}

// get returns the answer. While one caller renews it, the others get the old one.
func (l *lookup[T]) get(ctx context.Context) T {
	last := l.answer.Load()
	switch {
	case last == nil:
		l.asking.Lock()
	case time.Now().Before(last.expires), !l.asking.TryLock():
		return last.value
	}
	defer l.asking.Unlock()
	if l.answer.Load() != last {
		return l.last()
	}

	limited, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	value, holds := l.ask(limited, l.last())
	if ctx.Err() == nil { // A caller who left has learned nothing for the others.
		l.answer.Store(&lookedUp[T]{value, time.Now().Add(holds)})
	}
	return value
}

// last returns the newest answer without asking, or the zero value.
func (l *lookup[T]) last() (value T) {
	if last := l.answer.Load(); last != nil {
		return last.value
	}
	return value
}

// expire makes the next get ask again.
func (l *lookup[T]) expire() {
	if last := l.answer.Load(); last != nil {
		l.answer.CompareAndSwap(last, &lookedUp[T]{value: last.value})
	}
}
