package keyword

import (
	"context"
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/words"
)

// table commits its memories out of order, as Postgres does.
type table struct {
	stored, open map[int64]elizago.Memory
	last         int64
	loads        int
	failure      error
}

func newTable() *table {
	return &table{stored: map[int64]elizago.Memory{}, open: map[int64]elizago.Memory{}}
}

func (t *table) begin(room elizago.ID, at int64) int64 {
	t.last++
	t.open[t.last] = elizago.Memory{RoomID: room, CreatedAt: time.UnixMilli(at), Content: elizago.Content{Text: "note " + strconv.FormatInt(t.last, 10)}}
	return t.last
}

func (t *table) commit(seq int64) {
	t.stored[seq] = t.open[seq]
	delete(t.open, seq)
}

func (t *table) Committed(context.Context) (int64, error) {
	for seq := range t.open {
		t.commit(seq)
	}
	return t.last, nil
}

func (t *table) ReadNew(_ context.Context, above int64, known []int64, limit int, visit Visitor) error {
	for _, seq := range slices.Sorted(maps.Keys(t.stored)) {
		if seq > above && !slices.Contains(known, seq) && limit > 0 {
			limit--
			visit(seq, new(t.stored[seq]))
		}
	}
	return nil
}

func (t *table) ReadRooms(ctx context.Context, rooms []elizago.ID, visit Visitor) error {
	t.loads++
	seqs, _ := t.Seqs(ctx, rooms)
	for _, seq := range slices.Backward(seqs) {
		if !visit(seq, new(t.stored[seq])) {
			break
		}
	}
	return t.failure
}

func (t *table) Seqs(_ context.Context, rooms []elizago.ID) ([]int64, error) {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.stored)), func(seq int64) bool {
		return rooms[0] != WholeTable && !slices.Contains(rooms, t.stored[seq].RoomID)
	}), nil
}

func seqsIn(t *testing.T, x Index, room elizago.ID) (seqs []int64) {
	t.Helper()
	lists, err := x.Lists(t.Context(), []elizago.ID{room})
	if err != nil || !slices.IsSortedFunc(lists[0], byAge) {
		t.Fatalf("got %v, %v", lists, err)
	}
	for _, entry := range lists[0] {
		seqs = append(seqs, entry.Seq)
	}
	slices.Sort(seqs)
	return seqs
}

func TestListsFollowTheTable(t *testing.T) {
	rooms := []elizago.ID{"a", "b", "c", WholeTable}
	for seed := range uint64(40) {
		random, source := rand.New(rand.NewPCG(seed, 0)), newTable()
		budget := []int{MaxBytes, 16 << 10}[seed%2]
		x, deleted := Index{Cache: NewCache(budget, random.IntN(12)), Source: source}, false
		for range 300 {
			room := rooms[random.IntN(len(rooms))]
			switch choice := random.IntN(10); {
			case choice < 4:
				source.begin(room, random.Int64N(50))
			case choice < 7 && len(source.open) > 0:
				source.commit(slices.Sorted(maps.Keys(source.open))[random.IntN(len(source.open))])
			case choice == 7 && seed%4 < 2:
				delete(source.stored, random.Int64N(source.last+1))
				deleted = true
			default:
				if deleted {
					if err := x.Prune(t.Context(), []elizago.ID{room}); err != nil {
						t.Fatal(err)
					}
				}
				got := seqsIn(t, x, room)
				if want, _ := source.Seqs(t.Context(), []elizago.ID{room}); !slices.Equal(got, want) || x.Cache.bytes > budget {
					t.Fatalf("seed %d, room %q: got %v in %d bytes, want %v", seed, room, got, x.Cache.bytes, want)
				}
			}
		}
	}
}

