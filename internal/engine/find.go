package engine

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/planner"
	"github.com/elizago/elizago/internal/engine/shortlist"
	"github.com/elizago/elizago/internal/format/schema"
)

// hintMessages is how much of the conversation says which actions are relevant.
const hintMessages = 3

// crowd is nil if the prompt has room for all actions.
func (r *registry) crowd() *shortlist.Shortlist {
	c := r.snapshot()
	if len(c.actions) <= r.agent.limits.promptActions {
		return nil
	}
	c.crowdOnce.Do(func() {
		var plugins [][]elizago.Action
		places := map[*elizago.Plugin]int{}
		for _, candidate := range c.actions {
			if _, seen := places[candidate.plugin]; !seen {
				places[candidate.plugin], plugins = len(plugins), append(plugins, nil)
			}
			plugins[places[candidate.plugin]] = append(plugins[places[candidate.plugin]], candidate.item)
		}
		if list := shortlist.New(plugins, r.agent.limits.promptActions); slices.ContainsFunc(items(c.actions), list.Omits) {
			c.crowd = list
		}
	})
	return c.crowd
}

func holds(actions []elizago.Action, wanted elizago.Action) bool {
	return slices.ContainsFunc(actions, func(action elizago.Action) bool { return action.Name == wanted.Name })
}

// thin leaves on offer the actions that every prompt lists. Those of the others
// that bear on the conversation become a hint, which goes late in the prompt.
func (k composer) thin(c *composition, message elizago.Memory) {
	crowd := k.agent.registry.crowd()
	c.hint = ""
	if crowd == nil {
		return
	}
	available := map[string]bool{}
	for _, action := range c.offered {
		if crowd.Omits(action) {
			c.unlisted, available[action.Name] = append(c.unlisted, action), true
		}
	}
	c.offered = slices.DeleteFunc(c.offered, crowd.Omits)

	relevant := slices.DeleteFunc(k.agent.registry.actionIndex().Search(c.latest(message)...), func(action elizago.Action) bool { return !available[action.Name] })
	if len(relevant) > 0 {
		c.hint = "# More actions that you can run\n" + shortlist.Describe(relevant)
	}
}

// latest returns the message, and what came before it, newest first: "yes, do" names no action.
func (c *composition) latest(message elizago.Memory) []string {
	texts := []string{message.Content.Text}
	for _, result := range c.results {
		if result != nil {
			for i := len(result.Messages) - 2; i >= 0 && len(texts) < hintMessages; i-- {
				if !result.Messages[i].Note {
					texts = append(texts, result.Messages[i].Text)
				}
			}
		}
	}
	return texts
}

const (
	// maxFound bounds the actions that a search has validated.
	maxFound = 64
	// maxListedFound is how many of them the next prompt lists.
	maxListedFound = 8
	foundKey       = "found"
)

// The model translates, so the search serves every language. These words are not
// those of any housekeeping action, since a small model searches for them as they stand.
const finderDescription = "Search for an unlisted action. Use it if you are ordered to alter your own conduct (to hush, say), " +
	"to relay something elsewhere, to keep somebody's particulars, or to act at a future moment."

type findArgs struct {
	Query string `json:"query" jsonschema:"a few English keywords, with synonyms that the message does not use"`
}

func (r *registry) findAction(name string) (action, bool) {
	actions := r.snapshot().actions
	if at := planner.Find(items(actions), name); at >= 0 {
		return actions[at], true
	}
	if planner.Key(name) == planner.Key(planner.FindActions) {
		return r.finder(), true
	}
	return action{}, false
}

func (r *registry) actionIndex() *shortlist.Index {
	c := r.snapshot()
	c.indexOnce.Do(func() { c.index = shortlist.NewIndex(items(c.actions)) })
	return c.index
}

// finder returns an action that is not registered: it is the planner's, and no plugin's.
func (r *registry) finder() action {
	c := r.snapshot()
	c.finderOnce.Do(func() {
		description := finderDescription
		if crowd := r.crowd(); crowd != nil {
			description += " Use it also before you say that you cannot do something. " + crowd.Summary()
		}
		finder := elizago.NewAction(planner.FindActions, description, r.agent.composer.findActions)
		checker, _ := schema.Cached(finder.Schema) // It comes from a Go type.
		c.finder = action{finder, &entry{component: finder, plugin: application, handler: finder.Handler, checker: checker}}
	})
	return c.finder
}

func (k composer) findActions(ctx context.Context, turn *elizago.Turn, args findArgs) (elizago.Result, error) {
	found := k.search(args.Query, turn.Message)
	found = k.valid(ctx, turn, found[:min(len(found), maxFound)])
	if len(found) == 0 {
		return elizago.Result{Text: "No action that is available matches. Try other words, or English ones."}, nil
	}
	var names []string
	for _, action := range found[:min(len(found), maxListedFound)] {
		names = append(names, action.Name)
	}
	return elizago.Result{
		Text: "You can run these, if one does what is asked:\n" + shortlist.Describe(found),
		Data: map[string]any{foundKey: strings.Join(names, "\n")},
	}, nil
}

// search returns the actions that a query describes. An action that has judged the
// message's words to be irrelevant is not found by them: a small model searches for
// anything, with the words that it was given.
func (k composer) search(query string, message elizago.Memory) []elizago.Action {
	index := k.agent.registry.actionIndex()
	reworded := index.Search(shortlist.Beyond(query, finderDescription+" "+message.Content.Text))
	return slices.DeleteFunc(index.Search(query), func(action elizago.Action) bool {
		return action.Name == planner.Reply || action.Relevant != nil && !holds(reworded, action)
	})
}

// foundActions names what the searches of a turn have found.
func foundActions(steps []elizago.Step) (names []string) {
	for _, step := range steps {
		if found, ok := step.Result.Data[foundKey].(string); ok && step.Action == planner.FindActions {
			names = append(names, strings.Split(found, "\n")...)
		}
	}
	return names
}

// valid drops the actions that cannot run now.
func (k composer) valid(ctx context.Context, view *elizago.Turn, actions []elizago.Action) []elizago.Action {
	asked := slices.DeleteFunc(slices.Clone(k.agent.registry.snapshot().actions), func(known action) bool { return !holds(actions, known.item) })
	withheld := map[string]string{}
	k.validate(ctx, view, withheld, asked...)
	return without(actions, slices.Collect(maps.Keys(withheld))...)
}

func without(actions []elizago.Action, names ...string) []elizago.Action {
	return slices.DeleteFunc(slices.Clone(actions), func(action elizago.Action) bool { return slices.Contains(names, action.Name) })
}

// HasAction tells the name of an action from one that a model made up.
func (a *Agent) HasAction(name string) bool {
	found, ok := a.registry.findAction(name)
	return ok && found.item.Name == name
}
