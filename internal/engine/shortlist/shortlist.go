// Package shortlist lets a model choose among more actions than a prompt can hold.
//
// Some are listed in every prompt. Which ones depends only on what is registered,
// so the start of the prompt stays the same. The rest are found by their words.
package shortlist

import (
	"cmp"
	"fmt"
	"maps"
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
