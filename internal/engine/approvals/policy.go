package approvals

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/planner"
)

// Policy says which actions need approval, who may give it, and how long a request waits.
type Policy struct {
	timeout   time.Duration
	patterns  []pattern
	approvers []elizago.ID
}

// pattern is an entry of APPROVAL_REQUIRED.
type pattern struct {
	text string
	key  *regexp.Regexp
}

// ParsePolicy takes the entries of APPROVAL_REQUIRED and of APPROVERS. It refuses what is
// no list of names, as a slip would leave an action unguarded.
func ParsePolicy(required, approvers []string, timeout time.Duration) (Policy, error) {
	p := Policy{timeout: timeout}
	var badName, badID error
	for _, text := range required {
		if text == "true" || strings.ContainsAny(text, "{}';") {
			badName = errors.New(`setting APPROVAL_REQUIRED must list the names of actions, as in "PAY, GITHUB_*"`)
		}
		key := strings.ReplaceAll(regexp.QuoteMeta(planner.Key(strings.ToValidUTF8(text, ""))), `\*`, ".*")
		p.patterns = append(p.patterns, pattern{strings.ToUpper(text), regexp.MustCompile("^" + key + "$")})
	}
	for _, text := range approvers {
		id, err := elizago.ParseID(text)
		if err != nil {
			badID = fmt.Errorf("setting APPROVERS must list the ids of entities: %w", err)
		}
		p.approvers = append(p.approvers, id)
	}
	return p, errors.Join(badName, badID)
}

func (p pattern) matches(action elizago.Action) bool {
	key := planner.Key(action.Name)
	return key != planner.Reply && key != planner.Ignore && key != planner.None && p.key.MatchString(key)
}

// Mark returns an action as plugins may see it. If it needs approval, its handler is out of their reach.
func (p Policy) Mark(action elizago.Action) elizago.Action {
	if action.NeedsApproval || slices.ContainsFunc(p.patterns, func(required pattern) bool { return required.matches(action) }) {
		action.NeedsApproval, action.Handler = true, refuse
	}
	return action
}

func refuse(context.Context, *elizago.Turn, json.RawMessage) (elizago.Result, error) {
	return elizago.Result{}, errors.New("the action needs approval, so its handler cannot be called; submit the call instead")
}

// Unmatched lists the entries of APPROVAL_REQUIRED that name none of the actions.
func (p Policy) Unmatched(actions []elizago.Action) (entries []string) {
	for _, required := range p.patterns {
		if !slices.ContainsFunc(actions, required.matches) {
			entries = append(entries, required.text)
		}
	}
	return entries
}
