// Package citation finds the sources of a reply among the passages that its model was shown.
//
// It goes by words and asks no model, so it works alike with every one. A reply in
// another language than its source is matched only by its names and numbers.
package citation

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/words"
)

const (
	maxSources = 5
	// enoughWords are no chance, in however long a reply.
	enoughWords = 4
	// numberWeight is how many words a number of several digits counts for.
	numberWeight = 3
)

// Find returns the places that a reply draws on, the one that gave most first.
func Find(reply string, turn *elizago.Turn) (sources []elizago.Source) {
	passages := shown(turn)
	if len(passages) == 0 {
		return nil
	}
	all := words.Keywords(reply)
	open := ownWords(all, turn.Message.Content.Text)
	for len(open) > 0 && len(sources) < maxSources {
		best := slices.MaxFunc(passages, func(a, b passage) int { return cmp.Compare(a.score(open), b.score(open)) })
		// A short reply has too few words of its own. Its first source needs one of those, and half of all.
		isFirst := len(sources) == 0 && best.score(open) > 0 && 2*best.score(all) >= len(all)
		if !isFirst && best.score(open) < enoughWords {
			break
		}
		open = without(open, words.Shared(open, best.terms))
		if !slices.Contains(sources, best.source) {
			sources = append(sources, best.source)
		}
	}
	return sources
}

type passage struct {
	source elizago.Source
	terms  []words.Term
}

func (p passage) score(keywords []words.Keyword) (score int) {
	for _, word := range words.Shared(keywords, p.terms) {
		if len(word) > 1 && strings.ContainsFunc(word, unicode.IsDigit) {
			score += numberWeight
		} else {
			score++
		}
	}
	return score
}

// shown puts first what the model asked for itself.
func shown(turn *elizago.Turn) (passages []passage) {
	add := func(quotes []elizago.Quote) {
		for _, quote := range quotes {
			if quote.Source.Title != "" {
				passages = append(passages, passage{quote.Source, words.Append(nil, quote.Text)})
			}
		}
	}
	for _, step := range turn.Steps {
		add(step.Result.Quotes)
	}
	for _, name := range slices.Sorted(maps.Keys(turn.State.Providers)) {
		add(turn.State.Providers[name].Quotes)
	}
	return passages
}

// ownWords leaves out those of the question, which every passage that was found for it
// has. A reply with no others, such as "Yes, dogs are allowed", keeps them.
func ownWords(all []words.Keyword, question string) []words.Keyword {
	if own := without(all, words.Shared(all, words.Append(nil, question))); len(own) > 0 {
		return own
	}
	return all
}

func without(keywords []words.Keyword, found []string) []words.Keyword {
	return slices.DeleteFunc(slices.Clone(keywords), func(k words.Keyword) bool { return slices.Contains(found, k.Word) })
}
