package reflection

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/elizago/elizago"
)

// A fact names the messages that it was drawn from, and the runtime deletes it with any of them.
// The model is not asked which those are: a wrong answer would keep what a person has deleted.

// stemRunes is how much of two words must agree, so that "lives" meets "live".
const stemRunes = 4

// stems has the starts of a text's words. In a script without spaces, each character is a word.
func stems(words []string) map[string]bool {
	found := map[string]bool{}
	for _, word := range words {
		if strings.ContainsFunc(word, func(r rune) bool { return unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) }) {
			for _, r := range word {
				found[string(r)] = true
			}
		} else if runes := []rune(word); len(runes) > 2 || strings.ContainsFunc(word, unicode.IsDigit) {
			found[string(first(runes, stemRunes))] = true
		}
	}
	return found
}

// sourcesOf returns the messages that share a word with a claim, if together they have most of its words, and else all
// of the person's. A line of the agent's counts if it gave a word that the person did not: "Oslo?" "Yes."
func (m material) sourcesOf(claim string) []elizago.ID {
	wanted, found := stems(strings.Fields(gist(claim, m.speaker))), map[string]bool{}
	sharing := func(messages []elizago.Memory, skip map[string]bool) (ids []elizago.ID) {
		for _, message := range messages {
			for stem := range stems(words(message.Content.Text)) {
				if wanted[stem] && !skip[stem] {
					found[stem], ids = true, append(ids, message.ID)
				}
			}
		}
		return slices.Compact(ids)
	}
	sources := sharing(m.messages, nil)
	if 2*len(found) <= len(wanted) {
		sources = idsOf(m.messages)
	}
	return append(sources, sharing(m.cues, maps.Clone(found))...)
}

func idsOf(memories []elizago.Memory) []elizago.ID {
	ids := make([]elizago.ID, len(memories))
	for i, memory := range memories {
		ids[i] = memory.ID
	}
	return ids
}

// isVoid reports whether one of a claim's sources has been withdrawn.
func (m material) isVoid(sources []elizago.ID) bool {
	return slices.ContainsFunc(sources, func(id elizago.ID) bool { return slices.Contains(m.withdrawn, id) })
}
