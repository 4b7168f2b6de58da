// Package storetest is the suite that every [elizago.Store] passes, the built-in
// one included.
package storetest

import (
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/elizago/elizago"
)

// Run checks a store against the contract of [elizago.Store]. It calls open for
// each subtest, to get the store of a new agent that has no data. The tests
// of [elizago.VectorStore] and [elizago.AtomicStore] are skipped for a store without that ability.
func Run(t *testing.T, open func(t *testing.T) elizago.Store) {
	for _, test := range []struct {
		name string
		run  func(suite)
	}{
		{"MemoryRoundTrip", memoryRoundTrip},
		{"MemoryQueries", memoryQueries},
		{"MemoriesAreAtomic", memoriesAreAtomic},
		{"MemoriesAreCopies", memoriesAreCopies},
		{"ConcurrentMemories", concurrentMemories},
		{"Search", search},
		{"SearchFollowsChanges", searchFollowsChanges},
		{"Unembedded", withVectors(unembedded)},
		{"UnembeddedIsFair", withVectors(unembeddedIsFair)},
		{"StaleEmbeddings", withVectors(staleEmbeddings)},
		{"Nearest", withVectors(nearest)},
		{"NearestFollowsChanges", withVectors(nearestFollowsChanges)},
		{"ConcurrentVectors", withVectors(concurrentVectors)},
		{"ChangingTheModel", withVectors(changingTheModel)},
		{"ChangingTheWidth", withVectors(changingTheWidth)},
		{"Entities", entities},
		{"Components", components},
		{"Relationships", relationships},
		{"Rooms", rooms},
		{"Participants", participants},
		{"DeletingAWorld", deletingAWorld},
		{"Tasks", tasks},
		{"Cache", cache},
		{"Updates", withUpdates(updating)},
		{"ConcurrentUpdates", withUpdates(concurrentUpdates)},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(suite{t, open(t)}) })
	}
}

type suite struct {
	*testing.T
	store elizago.Store
}

var (
	ann, ben     = elizago.DeriveID("ann"), elizago.DeriveID("ben")
	lobby, attic = elizago.DeriveID("lobby"), elizago.DeriveID("attic")
	house        = elizago.DeriveID("house")

	epoch    = time.UnixMilli(1_800_000_000_123)
	metadata = map[string]any{"n": 1.5, "nested": map[string]any{"list": []any{"é<&>", true, nil}}}
)

func (s suite) ok(errs ...error) {
	s.Helper()
	if err := errors.Join(errs...); err != nil {
		s.Fatal(err)
	}
}

// want returns a check for the two results of a read.
func (s suite) want(want any, options ...cmp.Option) func(got any, err error) {
	return func(got any, err error) {
		s.Helper()
		s.ok(err)
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty(), cmp.Options(options)); diff != "" {
			s.Errorf("(-want +got):\n%s", diff)
		}
	}
}

func (s suite) notFound(got any, err error) {
	s.Helper()
	if !errors.Is(err, elizago.ErrNotFound) {
		s.Errorf("got %v, %v; want ErrNotFound", got, err)
	}
}

// unordered is want for a list whose order the contract leaves open.
func unordered[T any](s suite, want ...T) func(got any, err error) {
	return s.want(want, cmpopts.SortSlices(func(a, b T) bool { return fmt.Sprint(a) < fmt.Sprint(b) }))
}
