package engine

import (
	"context"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/planner"
)

// plan asks the model what to do next, and makes that the pending list.
func (t *turn) plan(ctx context.Context) error {
	if t.Round > 0 {
		// Results may have made other actions valid.
		t.agent.composer.offer(ctx, t.composed, t.view(), t.Withheld)
		t.composed.join()
	}
	in, err := t.plannerInput(ctx)
	if err != nil {
		return err
	}
	plan, err := ask(ctx, t, in)
	if err != nil {
		return err
	}
	t.Round++
	t.Pending, t.Thought = plan.Calls, plan.Thought
	t.Settled, t.Chained, t.Advanced, t.Unread = len(plan.Calls)+len(plan.Providers) == 0, plan.Interim, false, false
	if len(plan.Answer.ToolCalls) > 0 || plan.Answer.Opaque != nil {
		t.Answers = overlay(t.Answers, map[int]planner.Answer{t.Round: plan.Answer})
	}

	known := len(t.MoreContext)
	for _, p := range t.moreContext() {
		if names(plan.Providers, p.item.Name) {
			t.MoreContext = append(t.MoreContext, p.item.Name)
		}
	}
	if len(t.MoreContext) > known {
		t.Advanced, t.Unread = true, !plan.Interim
		if err := t.compose(ctx); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(t.Pending, t.suppressesReply) {
		t.Pending = slices.DeleteFunc(t.Pending, func(call planner.Call) bool { return call.Is(planner.Reply) })
	}
	return nil
}

func (t *turn) suppressesReply(call planner.Call) bool {
	found, ok := t.agent.registry.findAction(call.Action)
	return ok && found.item.SuppressInitialMessage
}

func (t *turn) plannerInput(ctx context.Context) (planner.Input, error) {
	more, err := t.contextToOffer(ctx)
	in := planner.Input{
		Character: t.agent.Character(), Message: t.message,
		Sections: t.composed.sections, State: withResults(t.composed.state, t.publicSteps()),
		Actions: t.composed.offered, Known: t.agent.Actions(), MoreContext: more,
		Round: t.Round + 1, Steps: t.Steps, Answers: t.Answers,
		Crowded: t.agent.registry.crowd() != nil,
		// A model that only repeats itself is led out of its loop.
		ReplyOnly: t.Round > 0 && !t.Advanced,
	}
	if t.Round > 0 && t.Round+1 == t.agent.limits.rounds && !in.ReplyOnly {
		in.Note = "This is your last step for this message, so give your answer now."
	}
	return in, err
}

// moreContext lists the dynamic providers that have not run.
func (t *turn) moreContext() []provider {
	var more []provider
	for _, p := range t.agent.registry.snapshot().providers {
		if p.item.Dynamic && !p.item.Private && !slices.Contains(t.MoreContext, p.item.Name) {
			more = append(more, p)
		}
	}
	return more
}

// contextToOffer returns the providers that the model is invited to ask for. A small
// model would ask in any case, so it is given those that are known to be relevant.
func (t *turn) contextToOffer(ctx context.Context) ([]elizago.Provider, error) {
	more := items(relevant(ctx, t.agent, t.view(), t.moreContext(), providerRelevance))
	isSure := func(p elizago.Provider) bool { return p.Relevant != nil }
	if !slices.ContainsFunc(more, isSure) || !t.agent.models.PromptFit(ctx, elizago.TextLarge).Small {
		return more, nil
	}
	for _, p := range more {
		if isSure(p) {
			t.MoreContext = append(t.MoreContext, p.Name)
		}
	}
	return slices.DeleteFunc(more, isSure), t.compose(ctx)
}
