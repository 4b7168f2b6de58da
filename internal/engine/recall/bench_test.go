package recall_test

import (
	"context"
	"fmt"
	"hash/fnv"
	"log/slog"
	"math/rand/v2"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/store/postgres"
	"github.com/elizago/elizago/internal/store/postgres/pgtest"
	"github.com/elizago/elizago/plugins/bootstrap"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Suite{M: m}.Run()) }

// prose draws from 30,000 made-up words, which are as unevenly common as a language's.
type prose struct{ *rand.Zipf }

func (p prose) text(length int) string {
	var text strings.Builder
	for range length {
		for n := p.Uint64() + 20; n > 0; n /= 20 {
			text.WriteString([]string{"ba", "ko", "mi", "tu", "ra", "ne", "so", "li", "pa", "du", "fo", "gi", "hu", "ja", "ke", "lo", "mu", "ni", "po", "vi"}[n%20])
		}
		text.WriteByte(' ')
	}
	return text.String()
}

// embedByWords adds up a few fixed dimensions for each word.
func embedByWords(_ context.Context, _ elizago.Runtime, request elizago.ModelRequest) (response elizago.ModelResponse, _ error) {
	for _, text := range request.Inputs {
		values := make([]float32, 384)
		for word := range strings.FieldsSeq(text) {
			sum := fnv.New64a()
			sum.Write([]byte(word))
			for bits := sum.Sum64(); bits > 0; bits >>= 10 {
				values[bits%384] += float32(bits>>9&1)*2 - 1
			}
		}
		response.Vectors = append(response.Vectors, values)
	}
	return response, nil
}

// BenchmarkRecall times whole turns of someone who has 100,000 messages, with recall and without.
func BenchmarkRecall(b *testing.B) {
	for _, database := range []string{"SQLite", "Postgres"} {
		for _, search := range []string{"Keywords", "Vectors"} {
			for _, rooms := range []int{1, 1000} {
				b.Run(fmt.Sprintf("%s/%s/Rooms%d", database, search, rooms), func(b *testing.B) { benchmarkRecall(b, database == "Postgres", search == "Vectors", rooms) })
			}
		}
	}
}

func benchmarkRecall(b *testing.B, onPostgres, vectors bool, rooms int) {
	const messages = 100_000
	ctx, check, promptBytes := b.Context(), func(err error) {
		if err != nil {
			b.Fatal(err)
		}
	}, 0
	plugin := elizago.Plugin{Name: "models", Models: []elizago.Model{{Type: elizago.TextLarge, Handler: func(_ context.Context, _ elizago.Runtime, request elizago.ModelRequest) (elizago.ModelResponse, error) {
		promptBytes = len(request.Prompt)
		return elizago.ModelResponse{Text: "<response><text>Noted.</text></response>"}, nil
	}}}}
	if vectors {
		plugin.Models = append(plugin.Models, elizago.Model{Type: elizago.TextEmbedding, Name: "words", Handler: embedByWords})
	}
	var (
		url          string
		installation *engine.Installation
		err          error
		logger       = slog.New(slog.DiscardHandler)
	)
	if onPostgres {
		url = pgtest.Database(b)
		db, err := postgres.Open(ctx, postgres.Config{URL: url, Salt: "salt", DataDir: b.TempDir(), KeepTraces: 1000, Lease: 10 * time.Second, Logger: logger})
		check(err)
		installation = engine.NewInstallation(db, db.Keys())
	} else {
		installation, err = engine.OpenInstallation(ctx, b.TempDir(), nil)
		check(err)
	}
	defer installation.Close()
	a, err := engine.Start(ctx, engine.Config{
		Character: elizago.Character{Name: "Ada"}, Plugins: []elizago.Plugin{bootstrap.Plugin(), plugin}, Installation: installation, Logger: logger,
	})
	check(err)
	defer func() { check(a.Stop(context.WithoutCancel(ctx))) }()

	words := prose{rand.NewZipf(rand.New(rand.NewPCG(1, 2)), 1.1, 3, 30_000)}
	person, at, room := elizago.Entity{ID: elizago.NewID()}, time.Now().AddDate(-1, 0, 0), elizago.Room{}
	for stored := 0; stored < messages; {
		if stored%(messages/rooms) == 0 {
			room = elizago.Room{ID: elizago.NewID(), Type: elizago.RoomDM}
			check(a.Connect(ctx, elizago.Connection{Entity: person, Room: room}))
		}
		batch := make([]elizago.Memory, 100)
		for i := range batch {
			at, stored = at.Add(time.Minute), stored+1
			batch[i] = elizago.Memory{ID: elizago.NewID(), RoomID: room.ID, EntityID: []elizago.ID{person.ID, a.AgentID()}[i%2], Content: elizago.Content{Text: words.text(25)}, CreatedAt: at}
		}
		check(a.Store().PutMemories(ctx, batch...))
	}
	for ; vectors; time.Sleep(time.Second) {
		left, err := a.Store().(elizago.VectorStore).Unembedded(ctx, "words", 1)
		check(err)
		if len(left) == 0 && (!onPostgres || pgtest.Value[bool](b, url, `SELECT EXISTS (SELECT FROM pg_index WHERE indisvalid AND indexrelid::regclass::text LIKE '%nearest%')`)) {
			break
		}
	}

	turn := func(tokens int) time.Duration {
		a.SetSetting("RECALL_MAX_TOKENS", tokens, false)
		start := time.Now()
		run, err := a.Submit(ctx, elizago.Incoming{Message: elizago.Memory{RoomID: room.ID, EntityID: person.ID, Content: elizago.Content{Text: "What about " + words.text(8) + "?"}}})
		check(err)
		outcome, err := run.Wait(ctx)
		check(err)
		check(outcome.Err)
		return time.Since(start)
	}
	heap := heapMB()
	first := turn(2500)
	heap = heapMB() - heap
	var with, without time.Duration
	for b.Loop() {
		without += turn(0)
		plain := promptBytes
		if with += turn(2500); promptBytes < plain+1000 {
			b.Fatalf("nothing was recalled: the prompt has %d bytes, and had %d", promptBytes, plain)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric((with-without).Seconds()*1000/float64(b.N), "added-ms")
	b.ReportMetric(without.Seconds()*1000/float64(b.N), "turn-ms")
	b.ReportMetric(first.Seconds()*1000, "first-ms")
	b.ReportMetric(heap, "index-MB")
}

func heapMB() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / 1e6
}
