package recall

import (
	"fmt"
	"testing"
	"time"

	"github.com/elizago/elizago"
)

func TestWordsAndMeaningAreFused(t *testing.T) {
	// The second model finds any two texts about 0.7 alike.
	for _, shared := range []float32{0, 1.5} {
		run(t, func(_ *testing.T, f *fixture) {
			f.shared = shared
			f.Start()
			f.remember("the dog has a bowl", "the dog sleeps", "a soup bowl", "it is the car")
			f.pass(time.Second)
			f.wantFound("puppy bowl", "the dog has a bowl", "a soup bowl", "the dog sleeps")
			f.wantFound("What's the capital of Peru?")
			f.wantFound("is it?")
		})
	}
}

func TestPaging(t *testing.T) {
	run(t, func(t *testing.T, f *fixture) {
		for i := range 15 {
			f.remember(fmt.Sprint("dog ", i))
		}
		for _, test := range []struct{ limit, offset, want int }{{0, 0, 10}, {3, 0, 3}, {10, 12, 3}, {5, 99, 0}, {-1, -1, 10}} {
			matches, err := f.Search(t.Context(), elizago.MemoryQuery{Table: elizago.TableFacts, Limit: test.limit, Offset: test.offset}, "dog")
			if err != nil || len(matches) != test.want {
				t.Errorf("%+v: got %d, %v", test, len(matches), err)
			}
		}
	})
}

func TestAQueryIsNotEmbeddedInVain(t *testing.T) {
	run(t, func(t *testing.T, f *fixture) {
		f.wantFound("dog")
		f.remember("dog")
		f.wantFound("dog", "dog")
		if calls := f.pass(0); len(calls) > 0 {
			t.Errorf("calls without any vectors: %q", calls)
		}
	})
}

func TestASlowModelLeavesKeywords(t *testing.T) {
	run(t, func(t *testing.T, f *fixture) {
		f.Start()
		f.remember("dog")
		f.pass(time.Second)
		f.with(func() { f.latency = time.Hour })
		for _, want := range []time.Duration{stepTimeout, 0} {
			start := time.Now()
			f.wantFound("dog", "dog")
			if waited := time.Since(start); waited != want {
				t.Errorf("waited %v, want %v", waited, want)
			}
		}
		f.wantLogged("WARN", 1)

		f.with(func() { f.latency = 0 })
		f.pass(restAfterFailure)
		f.wantFound("puppy", "dog")
	})
}
