package sqlite

import (
	"cmp"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/elizago/elizago"
)

const (
	corpusWidth = 384
	people      = 100
)

var topTen = elizago.MemoryQuery{Table: elizago.TableFacts, Limit: 10}

// corpus is a store of facts whose vectors have the traits of real embeddings:
// a direction that all share, clusters of 200, and dimensions of unequal weight.
type corpus struct {
	store   agentStore
	vectors [][]float32 // by the fact's id

	random  *rand.Rand
	weights []float64
	topics  [][]float64
}

func newCorpus(t testing.TB, db *DB, size int) *corpus {
	data, _ := openAgent(t, db, "Ada")
	c := &corpus{store: data.(agentStore), random: rand.New(rand.NewPCG(1, 2))}
	shared := make([]float64, corpusWidth)
	for i := range shared {
		shared[i] = c.random.NormFloat64() / 2
		c.weights = append(c.weights, math.Exp(c.random.NormFloat64()/4))
	}
	for range size/200 + 1 {
		topic := slices.Clone(shared)
		for i := range topic {
			topic[i] += c.random.NormFloat64()
		}
		c.topics = append(c.topics, topic)
	}
	for len(c.vectors) < size {
		var (
			memories   []elizago.Memory
			embeddings []elizago.Embedding
		)
		for range min(1000, size-len(c.vectors)) {
			id, values := elizago.ID(strconv.Itoa(len(c.vectors))), c.draw()
			entity := elizago.ID(strconv.Itoa(len(c.vectors) % max(people, size/people)))
			memories = append(memories, elizago.Memory{ID: id, Table: elizago.TableFacts, EntityID: entity, RoomID: "lobby"})
			embeddings = append(embeddings, elizago.Embedding{MemoryID: id, Vector: values})
			c.vectors = append(c.vectors, values)
		}
		check(t, c.store.PutMemories(t.Context(), memories...))
		check(t, c.store.PutEmbeddings(t.Context(), "m", embeddings...))
	}
	return c
}

// draw returns a new unit vector near one of the topics.
func (c *corpus) draw() []float32 {
	topic, values := c.topics[c.random.IntN(len(c.topics))], make([]float32, corpusWidth)
	for i := range values {
		values[i] = float32(c.weights[i] * (topic[i] + c.random.NormFloat64()))
	}
	length := float32(math.Sqrt(float64(exactDot(values, values))))
	for i := range values {
		values[i] /= length
	}
	return values
}

func exactDot(a, b []float32) (sum float32) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

// recall is the share of the store's top ten that are in the exact top ten.
func (c *corpus) recall(t testing.TB, queries int) float64 {
	found, exact := 0, make([]float32, len(c.vectors))
	for range queries {
		target := c.draw()
		for i, values := range c.vectors {
			exact[i] = exactDot(target, values)
		}
		tenth := slices.SortedFunc(slices.Values(exact), func(a, b float32) int { return cmp.Compare(b, a) })[topTen.Limit-1]
		for _, match := range must(c.store.NearestMemories(t.Context(), topTen, "m", target)) {
			if exact[must(strconv.Atoi(string(match.Memory.ID)))] >= tenth {
				found++
			}
		}
	}
	return float64(found) / float64(queries*topTen.Limit)
}

func heapMB() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc) / 1e6
}

func BenchmarkNearest(b *testing.B) {
	c := newCorpus(b, open(b, b.TempDir()), 100_000)
	heap, start := heapMB(), time.Now()
	must(c.store.NearestMemories(b.Context(), topTen, "m", c.draw()))
	load, indexMB, recall := time.Since(start), heapMB()-heap, c.recall(b, 100)

	b.Run("All", func(b *testing.B) {
		for b.Loop() {
			must(c.store.NearestMemories(b.Context(), topTen, "m", c.draw()))
		}
		b.ReportMetric(recall, "recall@10")
		b.ReportMetric(float64(load.Milliseconds()), "load-ms")
		b.ReportMetric(indexMB, "index-MB")
	})
	b.Run("OneEntity", func(b *testing.B) {
		query := topTen
		query.EntityID = "7"
		for b.Loop() {
			must(c.store.NearestMemories(b.Context(), query, "m", c.draw()))
		}
	})
	b.Run("NothingToEmbed", func(b *testing.B) {
		for b.Loop() {
			must(c.store.Unembedded(b.Context(), "m", 100))
		}
	})
	b.Run("FromDisk", func(b *testing.B) {
		c.store.db.indexes = newIndexCache(0)
		for b.Loop() {
			must(c.store.NearestMemories(b.Context(), topTen, "m", c.draw()))
		}
	})
}
