package engine

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/guard"
	"github.com/elizago/elizago/internal/engine/planner"
)

type provider = registered[elizago.Provider]

// composer builds the state of a message from the providers, and decides which actions are
// on offer. A provider or a test that fails or is late is left out, and holds nothing up.
type composer struct{ agent *Agent }

// composition is a state, and what the planner needs to know of its making.
type composition struct {
	providers []provider
	results   []*elizago.ProviderResult // nil where a provider has not run, or failed
	state     elizago.State
	sections  []planner.Section
	offered   []elizago.Action
	// unlisted are valid too, but not relevant, or too many for the prompt. The hint describes some.
	unlisted []elizago.Action
	hint     string
}

// ComposeState implements [elizago.Runtime].
func (a *Agent) ComposeState(ctx context.Context, message elizago.Memory, selection elizago.Compose) (elizago.State, error) {
	s, err := a.scopeOf(ctx).deeper()
	if err != nil {
		return elizago.State{}, err
	}
	view := &elizago.Turn{Runtime: a, Message: message}
	if s.turn != nil && s.turn.Message.ID == message.ID {
		view.Steps, view.Replies = s.turn.Steps, s.turn.Replies
	}
	view.Room, err = a.store.Room(ctx, message.RoomID)
	if errors.Is(err, elizago.ErrNotFound) {
		view.Room = elizago.Room{ID: message.RoomID}
	} else if err != nil {
		return elizago.State{}, err
	}
	composed := a.composer.compose(withScope(ctx, s), view, selection, nil)
	view.State = withResults(composed.state, view.Steps)
	return fullSnapshot(view).State, ctx.Err()
}

// compose runs the selected providers, position by position, and then decides
// which actions are on offer.
func (k composer) compose(ctx context.Context, view *elizago.Turn, selection elizago.Compose, withheld map[string]string) *composition {
	a := k.agent
	c := &composition{}
	for _, p := range a.registry.snapshot().providers {
		if names(selection.Include, p.item.Name) || !selection.Only && !p.item.Dynamic && !p.item.Private {
			c.providers = append(c.providers, p)
		}
	}
	c.results = make([]*elizago.ProviderResult, len(c.providers))

	stage, cancel := context.WithTimeoutCause(ctx, 2*a.limits.provider, errStageTimeout)
	defer cancel()
	var group []int
	for i, p := range c.providers {
		if !listsActions(p) {
			group = append(group, i)
		}
		if i == len(c.providers)-1 || c.providers[i+1].item.Position != p.item.Position {
			k.runProviders(stage, c, view, group)
			group = nil
		}
	}
	// A Validate that composes a state would otherwise set off every Validate again.
	if !a.scopeOf(ctx).validating && (!selection.Only || slices.ContainsFunc(c.providers, listsActions)) {
		k.offer(ctx, c, view, withheld)
	}
	c.join()
	return c
}

var errStageTimeout = errors.New("the providers ahead of it used up twice PROVIDER_TIMEOUT_MS")

// listsActions picks out the provider that must run last whatever its position,
// because validating an action takes the values of all the others.
func listsActions(p provider) bool { return p.item.Name == planner.ActionsProvider }

func names(list []string, name string) bool {
	return slices.ContainsFunc(list, func(listed string) bool { return planner.Key(listed) == planner.Key(name) })
}

func (k composer) runProviders(ctx context.Context, c *composition, view *elizago.Turn, group []int) {
	a := k.agent
	if len(group) == 0 {
		return
	}
	seen := *view
	seen.State, seen.Offered = withResults(c.state, view.Steps), c.offered
	start := time.Now()
	attempts := guard.Parallel(ctx, a.limits.provider, len(group), func(ctx context.Context, i int) (elizago.ProviderResult, error) {
		p := c.providers[group[i]]
		result, err := p.item.Get(a.asPlugin(ctx, p.plugin), snapshot(&seen))
		return cloneProviderResult(result), err
	})
	for i, attempt := range attempts {
		name := c.providers[group[i]].item.Name
		a.scopeOf(ctx).trace(start, attempt.Took, Span{Kind: SpanProvider, Name: name, Error: a.errorText(attempt.Err), Quotes: attempt.Value.Quotes})
		c.results[group[i]] = nil
		if attempt.Err == nil {
			c.results[group[i]] = &attempt.Value
		} else if !errors.Is(ctx.Err(), context.Canceled) {
			guard.Warn(a.logger, "provider", name, attempt.Err)
		}
	}
	c.merge()
}

// merge builds new maps each time, since snapshots may still be reading the old ones.
func (c *composition) merge() {
	c.state = elizago.State{Values: make(map[string]any, len(c.state.Values)+8), Providers: make(map[string]elizago.ProviderResult, len(c.results))}
	for i, result := range c.results {
		if result != nil {
			maps.Copy(c.state.Values, result.Values)
			c.state.Providers[c.providers[i].item.Name] = *result
		}
	}
}

// join lays out the texts, once every provider has run.
func (c *composition) join() {
	c.merge()
	c.sections = nil
	var texts []string
	for i, result := range c.results {
		if result == nil {
			continue
		}
		p, text := c.providers[i].item, strings.TrimSpace(result.Text)
		c.sections = append(c.sections, planner.Section{Name: p.Name, Stable: p.Stable, Text: text, Messages: result.Messages})
		if text != "" {
			texts = append(texts, text)
		}
	}
	if c.hint != "" {
		c.sections, texts = slices.Insert(c.sections, 0, planner.Section{Text: c.hint}), append(texts, c.hint)
	}
	c.state.Text = strings.Join(texts, "\n\n")
	c.state.Values["providers"] = c.state.Text
}

