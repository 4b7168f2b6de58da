package recall

import (
	"context"
	"hash/fnv"
	"log/slog"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store/sqlite"
)

// fixture is an index over a real store, on a fake clock. It is also the
// index's runtime, whose model knows a few synonyms.
type fixture struct {
	elizago.Runtime
	*Index
	t *testing.T

	mu      sync.Mutex
	name    string // of the model, or empty for none
	width   int
	shared  float32 // the weight of what all of the model's vectors have in common
	latency time.Duration
	fail    func(text string) error
	calls   [][]string
	counts  map[elizago.EventType]int
	log     strings.Builder
}

func run(t *testing.T, test func(*testing.T, *fixture)) {
	synctest.Test(t, func(t *testing.T) {
		db, err := sqlite.Open(t.Context(), t.TempDir(), 1)
		check(t, err)
		defer func() { check(t, db.Close()) }()
		store, _, err := db.PutAgent(t.Context(), "agent", []byte{0})
		check(t, err)
		f := &fixture{t: t, name: "first", width: 512, counts: map[elizago.EventType]int{}}
		f.Index = New(f, store)
		defer func() { f.Stop() }()
		test(t, f)
	})
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// with changes or reads the fixture while the index runs.
func (f *fixture) with(do func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	do()
}

func (f *fixture) Write(line []byte) (n int, err error) {
	f.with(func() { n, err = f.log.Write(line) })
	return n, err
}

func (f *fixture) Logger() *slog.Logger { return slog.New(slog.NewTextHandler(f, nil)) }

func (f *fixture) Emit(_ context.Context, event elizago.Event) error {
	f.with(func() { f.counts[event.Type] += event.Data["count"].(int) })
	return nil
}

func (f *fixture) Models(elizago.ModelType) (models []elizago.Model) {
	f.with(func() {
		if f.name != "" {
			models = []elizago.Model{{Provider: "main", Name: f.name}, {Provider: "spare", Name: "spare"}}
		}
	})
	return models
}

func (f *fixture) UseModel(ctx context.Context, _ elizago.ModelType, request elizago.ModelRequest) (response elizago.ModelResponse, err error) {
	if request.Provider != "main" {
		f.t.Errorf("a call could reach the spare model: %+v", request)
	}
	var latency time.Duration
	f.with(func() { f.calls, latency = append(f.calls, request.Inputs), f.latency })
	select {
	case <-time.After(latency):
	case <-ctx.Done():
		return response, ctx.Err()
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, text := range request.Inputs {
		if f.fail != nil {
			if err := f.fail(text); err != nil {
				return elizago.ModelResponse{}, err
			}
		}
		response.Vectors = append(response.Vectors, f.meaning(text))
	}
	return response, nil
}

var synonyms = strings.NewReplacer("puppy", "dog", "automobile", "car")

// meaning is a random direction for the first keyword, plus the shared one.
func (f *fixture) meaning(text string) []float32 {
	topic, _, _ := strings.Cut(synonyms.Replace(searchText(text)), " ")
	seed := fnv.New64()
	seed.Write([]byte(topic))
	random, values := rand.New(rand.NewPCG(seed.Sum64(), 0)), make([]float32, f.width)
	for i := range values {
		values[i] = f.shared + float32(random.NormFloat64())
	}
	return values
}

func (f *fixture) remember(texts ...string) {
	memories := make([]elizago.Memory, len(texts))
	for i, text := range texts {
		memories[i] = elizago.Memory{ID: elizago.NewID(), Table: elizago.TableFacts, Content: elizago.Content{Text: text}}
	}
	check(f.t, f.store.PutMemories(f.t.Context(), memories...))
	f.Wake()
}

// pass moves the fake clock on, and returns the model calls since it last did.
func (f *fixture) pass(duration time.Duration) (calls [][]string) {
	<-time.After(duration)
	synctest.Wait()
	f.with(func() { calls, f.calls = f.calls, nil })
	return calls
}

func (f *fixture) wantFound(text string, want ...string) {
	f.t.Helper()
	matches, err := f.Search(f.t.Context(), elizago.MemoryQuery{Table: elizago.TableFacts}, text)
	check(f.t, err)
	var got []string
	for _, match := range matches {
		got = append(got, match.Memory.Content.Text)
	}
	if !slices.Equal(got, want) {
		f.t.Errorf("%q found %q, want %q", text, got, want)
	}
}

func (f *fixture) wantLogged(level string, times int) {
	f.t.Helper()
	f.with(func() {
		if got := strings.Count(f.log.String(), "level="+level); got != times {
			f.t.Errorf("logged %d lines at %s, want %d:\n%s", got, level, times, &f.log)
		}
	})
}

func (f *fixture) wantEvents(requested, completed, failed int) {
	f.t.Helper()
	f.with(func() {
		got := [...]int{f.counts[elizago.EventEmbeddingRequested], f.counts[elizago.EventEmbeddingCompleted], f.counts[elizago.EventEmbeddingFailed]}
		if want := [...]int{requested, completed, failed}; got != want {
			f.t.Errorf("requested, completed and failed: got %v, want %v", got, want)
		}
	})
}
