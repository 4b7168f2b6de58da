package keyword

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/elizago/elizago/internal/format/words"
)

func TestPostingsChangeNoResult(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	rank := rand.NewZipf(random, 1.1, 2, 20_000)
	term := func() words.Term { return words.Term(rank.Uint64() * 2654435761) }
	entries := make([]Entry, 10_000)
	for i := range entries {
		entries[i].Seq = int64(i) * 1_500_007 // Some are over 32 bits.
		for range minMeanTerms + random.IntN(20) {
			entries[i].Terms = append(entries[i].Terms, term())
		}
	}
	posted := post(entries[:9900]) // The rest came later.
	if posted == nil || post(entries[:100]) != nil {
		t.Fatal("only the long list should have postings")
	}
	for i := range 24 {
		var keywords []words.Keyword
		for k := range 1 + i%4 {
			keywords = append(keywords, words.Keyword{Word: fmt.Sprint(k), Terms: []words.Term{term(), words.Term(random.Uint32())}, Weight: 1})
		}
		lists := [][]Entry{entries[i:]}
		if got, want := search(lists, posted, keywords, 50), Search(lists, keywords, 50); !slices.Equal(got, want) {
			t.Fatalf("%v gave %v, want %v", keywords, got, want)
		}
	}
}
