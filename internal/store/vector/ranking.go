package vector

import "slices"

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
