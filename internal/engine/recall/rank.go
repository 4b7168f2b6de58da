package recall

import (
	"cmp"
	"maps"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/words"
	"github.com/elizago/elizago/internal/store/keyword"
	"github.com/elizago/elizago/internal/store/vector"
)

const (
	// maxMatches is how many of the best messages are ranked with their neighbours, and maxTried how many are looked at to find them.
	maxMatches, maxTried = 256, 512
	// maxNamed is how many authors are compared with the names in the query.
	maxNamed = 8
	// leaders is how many of the best scores set a ranking's scale. One alone may be the same question, asked before.
	leaders = 16

	// followsWeight is how much a word counts that only an earlier message has.
	followsWeight = 0.6
	// namedWeight favours the messages of someone whom the query names, as people seldom write their own names.
	namedWeight = 2
	// questionWeight holds back a bare question, which resembles the query but tells little. Its answer keeps its share.
	questionWeight = 0.5
	// leastShare is how much of the best score a message needs.
	leastShare = 0.08
)

// spread is the share of a match's score that goes to each message around it. An answer
// seldom repeats the words of its question, and a remark makes little sense alone.
var spread = [...]float32{0.05, 0.075, 0.25, 0.4, 1, 0.5, 0.3, 0.075, 0.05}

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
	return words.Telling(keywords)
}

// rank returns the messages that bear on the topic, and their neighbours, best first.
func (s *historySearch) rank(byWords []keyword.Hit) []keyword.Place {
	scores, isNamed := map[keyword.Place]float32{}, map[elizago.ID]bool{}
	for _, match := range s.bestMatches(s.withMeaning(byWords)) {
		author := entryAt(s.lists, match.Place).Entity.Value()
		if _, known := isNamed[author]; !known && len(isNamed) < maxNamed {
			isNamed[author] = len(words.Shared(s.keywords, words.Append(nil, s.nameOf(author)))) > 0
		}
		for i, share := range spread {
			place := keyword.Place{List: match.List, Index: match.Index + int32(i-len(spread)/2)}
			if place.Index >= 0 && int(place.Index) < len(s.lists[place.List]) {
				scores[place] += share * match.Score
			}
		}
	}
	hits := make([]keyword.Hit, 0, len(scores))
	for place, score := range scores {
		entry := entryAt(s.lists, place)
		if isNamed[entry.Entity.Value()] {
			score *= namedWeight
		}
		if entry.Asks {
			score *= questionWeight
		}
		hits = append(hits, keyword.Hit{Place: place, Seq: entry.Seq, Score: score})
	}
	slices.SortFunc(hits, keyword.Hit.Compare)
	var ranked []keyword.Place
	for _, hit := range hits {
		if hit.Score >= leastShare*hits[0].Score {
			ranked = append(ranked, hit.Place)
		}
	}
	return ranked
}

// withMeaning adds the scores by meaning to those by words. The best are first, before and after.
func (s *historySearch) withMeaning(hits []keyword.Hit) []keyword.Hit {
	gains := s.meaningScores()
	if len(gains) == 0 {
		return hits
	}
	var best []float32
	for _, hit := range hits[:min(len(hits), leaders)] {
		best = append(best, hit.Score)
	}
	scale := cmp.Or(mean(best), 1)
	for i, hit := range hits {
		hits[i].Score += scale * gains[hit.Seq]
		delete(gains, hit.Seq)
	}
	for seq, place := range keyword.Places(s.lists, slices.Collect(maps.Keys(gains))) {
		hits = append(hits, keyword.Hit{Place: place, Seq: seq, Score: scale * gains[seq]})
	}
	slices.SortFunc(hits, keyword.Hit.Compare)
	return hits
}

// meaningScores returns, by seq, scores whose leaders have a mean of 1.
func (s *historySearch) meaningScores() map[int64]float32 {
	shown := map[int64]bool{}
	for _, entry := range s.shown {
		shown[entry.Seq] = true
	}
	near := slices.DeleteFunc(slices.Clone(s.nearest), func(hit vector.Hit) bool { return shown[hit.Key] })
	// A topic that has come up often is measured against the rest of the history, and any other against the model's floor.
	least := s.floor
	if len(near) > leaders && near[leaders].Similarity > s.floor {
		least = near[len(near)-1].Similarity
	}
	var best []float32
	scores := map[int64]float32{}
	for _, hit := range near {
		if hit.Similarity > least {
			scores[hit.Key], best = hit.Similarity-least, append(best, hit.Similarity-least)
		}
	}
	scale := mean(best[:min(len(best), leaders)])
	for seq := range scores {
		scores[seq] /= scale
	}
	return scores
}

func mean(values []float32) (mean float32) {
	for _, value := range values {
		mean += value / float32(len(values))
	}
	return mean
}

// bestMatches leaves out what would only repeat the prompt, or a better match.
func (s *historySearch) bestMatches(hits []keyword.Hit) (matches []keyword.Hit) {
	seen := newRepeats(s.shown, s.keywords)
	for _, hit := range hits {
		if len(matches) < maxMatches && seen.isNew(s.lists[hit.List], int(hit.Index)) {
			matches = append(matches, hit)
		}
	}
	return matches
}
