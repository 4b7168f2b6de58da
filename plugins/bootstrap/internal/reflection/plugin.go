// Package reflection learns facts and relationships from what people say, and
// brings them back in later prompts.
//
// cursor.go decides when to reflect, reflect.go does it, and audience.go applies
// the rule of privacy to what was learnt.
package reflection

import (
	"context"
	"errors"
	"sync"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/bootstrap/internal/lookup"
)

const (
	// name is that of the evaluator, the task and its worker.
	name = "REFLECTION"

	intervalSetting = "REFLECTION_INTERVAL"
	maxInterval     = 50
)

var errOff = errors.New(intervalSetting + " is 0")

// reflector can serve several agents, since the keys of its locks are scoped to one.
type reflector struct {
	// reflecting is held across the model call, and the others only across a write.
	reflecting, cursors, relationships locks
}

// AddTo gives a plugin reflection, and the providers that recall what it learns.
func AddTo(plugin *elizago.Plugin) {
	r := new(reflector)
	plugin.Parameters = append(plugin.Parameters, elizago.Parameter{
		Name: intervalSetting, Description: "After how many of a person's messages the agent notes what it learnt; 0 is never", Default: "5",
	})
	plugin.Providers = append(plugin.Providers, factsProvider, relationshipsProvider)
	plugin.Evaluators = append(plugin.Evaluators, elizago.Evaluator{
		Name: name, Description: "Notes facts and relationships from what a person has said", Validate: r.validate, Handler: r.evaluate,
	})
	plugin.TaskWorkers = append(plugin.TaskWorkers, elizago.TaskWorker{Name: name, Run: r.work})
}

// Check reports a bad setting or template. Call it when the agent starts.
func Check(rt elizago.Runtime) error {
	if n, err := lookup.Number(rt, intervalSetting, 0, maxInterval); err != nil || n == 0 {
		return err
	}
	_, err := material{}.prompt(rt.Character())
	return err
}

// activeInterval returns the interval, or the reason why this agent does not reflect.
func activeInterval(rt elizago.Runtime) (int, error) {
	switch n, err := lookup.Number(rt, intervalSetting, 0, maxInterval); {
	case err != nil:
		return 0, err
	case n == 0:
		return 0, errOff
	case !lookup.HasSmallModel(rt):
		return 0, lookup.ErrNoSmallModel
	default:
		return n, nil
	}
}

// locks has a lock for every id, and takes room only for those that are held.
type locks struct {
	held sync.Map // elizago.ID → chan struct{}, which closes on release
}

// with runs f while it holds the lock.
func (l *locks) with(ctx context.Context, id elizago.ID, f func() error) error {
	released := make(chan struct{})
	for {
		holder, taken := l.held.LoadOrStore(id, released)
		if !taken {
			defer close(released)
			defer l.held.Delete(id)
			return f()
		}
		select {
		case <-holder.(chan struct{}):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
