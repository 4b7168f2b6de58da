package engine

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/guard"
)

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
	for i, component := range components {
		if testOf(component.item) != nil {
			doubtful = append(doubtful, i)
		}
	}
	s := a.scopeOf(ctx)
	s.validating = true
	verdicts := guard.Parallel(withScope(ctx, s), a.limits.provider, len(doubtful), func(ctx context.Context, i int) (bool, error) {
		component := components[doubtful[i]]
		return testOf(component.item)(a.asPlugin(ctx, component.plugin), snapshot(view)), nil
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
// those that cannot to withheld. One that is withheld already is not asked.
func (k composer) validate(ctx context.Context, view *elizago.Turn, withheld map[string]string, actions ...action) {
	var doubtful []action
	for _, candidate := range actions {
		if _, out := withheld[candidate.item.Name]; !out && candidate.item.Validate != nil {
			doubtful = append(doubtful, candidate)
		}
	}
	a := k.agent
	s := a.scopeOf(ctx)
	s.validating = true
	attempts := guard.Parallel(withScope(ctx, s), a.limits.provider, len(doubtful), func(ctx context.Context, i int) (struct{}, error) {
		return struct{}{}, doubtful[i].item.Validate(a.asPlugin(ctx, doubtful[i].plugin), snapshot(view))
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
