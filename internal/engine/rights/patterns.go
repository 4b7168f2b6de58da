package rights

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/planner"
)

// Patterns is a setting that names actions.
type Patterns struct {
	Setting string
	entries []pattern
}

type pattern struct {
	text string
	key  *regexp.Regexp
}

// ParsePatterns refuses what is no list of names, as a slip would leave an action unguarded.
func ParsePatterns(setting string, entries []string) (p Patterns, err error) {
	p.Setting = setting
	for _, text := range entries {
		if text == "true" || strings.ContainsAny(text, "{}';") {
			err = fmt.Errorf(`setting %s must list the names of actions, as in "PAY, GITHUB_*"`, setting)
		}
		key := strings.ReplaceAll(regexp.QuoteMeta(planner.Key(strings.ToValidUTF8(text, ""))), `\*`, ".*")
		p.entries = append(p.entries, pattern{strings.ToUpper(text), regexp.MustCompile("^" + key + "$")})
	}
	return p, err
}

func (p pattern) matches(action elizago.Action) bool {
	key := planner.Key(action.Name)
	return key != planner.Reply && key != planner.Ignore && key != planner.None && p.key.MatchString(key)
}

// Match reports whether any entry names the action.
func (p Patterns) Match(action elizago.Action) bool {
	return slices.ContainsFunc(p.entries, func(entry pattern) bool { return entry.matches(action) })
}

// Unmatched lists the entries that name none of the actions.
func (p Patterns) Unmatched(actions []elizago.Action) (entries []string) {
	for _, entry := range p.entries {
		if !slices.ContainsFunc(actions, entry.matches) {
			entries = append(entries, entry.text)
		}
	}
	return entries
}
