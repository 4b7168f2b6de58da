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
)

const (
	maxDescribed      = 8
	maxDescribedBytes = 16 << 10
	maxNamed          = 24
	maxFamilies       = 32
)

// Shortlist knows the actions that are left out of the prompt.
type Shortlist struct {
	unlisted map[string]bool
}

// New takes the actions of each plugin. It lists the first plugin's, and then whole
// plugins, smallest first, up to limit: a few huge ones do not push out the others.
func New(plugins [][]elizago.Action, limit int) *Shortlist {
	s := &Shortlist{unlisted: map[string]bool{}}
	room := limit - len(plugins[0])
	for _, actions := range slices.SortedStableFunc(slices.Values(plugins[1:]), func(a, b []elizago.Action) int { return cmp.Compare(len(a), len(b)) }) {
		room -= len(actions)
		if room < 0 {
			for _, action := range actions {
				s.unlisted[action.Name] = true
			}
		}
	}
	return s
}

// Omits reports whether an action has to be found.
func (s *Shortlist) Omits(action elizago.Action) bool { return s.unlisted[action.Name] }

// Summary counts the omitted actions by the first word of their names, which is often their service's.
func (s *Shortlist) Summary() string {
	sizes := map[string]int{}
	for name := range s.unlisted {
		family, _, _ := strings.Cut(name, "_")
		sizes[family]++
	}
	families := slices.SortedFunc(maps.Keys(sizes), func(a, b string) int { return cmp.Or(sizes[b]-sizes[a], cmp.Compare(a, b)) })
	families = families[:min(len(families), maxFamilies)]
	for i, family := range families {
		families[i] = fmt.Sprintf("%s (%d)", family, sizes[family])
	}
	return fmt.Sprintf("You have %d more actions than are listed. Their names begin with such words as %s.", len(s.unlisted), strings.Join(families, ", "))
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
	scores map[string][]score
}

type score struct {
	action int
	value  float64
}

// NewIndex reads the names, descriptions, arguments and examples of actions.
func NewIndex(actions []elizago.Action) *Index {
	x := &Index{actions, map[string][]score{}}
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

func termsOf(action elizago.Action) map[string]float64 {
	counts := map[string]float64{}
	add := func(weight float64, texts ...string) {
		for _, term := range terms(strings.Join(texts, " ")) {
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
		for _, term := range slices.Compact(slices.Sorted(slices.Values(terms(text)))) {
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
	known := terms(text[:min(len(text), maxQueryBytes)])
	return word.ReplaceAllStringFunc(query, func(w string) string {
		if slices.Contains(known, stem(strings.ToLower(w))) {
			return ""
		}
		return w
	})
}

var (
	identifier = regexp.MustCompile(`[\pL\pN_-]+`)
	// word splits camelCase, and takes each character of a script that has no spaces.
	word = regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}]|\p{Lu}*[\p{Ll}\pM]+|\p{Lu}+|\pN+|[\pL\pM]+`)

	fillers = strings.Fields("a an and are as at be by can do for from how i in is it me my of on or please s that the this to what with you your")
)

func terms(text string) []string {
	var found []string
	for _, w := range word.FindAllString(text, -1) {
		if w := strings.ToLower(w); !slices.Contains(fillers, w) {
			found = append(found, stem(w))
		}
	}
	return found
}

// stem gives create, creates, created and creating one form, and so query and queries.
func stem(w string) string {
	for _, ending := range []string{"s", "ing", "ed", "e", "i", "y"} {
		if rest, ok := strings.CutSuffix(w, ending); ok && len(rest) > 2 && !strings.HasSuffix(w, "ss") {
			w = rest
		}
	}
	return w
}
