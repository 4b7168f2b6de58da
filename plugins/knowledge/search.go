package knowledge

import (
	"cmp"
	"context"
	"slices"

	"github.com/elizago/elizago"
)

const (
	// maxQuoted is the most passages in a prompt, however short they are.
	maxQuoted = 8
	// spareMatches are fetched beyond a small limit, to stand in for those that prove irrelevant.
	spareMatches = 24
	// These are how far the matches of a follow-up and of its subject are compared.
	followUpDepth, subjectDepth = 100, 32
	// maxOffSubject is the most passages that a follow-up gets beside those on its subject.
	maxOffSubject = 2
)

// finder searches some sets of passages as if they were one.
type finder struct {
	rt elizago.Runtime
	// within has the narrowest set first.
	within        []elizago.MemoryQuery
	minSimilarity float64
}

// search returns the fragments that bear on a question, best first. Recall
// ranks whatever it has, so a match must also share a keyword or be close in meaning.
func (f finder) search(ctx context.Context, question string, limit int) (best []elizago.Match, _ error) {
	for _, query := range f.within {
		query.Limit = max(limit, min(limit+spareMatches, subjectDepth))
		matches, err := f.rt.Recall(ctx, query, question)
		if err != nil {
			return nil, err
		}
		best = merge(best, slices.DeleteFunc(matches, func(match elizago.Match) bool { return match.Similarity < f.minSimilarity && len(match.Words) == 0 }))
	}
	return best[:min(limit, len(best))], nil
}

// merge keeps the order of each ranking. Their scores cannot be compared, so the match with more of the
// words goes first, and then the closer one. Equals take turns, so that neither crowds the other out.
func merge(first, second []elizago.Match) (merged []elizago.Match) {
	for len(first) > 0 && len(second) > 0 {
		if cmp.Or(cmp.Compare(len(first[0].Words), len(second[0].Words)), cmp.Compare(first[0].Similarity, second[0].Similarity)) < 0 {
			first, second = second, first
		}
		merged, first, second = append(merged, first[0]), second, first[1:]
	}
	return slices.Concat(merged, first, second)
}

// searchTopic gives a follow-up the passages on its subject, those first that bear on it too. One
// search for both would not do: a few rare words of the follow-up would outweigh the subject.
func (f finder) searchTopic(ctx context.Context, topic elizago.Topic) ([]elizago.Match, error) {
	if topic.Follows == "" {
		return f.search(ctx, topic.Text, maxQuoted)
	}
	own, ownErr := f.search(ctx, topic.Text, followUpDepth)
	matches, err := f.search(ctx, topic.Follows, subjectDepth)
	if err := cmp.Or(ownErr, err); err != nil || len(matches) == 0 {
		return own, err
	}
	enough := len(matches[0].Words)
	var both, rest []elizago.Match
	for _, match := range own {
		at := slices.IndexFunc(matches, func(m elizago.Match) bool { return m.Memory.ID == match.Memory.ID && len(m.Words) >= enough })
		if at < 0 {
			rest = append(rest, match)
			continue
		}
		match.Words = append(matches[at].Words, match.Words...)
		both, matches = append(both, match), slices.Delete(matches, at, at+1)
	}
	matches = append(both, matches...)
	// What looks like a follow-up may be a short new question, so a few of its own matches take turns.
	for i, match := range rest[:min(len(rest), maxOffSubject)] {
		if addsTo(matches[0], match) {
			matches = slices.Insert(matches, min(2*i+1, len(matches)), match)
		}
	}
	return matches, nil
}

// addsTo reports whether other has a word that best lacks, or matched by meaning alone.
func addsTo(best, other elizago.Match) bool {
	return len(other.Words) == 0 || slices.ContainsFunc(other.Words, func(word string) bool { return !slices.Contains(best.Words, word) })
}
