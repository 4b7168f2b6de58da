package fleet

import (
	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/fleet/loader"
)

// Condition is how an agent is doing.
type Condition struct {
	// Agent and Children are nil unless it runs.
	Agent    *engine.Agent
	Children *loader.Children
	// Failure is why it does not run, if its latest start failed.
	Failure error
}

// Condition does not wait for a start or a stop that is under way.
func (f *Fleet) Condition(id elizago.ID) (Condition, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	m, ok := f.members[id]
	switch {
	case !ok:
		return Condition{}, ErrNoAgent
	case m.shown == nil:
		return Condition{Failure: m.failure}, nil
	}
	return Condition{Agent: m.shown.agent, Children: m.shown.children}, nil
}

func (f *Fleet) noteStart(id elizago.ID, failure error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if m, ok := f.members[id]; ok {
		m.failure = failure
	}
}
