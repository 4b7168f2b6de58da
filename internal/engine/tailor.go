package engine

import (
	"context"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/models"
	"github.com/elizago/elizago/internal/engine/planner"
)

const characterProvider = "CHARACTER"

// tailor chooses the dialect, the actions and the background for one model.
func (q *inquiry) tailor(ctx context.Context, fit models.Fit) {
	fit.Small = fit.Small || q.searchedInVain
	q.listed, q.dialect = q.in, q.dialectFor(fit)
	q.listed.Actions, q.listed.Budget, q.listed.Chat, q.listed.Small = q.actionsFor(fit), fit.Budget, fit.Chat, fit.Small
	// A tiny model is trained on its own words about tools. After a character's, it calls
	// one far more often when none fits, so it chooses first and speaks in character after.
	chooses := fit.Tiny && len(q.in.Steps) == 0 && !q.in.ReplyOnly
	q.outOfCharacter = chooses && q.dialect == planner.Tools{} && len(without(q.listed.Actions, planner.Reply)) > 0
	if !fit.Small {
		return
	}
	shown := relevant(ctx, q.turn.agent, q.turn.view(), q.turn.composed.providers, providerRelevance)
	q.listed.Sections = slices.DeleteFunc(slices.Clone(q.in.Sections), func(section planner.Section) bool {
		return q.outOfCharacter && section.Name == characterProvider ||
			section.Name != "" && !slices.ContainsFunc(shown, func(p provider) bool { return p.item.Name == section.Name })
	})
}

func (q *inquiry) dialectFor(fit models.Fit) planner.Dialect {
	if chosen := q.turn.agent.limits.planner; chosen == "tools" || chosen == "" && fit.Tools && q.in.Character.Templates[planner.Template] == "" {
		return planner.Tools{}
	}
	return planner.XML{}
}

// actionsFor returns the actions that suit one model. They get half of its prompt,
// and those that bear least on the message have to be found.
func (q *inquiry) actionsFor(fit models.Fit) []elizago.Action {
	actions, size := without(q.in.Actions, planner.FindActions), 0
	if fit.Small {
		actions = without(actions, planner.Ignore)
	}
	for _, action := range actions {
		size += planner.ListedSize(action)
	}
	switch {
	case size > fit.Budget/2:
	case fit.Small && !q.in.Crowded:
		return actions
	default:
		return q.in.Actions
	}
	finder := q.turn.agent.registry.finder().item
	wanted := append(foundActions(q.turn.publicSteps()), planner.Reply)
	for _, action := range q.turn.agent.registry.actionIndex().Search(q.turn.composed.latest(q.turn.message)...) {
		wanted = append(wanted, action.Name)
	}
	ranked := slices.Clone(actions)
	slices.SortStableFunc(ranked, func(a, b elizago.Action) int { return rank(wanted, a.Name) - rank(wanted, b.Name) })
	room := fit.Budget/2 - planner.ListedSize(finder)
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
