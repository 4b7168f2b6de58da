package vector

import (
	"fmt"
	"slices"

	"github.com/elizago/elizago"
)

// maxNearest is how far down a ranking a search by meaning can page.
const maxNearest = 2000

// NearestPage returns the part of a ranking that a query asks for.
func NearestPage(query elizago.MemoryQuery) (from, to int) {
	from = min(max(query.Offset, 0), maxNearest)
	if query.Limit <= 0 {
		return from, maxNearest
	}
	return from, from + min(query.Limit, maxNearest-from)
}

// WidthOf returns the width that the vectors share, or 0 if none has a direction.
func WidthOf(embeddings ...elizago.Embedding) (width int, err error) {
	for _, embedding := range embeddings {
		switch own := len(embedding.Vector); {
		case own > MaxWidth:
			return 0, fmt.Errorf("a vector is %d wide; ask the model for at most %d dimensions", own, MaxWidth)
		case !HasDirection(embedding.Vector):
		case width != 0 && own != width:
			return 0, fmt.Errorf("one batch has vectors %d and %d wide; store each width by itself", width, own)
		default:
			width = own
		}
	}
	return width, nil
}

// FairShares deals out total, one at a time, to each that wants more.
func FairShares(total int, wants []int) []int {
	shares := make([]int, len(wants))
	for dealt := true; dealt; {
		dealt = false
		for i, want := range wants {
			if total > 0 && shares[i] < want {
				shares[i]++
				total--
				dealt = true
			}
		}
	}
	return shares
}

// Hit is how similar the vector under a key is to the one searched for.
type Hit struct {
	Key        int64
	Similarity float32
}

func (h Hit) beats(other Hit) bool {
	return h.Similarity > other.Similarity || h.Similarity == other.Similarity && h.Key > other.Key
}

// Ranking keeps the vectors that are most like a target. Of two equals, the greater key wins.
type Ranking struct {
	target Vector
	size   int
	hits   []Hit
}

// NewRanking returns a ranking of up to size vectors. Size must be positive.
func NewRanking(target Vector, size int) *Ranking { return &Ranking{target: target, size: size} }

// Offer enters a candidate as wide as the target.
func (r *Ranking) Offer(key int64, candidate Vector) {
	hit := Hit{key, r.target.Similarity(candidate)}
	place := len(r.hits)
	for place > 0 && hit.beats(r.hits[place-1]) {
		place--
	}
	if place < r.size {
		r.hits = slices.Insert(r.hits[:min(len(r.hits), r.size-1)], place, hit)
	}
}

// Hits returns the best so far, best first.
func (r *Ranking) Hits() []Hit { return r.hits }
