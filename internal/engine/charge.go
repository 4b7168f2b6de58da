package engine

import (
	"cmp"
	"context"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/usage"
	"github.com/elizago/elizago/internal/store"
)

// chores are bootstrap's evaluators and task workers that have a purpose of their own.
var chores = map[string]usage.Purpose{"REFLECTION": usage.Reflection, "SUMMARY": usage.Summary}

func (a *Agent) newMeter() *usage.Meter {
	return &usage.Meter{
		Ledger: a.installation.usage, Agent: a.id, Limit: a.limits.dailyTokens, ChargeOf: a.chargeOf,
		Counted: func(row store.UsageRow) {
			if a.hooks.Tracer != nil {
				a.hooks.Tracer.TokensCounted(a, row)
			}
		},
	}
}

// countReported counts a call that a plugin has made of a vendor by itself.
func (a *Agent) countReported(ctx context.Context, event elizago.Event) {
	provider, _ := event.Data["provider"].(string)
	name, _ := event.Data["model"].(string)
	provider = cmp.Or(provider, cmp.Or(a.scopeOf(ctx).plugin, application).Name)
	a.meter.Add(ctx, elizago.Model{Type: elizago.ModelType(event.Name), Provider: provider, Name: name}, event.Usage)
}

// chargeOf says whose work a model call is, and what it is for.
func (a *Agent) chargeOf(ctx context.Context) usage.Charge {
	s := a.scopeOf(ctx)
	charge := s.charge
	if r := s.run; r != nil {
		speaker := r.Incoming.Message.EntityID
		if decision := r.decision(); decision != nil {
			speaker = decision.EntityID
		}
		charge.Person, charge.Began, charge.Awaited = cmp.Or(charge.Person, speaker), r.Incoming.Message.CreatedAt, true
		if s.plugin == nil || BuiltIn(s.plugin.Name) {
			charge.Purpose = cmp.Or(charge.Purpose, usage.Turn)
		}
	}
	if charge.Person == a.id {
		charge.Person = ""
	}
	charge.Purpose = cmp.Or(charge.Purpose, usage.Plugin)
	return charge
}

func (a *Agent) charged(ctx context.Context, charge usage.Charge) context.Context {
	s := a.scopeOf(ctx)
	s.charge = charge
	return withScope(ctx, s)
}

// ForClient marks the model calls that follow as a client's request, outside any turn.
// They are counted as a person's, unless that is empty.
func (a *Agent) ForClient(ctx context.Context, person elizago.ID) context.Context {
	return a.charged(ctx, usage.Charge{Person: person, Purpose: usage.Request, Awaited: true})
}

// CheckTokenLimit fails with [elizago.ErrTokenLimit] if a turn would.
func (a *Agent) CheckTokenLimit(ctx context.Context) error { return a.meter.Check(ctx) }

// storedError is the cause of a turn's end, of which the journal keeps the text.
type storedError string

func (e storedError) Error() string { return string(e) }

func (e storedError) Is(target error) bool {
	return target == elizago.ErrTokenLimit && strings.Contains(string(e), target.Error())
}

// chargingTasks has what a worker spends counted as that of its task's person.
func (a *Agent) chargingTasks(worker elizago.TaskWorker) elizago.TaskWorker {
	run, purpose := worker.Run, cmp.Or(chores[worker.Name], usage.Task)
	worker.Run = func(ctx context.Context, rt elizago.Runtime, task elizago.Task, options map[string]any) error {
		return run(a.charged(ctx, usage.Charge{Person: task.EntityID, Purpose: purpose, Began: store.Now()}), rt, task, options)
	}
	return worker
}