// withResults lays the values of the actions that succeeded over a state.
func withResults(state elizago.State, steps []elizago.Step) elizago.State {
	for _, step := range steps {
		if step.Error == "" && len(step.Result.Values) > 0 {
			state.Values = overlay(state.Values, step.Result.Values)
		}
	}
	return state
}

type action = registered[elizago.Action]

// offer validates the actions against a composed state, and has the provider
// that lists them run. Withheld gives the reason for those that are not even asked.
func (k composer) offer(ctx context.Context, c *composition, view *elizago.Turn, withheld map[string]string) {
	a := k.agent
	start, span := time.Now(), Span{Kind: SpanOffer, Withheld: overlay(withheld, nil)}
	actions := a.registry.snapshot().actions
	seen := *view
	seen.State = withResults(c.state, view.Steps)
	k.validate(ctx, &seen, span.Withheld, actions...)
	var valid []action
	for _, candidate := range actions {
		if _, out := span.Withheld[candidate.item.Name]; !out {
			valid, span.Offered = append(valid, candidate), append(span.Offered, candidate.item.Name)
		}
	}
	k.list(ctx, c, &seen, valid)
	for _, action := range c.unlisted {
		span.Unlisted = append(span.Unlisted, action.Name)
	}
	a.scopeOf(ctx).trace(start, time.Since(start), span)

	var listers []int
	for i, p := range c.providers {
		if listsActions(p) {
			listers = append(listers, i)
		}
	}
	k.runProviders(ctx, c, view, listers)
}

// list divides the valid actions into those that the prompt lists, and those that have to be found.
func (k composer) list(ctx context.Context, c *composition, view *elizago.Turn, valid []action) {
	a := k.agent
	found := foundActions(view.Steps)
	c.offered = items(relevant(ctx, a, view, valid, func(action elizago.Action) relevance {
		if slices.Contains(found, action.Name) || strings.Contains(view.Message.Content.Text, action.Name) {
			return nil
		}
		return action.Relevant
	}))
	c.unlisted = slices.DeleteFunc(items(valid), func(action elizago.Action) bool { return action.Relevant == nil || holds(c.offered, action) })
	k.thin(c, view.Message)
	if len(c.unlisted) > 0 || a.registry.crowd() != nil {
		c.offered = append(c.offered, a.registry.finder().item)
	}
}

type relevance = func(context.Context, *elizago.Turn) bool

func providerRelevance(p elizago.Provider) relevance { return p.Relevant }

// relevant keeps the components that have no test of their relevance, or pass it.
func relevant[T elizago.Component](ctx context.Context, a *Agent, view *elizago.Turn, components []registered[T], testOf func(T) relevance) []registered[T] {
	var doubtful []int
	turns := map[*elizago.Plugin]*elizago.Turn{} // These tests only read, so those of one plugin share a copy.
	for i, component := range components {
		if testOf(component.item) != nil {
			doubtful = append(doubtful, i)
			if turns[component.plugin] == nil {
				turns[component.plugin] = snapshot(view)
			}
		}
	}
	s := a.scopeOf(ctx)
	s.validating = true
	verdicts := guard.Parallel(withScope(ctx, s), a.limits.provider, len(doubtful), func(ctx context.Context, i int) (bool, error) {
		component := components[doubtful[i]]
		return testOf(component.item)(a.asPlugin(ctx, component.plugin), turns[component.plugin]), nil
	})
	kept := slices.Clone(components)
	for i, verdict := range slices.Backward(verdicts) {
		if guard.Panicked(verdict.Err) {
			guard.Warn(a.logger, "relevance test of plugin", components[doubtful[i]].plugin.Name, verdict.Err)
		}
		if !verdict.Value {
			kept = slices.Delete(kept, doubtful[i], doubtful[i]+1)
		}
	}
	return kept
}

// validate asks the actions, all at once, whether they can run, and adds the reasons of
// those that cannot to withheld. One that is withheld already, or needs a higher role, is not asked.
func (k composer) validate(ctx context.Context, view *elizago.Turn, withheld map[string]string, actions ...action) {
	a := k.agent
	role := sync.OnceValues(func() (elizago.Role, error) { return a.actingRole(ctx, view) })
	var doubtful []action
	for _, candidate := range actions {
		if _, out := withheld[candidate.item.Name]; out {
			continue
		}
		if isGated(candidate.item) {
			held, err := role()
			if err := lacksRole(candidate.item, held, err); err != nil {
				withheld[candidate.item.Name] = a.errorText(err)
				continue
			}
		}
		if candidate.validate != nil {
			doubtful = append(doubtful, candidate)
		}
	}
	s := a.scopeOf(ctx)
	s.validating = true
	attempts := guard.Parallel(withScope(ctx, s), a.limits.provider, len(doubtful), func(ctx context.Context, i int) (struct{}, error) {
		return struct{}{}, doubtful[i].validate(a.asPlugin(ctx, doubtful[i].plugin), snapshot(view))
	})
	for i, attempt := range attempts {
		if guard.Panicked(attempt.Err) {
			guard.Warn(a.logger, "validation", doubtful[i].item.Name, attempt.Err)
		}
		if attempt.Err != nil {
			withheld[doubtful[i].item.Name] = a.errorText(attempt.Err)
		}
	}
}
