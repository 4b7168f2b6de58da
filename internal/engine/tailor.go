package engine

import (
	"context"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/planner"
)

const characterProvider = "CHARACTER"

// tailor chooses the dialect, the actions and the background for one model.
func (q *inquiry) tailor(ctx context.Context, fit modelFit) {
	fit.small = fit.small || q.searchedInVain
	q.listed, q.dialect = q.in, q.dialectFor(fit)
	q.listed.Actions, q.listed.Budget, q.listed.Chat, q.listed.Small = q.actionsFor(fit), fit.budget, fit.chat, fit.small
	// A tiny model is trained on its own words about tools. After a character's, it calls
	// one far more often when none fits, so it chooses first and speaks in character after.
	chooses := fit.tiny && len(q.in.Steps) == 0 && !q.in.ReplyOnly
	q.outOfCharacter = chooses && q.dialect == planner.Tools{} && len(without(q.listed.Actions, planner.Reply)) > 0
	if !fit.small {
		return
	}
	shown := relevant(ctx, q.agent, q.view(), q.composed.providers, providerRelevance)
	q.listed.Sections = slices.DeleteFunc(slices.Clone(q.in.Sections), func(section planner.Section) bool {
		return q.outOfCharacter && section.Name == characterProvider ||
			section.Name != "" && !slices.ContainsFunc(shown, func(p provider) bool { return p.item.Name == section.Name })
	})
}

func (q *inquiry) dialectFor(fit modelFit) planner.Dialect {
	if chosen := q.agent.limits.planner; chosen == "tools" || chosen == "" && fit.tools && q.in.Character.Templates[planner.Template] == "" {
		return planner.Tools{}
	}
	return planner.XML{}
}

// actionsFor returns the actions that suit one model. They get half of its prompt,
// and those that bear least on the message have to be found.
func (q *inquiry) actionsFor(fit modelFit) []elizago.Action {
	actions, size := without(q.in.Actions, planner.FindActions), 0
	if fit.small {
		actions = without(actions, planner.Ignore)
	}
	for _, action := range actions {
		size += planner.ListedSize(action)
	}
	switch {
	case size > fit.budget/2:
	case fit.small && !q.in.Crowded:
		return actions
	default:
		return q.in.Actions
	}
	finder := q.agent.finder().item
	wanted := append(foundActions(q.publicSteps()), planner.Reply)
	for _, action := range q.agent.actionIndex().Search(q.composed.latest(q.message)...) {
		wanted = append(wanted, action.Name)
	}
	ranked := slices.Clone(actions)
	slices.SortStableFunc(ranked, func(a, b elizago.Action) int { return rank(wanted, a.Name) - rank(wanted, b.Name) })
	room := fit.budget/2 - planner.ListedSize(finder)
	for _, action := range ranked {
		if size := planner.ListedSize(action); size <= room {
			room -= size
		} else {
			actions = without(actions, action.Name)
		}
	}
	if q.searchedInVain {
		return actions
	}
	return append(actions, finder)
}

func rank(names []string, name string) int {
	if at := slices.Index(names, name); at >= 0 {
		return at
	}
	return len(names)
}
