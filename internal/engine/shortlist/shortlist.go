// Package shortlist lets a model choose among more actions than a prompt can hold.
//
// Some are listed in every prompt. Which ones depends only on what is registered,
// so the start of the prompt stays the same. The rest are found by their words.
package shortlist

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/words"
)

const (
	maxDescribed      = 8
	maxDescribedBytes = 16 << 10
	maxNamed          = 24
	maxFamilies       = 32
)

// Shortlist knows the actions that are left out of the prompt.
type Shortlist struct {
	unlisted map[string]elizago.Role
}

// New takes the actions of each plugin. It lists the first plugin's, and then whole
// plugins, smallest first, up to limit: a few huge ones do not push out the others.
func New(plugins [][]elizago.Action, limit int) *Shortlist {
	s := &Shortlist{unlisted: map[string]elizago.Role{}}
	room := limit - len(plugins[0])
	for _, actions := range slices.SortedStableFunc(slices.Values(plugins[1:]), func(a, b []elizago.Action) int { return cmp.Compare(len(a), len(b)) }) {
		room -= len(actions)
		if room < 0 {
			for _, action := range actions {
				s.unlisted[action.Name] = action.Role
			}
		}
	}
	return s
}

// Omits reports whether an action has to be found.
func (s *Shortlist) Omits(action elizago.Action) bool {
	_, omitted := s.unlisted[action.Name]
	return omitted
}

// Summary counts the omitted actions by the first word of their names, which is often their service's.
// Everyone reads it, so it leaves out those that need a role.
func (s *Shortlist) Summary() string {
	sizes, total := map[string]int{}, 0
	for name, need := range s.unlisted {
		if elizago.RoleNone.Meets(need) {
			family, _, _ := strings.Cut(name, "_")
			sizes[family]++
			total++
		}
	}
	if total == 0 {
		return ""
	}
	families := slices.SortedFunc(maps.Keys(sizes), func(a, b string) int { return cmp.Or(sizes[b]-sizes[a], cmp.Compare(a, b)) })
	families = families[:min(len(families), maxFamilies)]
	for i, family := range families {
		families[i] = fmt.Sprintf("%s (%d)", family, sizes[family])
	}
	return fmt.Sprintf("You have %d more actions than are listed. Their names begin with such words as %s.", total, strings.Join(families, ", "))
}

// Describe gives the best of a search's actions in full, and names a few more.
func Describe(found []elizago.Action) string {
	var lines, others []string
	size := 0
	for _, action := range found[:min(len(found), maxDescribed+maxNamed)] {
		line := "- " + action.Name + ": " + action.Description
		if len(action.Schema) > 0 {
			line += "\n  Its arguments, as JSON Schema: " + string(action.Schema)
		}
		size += len(line)
		if len(lines) == 0 || len(lines) < maxDescribed && size <= maxDescribedBytes {
			lines = append(lines, line)
		} else {
			others = append(others, action.Name)
		}
	}
	if len(others) > 0 {
		lines = append(lines, "Search for any of these by name to see its arguments: "+strings.Join(others, ", "))
	}
	return strings.Join(lines, "\n")
}

const (
	// BM25's usual constants.
	saturation, lengthPenalty = 1.2, 0.75
	// nameWeight is how many words of a description a word of a name is worth.
	nameWeight = 3
	// earlierWeight is the share that each text of a query has of the one before it.
	earlierWeight = 0.4
	maxQueryBytes = 4 << 10
)

// Index ranks actions by BM25.
type Index struct {
	actions []elizago.Action
	// scores holds what each term is worth to each action that has it.
	scores map[words.Term][]score
}

type score struct {
	action int
	value  float64
}

// NewIndex reads the names, descriptions, arguments and examples of actions.
func NewIndex(actions []elizago.Action) *Index {
	x := &Index{actions, map[words.Term][]score{}}
	lengths, total := make([]float64, len(actions)), 0.0
	for i, action := range actions {
		for term, count := range termsOf(action) {
			x.scores[term] = append(x.scores[term], score{i, count})
			lengths[i], total = lengths[i]+count, total+count
		}
	}
	all := float64(len(actions))
	for _, scores := range x.scores {
		rarity := math.Log(1 + (all-float64(len(scores))+0.5)/(float64(len(scores))+0.5))
		for i, s := range scores {
			scores[i].value = rarity * s.value / (s.value + saturation*(1-lengthPenalty+lengthPenalty*lengths[s.action]*all/total))
		}
	}
	return x
}

func termsOf(action elizago.Action) map[words.Term]float64 {
	counts := map[words.Term]float64{}
	add := func(weight float64, texts ...string) {
		for _, term := range words.Append(nil, plain(strings.Join(texts, " "))) {
			counts[term] += weight
		}
	}
	var schema struct{ Properties map[string]json.RawMessage }
	_ = json.Unmarshal(action.Schema, &schema) // Then it has no arguments to find it by.
	add(nameWeight, action.Name)
	add(1, slices.Concat([]string{action.Description}, action.Similes, slices.Collect(maps.Keys(schema.Properties)))...)
	for _, example := range action.Examples {
		if len(example) > 0 {
			add(1, example[0].Content.Text)
		}
	}
	return counts
}

// Search returns the actions that share words with the texts, best first. Each
// text counts for less than the one before it, and an action's exact name for the most.
func (x *Index) Search(texts ...string) []elizago.Action {
	totals, weight := map[int]float64{}, 1.0
	for _, text := range texts {
		text = text[:min(len(text), maxQueryBytes)]
		for _, term := range wanted(text) {
			for _, hit := range x.scores[term] {
				totals[hit.action] += weight * hit.value
			}
		}
		for _, name := range identifier.FindAllString(text, -1) {
			if at := slices.IndexFunc(x.actions, func(action elizago.Action) bool { return action.Name == name }); at >= 0 {
				totals[at] += weight * maxQueryBytes
			}
		}
		weight *= earlierWeight
	}
	var found []elizago.Action
	for _, i := range slices.SortedFunc(maps.Keys(totals), func(a, b int) int { return cmp.Or(cmp.Compare(totals[b], totals[a]), a-b) }) {
		found = append(found, x.actions[i])
	}
	return found
}

// Beyond returns the words of query that are not among those of text.
func Beyond(query, text string) string {
	known := words.Append(nil, plain(text[:min(len(text), maxQueryBytes)]))
	return word.ReplaceAllStringFunc(query, func(w string) string {
		if len(words.Shared(words.All(w), known)) > 0 {
			return ""
		}
		return w
	})
}

var (
	identifier = regexp.MustCompile(`[\pL\pN_-]+`)
	// word splits camelCase.
	word = regexp.MustCompile(`\p{Lu}*[\p{Ll}\pM]+|\p{Lu}+|\pN+|[\pL\pM]+`)

	// fillers are fewer than the stop words of a search, as "off" or "all" may tell two actions apart.
	fillers = strings.Fields("a an and are as at be by can do for from how i in is it me my of on or please s that the this to what with you your")
)

// plain returns the words of text, apart and without fillers.
func plain(text string) string {
	return strings.Join(slices.DeleteFunc(word.FindAllString(text, -1), func(w string) bool { return slices.Contains(fillers, strings.ToLower(w)) }), " ")
}

// wanted returns the terms of every word in the text's own language, and of its first words in others.
func wanted(text string) []words.Term {
	text = plain(text)
	terms := words.Append(nil, text)
	for _, keyword := range words.All(text) {
		terms = append(terms, keyword.Terms...)
	}
	slices.Sort(terms)
	return slices.Compact(terms)
}
