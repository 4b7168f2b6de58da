package recall

import (
	"cmp"
	"context"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/words"
	"github.com/elizago/elizago/internal/store"
	"github.com/elizago/elizago/internal/store/keyword"
)

// search asks for the places from start to end in the ranking by words and by meaning together.
type search struct {
	// query has the depth of each of the two rankings as its limit.
	query      elizago.MemoryQuery
	text       string
	keywords   []words.Keyword
	start, end int
}

// searchIndexes ranks in memory, and reads only the memories that it returns.
func (x *Index) searchIndexes(ctx context.Context, searcher store.Searcher, s search) ([]elizago.Match, error) {
	var byMeaning []int64
	similarity := map[int64]float64{}
	x.byMeaning(ctx, s.query.Table, s.text, func(ctx context.Context, q embedded) error {
		hits, err := searcher.(store.VectorSearcher).NearestInRooms(ctx, s.query, nil, q.model, q.vector)
		for _, hit := range hits {
			if float64(hit.Similarity) >= q.floor {
				byMeaning, similarity[hit.Key] = append(byMeaning, hit.Key), min(float64(hit.Similarity), 1)
			}
		}
		return err
	})
	index := searcher.Index(s.query.Table)
	for pruned := false; ; pruned = true {
		var entries []keyword.Entry
		var byWords []int64
		var err error
		if len(s.keywords) > 0 {
			if entries, byWords, err = index.Search(ctx, s.query, s.keywords); err != nil {
				return nil, err
			}
		}
		// Earlier pages are read too, as a deleted memory among them would shift this one.
		seqs := fuse(byMeaning, byWords, s.end)
		stored, err := searcher.MemoriesBySeq(ctx, seqs)
		if err != nil {
			return nil, err
		}
		if len(stored) == len(seqs) || pruned {
			return s.matches(seqs, stored, entries, similarity), nil
		}
		if err := index.Prune(ctx, []elizago.ID{s.query.RoomID}); err != nil {
			return nil, err
		}
	}
}

// matches takes the memories' terms from the index, which is much quicker than reading their texts again.
func (s search) matches(seqs []int64, stored map[int64]elizago.Memory, entries []keyword.Entry, similarity map[int64]float64) (matches []elizago.Match) {
	places := keyword.Places([][]keyword.Entry{entries}, seqs)
	for _, seq := range seqs[min(s.start, len(seqs)):] {
		memory, found := stored[seq]
		if !found {
			continue
		}
		var terms []words.Term
		if place, indexed := places[seq]; indexed {
			terms = entries[place.Index].Terms
		} else {
			terms = words.Append(nil, memory.Content.Text)
		}
		matches = append(matches, elizago.Match{Memory: memory, Similarity: similarity[seq], Words: words.Shared(s.keywords, terms)})
	}
	return matches
}

// searchStore serves a plugin's store.
func (x *Index) searchStore(ctx context.Context, s search) (matches []elizago.Match, _ error) {
	var byWords, byMeaning []elizago.ID
	found := map[elizago.ID]elizago.Match{}
	if len(s.keywords) > 0 {
		memories, err := x.store.SearchMemories(ctx, s.query, searchText(s.text))
		if err != nil {
			return nil, err
		}
		for _, memory := range memories {
			byWords, found[memory.ID] = append(byWords, memory.ID), elizago.Match{Memory: memory}
		}
	}
	x.byMeaning(ctx, s.query.Table, s.text, func(ctx context.Context, q embedded) error {
		nearest, err := x.vectors.NearestMemories(ctx, s.query, q.model, q.vector)
		for _, match := range nearest {
			if match.Similarity >= q.floor {
				byMeaning, found[match.Memory.ID] = append(byMeaning, match.Memory.ID), match
			}
		}
		return err
	})
	ids := fuse(byMeaning, byWords, s.end)
	for _, id := range ids[min(s.start, len(ids)):] {
		match := found[id]
		match.Words = words.Shared(s.keywords, words.Append(nil, match.Memory.Content.Text))
		matches = append(matches, match)
	}
	return matches, nil
}

// rankConstant is the usual one of reciprocal rank fusion. It lets a place
// in both lists outweigh the top of one.
const rankConstant = 60

// fuse merges two rankings by reciprocal rank, and returns up to limit. Meaning wins a tie.
func fuse[Key comparable](byMeaning, byWords []Key, limit int) (fused []Key) {
	scores := map[Key]float64{}
	for _, ranking := range [][]Key{byMeaning, byWords} {
		for place, key := range ranking {
			if scores[key] == 0 {
				fused = append(fused, key)
			}
			scores[key] += 1 / float64(rankConstant+place+1)
		}
	}
	slices.SortStableFunc(fused, func(a, b Key) int { return cmp.Compare(scores[b], scores[a]) })
	// The best match by words goes second, unless it is first. Embeddings blur names and numbers, so the
	// one memory that has them could otherwise fall behind a crowd that is merely on the same subject.
	if len(byWords) > 0 {
		for i := slices.Index(fused, byWords[0]); i > 1; i-- {
			fused[i-1], fused[i] = fused[i], fused[i-1]
		}
	}
	return fused[:min(limit, len(fused))]
}
