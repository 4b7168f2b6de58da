package engine

import (
	"context"
	"fmt"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/usage"
)

// scope is what a context knows about the call that it belongs to.
type scope struct {
	agent  *Agent
	plugin *elizago.Plugin
	run    *run
	// turn is what the action or evaluator that is running was given.
	turn *elizago.Turn
	// action and thought label the replies of the action that is running.
	action, thought string
	// opaque is the vendor's data that is stored with the reply being said.
	opaque []byte
	// validating is set while an action is asked whether it can run.
	validating bool
	// charge overrides what the run says of its model calls.
	charge usage.Charge
	// depth counts the turns, events and compositions that led here.
	depth int
}

type scopeKey struct{}

func withScope(ctx context.Context, s scope) context.Context {
	return context.WithValue(ctx, scopeKey{}, s)
}

// scopeOf keeps only the depth of a call that came from another agent.
func (a *Agent) scopeOf(ctx context.Context) scope {
	s, _ := ctx.Value(scopeKey{}).(scope)
	if s.agent != a {
		return scope{agent: a, depth: s.depth}
	}
	return s
}

// asPlugin marks the calls that follow as those of a component's plugin.
func (a *Agent) asPlugin(ctx context.Context, plugin *elizago.Plugin) context.Context {
	s := a.scopeOf(ctx)
	s.plugin = plugin
	return withScope(ctx, s)
}

// deeper ends the recursion of a plugin that triggers itself.
func (s scope) deeper() (scope, error) {
	s.depth++
	if s.depth > maxNesting {
		return s, fmt.Errorf("calls into the runtime are nested more than %d deep; a plugin is probably triggering itself", maxNesting)
	}
	return s, nil
}

// trace adds a span to the scope's run, if it has one.
func (s scope) trace(start time.Time, took time.Duration, span Span) {
	if s.run != nil {
		s.run.tracing.add(start, took, span)
	}
}
