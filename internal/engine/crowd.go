package engine

import (
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/shortlist"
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
				texts = append(texts, result.Messages[i].Text)
			}
		}
	}
	return texts
}