func TestARoomIsLoadedOnceUnlessFarBehind(t *testing.T) {
	source := newTable()
	x := Index{Cache: NewCache(MaxBytes, 0), Source: source}
	for i, test := range []struct{ added, loads int }{{5, 1}, {0, 1}, {100, 1}, {maxBacklog + 1, 2}, {1, 2}} {
		for range test.added {
			source.commit(source.begin("a", 0))
		}
		if got := seqsIn(t, x, "a"); len(got) != len(source.stored) || source.loads != test.loads {
			t.Errorf("step %d: %d of %d entries, after %d loads", i, len(got), len(source.stored), source.loads)
		}
	}
}

func TestAFailedLoadIsTriedAgain(t *testing.T) {
	source := newTable()
	source.commit(source.begin("a", 0))
	source.failure = errors.New("the disk is on fire")
	x := Index{Cache: NewCache(MaxBytes, 0), Source: source}
	if _, err := x.Lists(t.Context(), []elizago.ID{"a"}); !errors.Is(err, source.failure) {
		t.Fatalf("got %v", err)
	}
	source.failure = nil
	if got := seqsIn(t, x, "a"); len(got) != 1 {
		t.Errorf("got %v", got)
	}
}

func TestATableTooLargeKeepsItsNewest(t *testing.T) {
	source := newTable()
	for i := range int64(1000) {
		source.commit(source.begin("a", i))
	}
	x := Index{Cache: NewCache(16<<10, 0), Source: source}
	got := seqsIn(t, x, "a")
	if seqsIn(t, x, "a"); len(got) < 100 || len(got) > 300 || got[len(got)-1] != 1000 || source.loads != 1 {
		t.Errorf("got %v after %d loads", got, source.loads)
	}
}

func TestScoreIsBM25(t *testing.T) {
	var entries []Entry
	for i, text := range []string{"tea tea milk", "tea", "coffee milk", "water"} {
		entries = append(entries, NewEntry(int64(i), &elizago.Memory{Content: elizago.Content{Text: text}}))
	}
	// Worked out by hand: the lengths have a mean of 1.75, tea has a rarity of ln 2, and coffee of ln 10/3.
	want := []Hit{{Place{1, 0}, 2, 1.1375}, {Place{0, 1}, 1, 0.8405}, {Place{0, 0}, 0, 0.7936}}
	got := Search([][]Entry{entries[:2], entries[2:]}, words.Keywords("tea or coffee"), 10)
	if !slices.EqualFunc(got, want, func(a, b Hit) bool { return a.Place == b.Place && max(a.Score-b.Score, b.Score-a.Score) < 1e-3 }) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestALimitKeepsTheBest(t *testing.T) {
	random, lists := rand.New(rand.NewPCG(1, 2)), make([][]Entry, 3)
	for seq := range int64(3000) {
		text := strings.Repeat("tea ", random.IntN(3)) + strings.Repeat("milk ", random.IntN(3)) + strings.Repeat("water ", random.IntN(9))
		lists[seq%3] = append(lists[seq%3], NewEntry(seq, &elizago.Memory{Content: elizago.Content{Text: text}}))
	}
	all := Search(lists, words.Keywords("tea with milk"), math.MaxInt)
	for _, limit := range []int{1, 7, 100} {
		if got := Search(lists, words.Keywords("tea with milk"), limit); !slices.Equal(got, all[:limit]) {
			t.Errorf("got %v, want %v", got, all[:limit])
		}
	}
}

func TestCommonWordsStillCountInALargeTable(t *testing.T) {
	var entries []Entry
	add := func(text string) {
		entries = append(entries, NewEntry(int64(len(entries)), &elizago.Memory{Content: elizago.Content{Text: text}}))
	}
	add("zeppelin order")
	add("zeppelin hangar")
	for i := range 3 * maxMatches {
		add([]string{"order status", "order sent", "order lost", "lunch menu"}[i%4])
	}
	for query, want := range map[string][]int64{"lunch zeppelin order": {0, 1}, "unicorn order": {3 * maxMatches, 3*maxMatches - 1}} {
		if got := Search([][]Entry{entries}, words.Keywords(query), 2); len(got) != 2 || got[0].Seq != want[0] || got[1].Seq != want[1] {
			t.Errorf("%s: got %v, want %v", query, got, want)
		}
	}
}
