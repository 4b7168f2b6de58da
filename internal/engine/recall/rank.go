package recall

import (
	"cmp"
	"maps"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/words"
	"github.com/elizago/elizago/internal/store/keyword"
)

const (
	// maxMatches is how many of the best messages are ranked with their neighbours, and maxTried how many are looked at to find them.
	maxMatches, maxTried = 256, 4096
	// maxNamed is how many authors are compared with the names in the query.
	maxNamed = 8
)

var (
	// followsWeight is how much a word counts that only an earlier message has.
	followsWeight = 0.6
	// meaningWeight is the score of the nearest message, where that of the best by words is 1.
	meaningWeight = tune("MEAN", 1)
	// namedBoost multiplies the score of a message by someone whom the query names.
	namedBoost = tune("NAMED", 1.3)
	// leastShare is how much of the best score a message needs.
	leastShare = tune("LEAST", 0.1)
	// spread is the share of a match's score that goes to the messages around it. An answer
	// seldom repeats the words of its question, and a remark makes little sense alone.
	spread = [...]float32{tune("S1", 0.25), tune("S2", 0.4), 1, tune("S3", 0.5), tune("S4", 0.3)}
)

// topicKeywords has those of what a message follows too. Together they weigh no more than a few of its own.
func topicKeywords(topic elizago.Topic) []words.Keyword {
	const mostWords = 4
	keywords, earlier := words.Keywords(topic.Text), words.Keywords(topic.Follows)
	for _, keyword := range earlier {
		if !slices.ContainsFunc(keywords, func(own words.Keyword) bool { return own.Word == keyword.Word }) {
			keyword.Weight *= followsWeight * min(mostWords/float64(len(earlier)), 1)
			keywords = append(keywords, keyword)
		}
	}
	return keywords
}

// rank returns the messages that bear on the topic, and their neighbours, best first.
func (s *historySearch) rank(byWords []keyword.Hit) []keyword.Place {
	scores := map[keyword.Place]float32{}
	matches := s.bestMatches(s.withMeaning(byWords))
	s.favourNamed(matches)
	for _, match := range matches {
		for i, share := range spread {
			place := keyword.Place{List: match.List, Index: match.Index + int32(i-len(spread)/2)}
			if place.Index >= 0 && int(place.Index) < len(s.lists[place.List]) {
				scores[place] += share * match.Score
			}
		}
	}
	ranked := slices.SortedFunc(maps.Keys(scores), func(a, b keyword.Place) int {
		return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(entryAt(s.lists, b).Seq, entryAt(s.lists, a).Seq))
	})
	weak := slices.IndexFunc(ranked, func(place keyword.Place) bool { return scores[place] < leastShare*scores[ranked[0]] })
	if weak >= 0 {
		ranked = ranked[:weak]
	}
	return ranked
}

// withMeaning puts the scores by words and by meaning on one scale, and adds them.
func (s *historySearch) withMeaning(hits []keyword.Hit) []keyword.Hit {
	if len(s.nearest) == 0 {
		return hits
	}
	var best float32
	for _, hit := range hits {
		best = max(best, hit.Score)
	}
	isShown := func(seq int64) bool {
		return slices.ContainsFunc(s.shown, func(e keyword.Entry) bool { return e.Seq == seq })
	}
	// What is merely as near as the rest of a crowd gains nothing.
	least, most, gains := s.floor, float32(0), map[int64]float32{}
	if len(s.nearest) >= nearestMessages {
		least = s.nearest[len(s.nearest)-1].Similarity
	}
	for _, hit := range s.nearest {
		if hit.Similarity > least && !isShown(hit.Key) {
			most = max(most, hit.Similarity)
			gains[hit.Key] = cmp.Or(best, 1) * meaningWeight * (hit.Similarity - least) / (most - least)
		}
	}
	next, count := 0, len(hits) // The hits are in the order of the lists.
	for l, list := range s.lists {
		for i := range list {
			gain := gains[list[i].Seq]
			if next < count && hits[next].Seq == list[i].Seq {
				hits[next].Score += gain
				next++
			} else if gain > 0 {
				hits = append(hits, keyword.Hit{Place: keyword.Place{List: int32(l), Index: int32(i)}, Seq: list[i].Seq, Score: gain})
			}
		}
	}
	return hits
}

// bestMatches leaves out what would only repeat the prompt, or a better match.
func (s *historySearch) bestMatches(hits []keyword.Hit) (matches []keyword.Hit) {
	seen, tried := newRepeats(s.shown, s.keywords), 0
	for hit := range keyword.Best(hits) {
		if seen.isNew(s.lists[hit.List], int(hit.Index)) {
			matches = append(matches, hit)
		}
		if tried++; len(matches) == maxMatches || tried == maxTried {
			break
		}
	}
	return matches
}

// favourNamed serves "what did Ann say?", as people seldom write their own names.
func (s *historySearch) favourNamed(matches []keyword.Hit) {
	named := map[elizago.ID]bool{}
	for i, match := range matches {
		author := entryAt(s.lists, match.Place).Entity.Value()
		if _, known := named[author]; !known && len(named) < maxNamed {
			named[author] = slices.ContainsFunc(s.names(author), func(name string) bool {
				return len(words.Shared(s.keywords, words.Append(nil, name))) > 0
			})
		}
		if named[author] {
			matches[i].Score *= namedBoost
		}
	}
}
