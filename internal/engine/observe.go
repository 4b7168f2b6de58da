package engine

import (
	"context"
	"time"

	"github.com/elizago/elizago"
)

// Observer hears of every turn of an agent, whoever submitted its message. Its
// functions run on the turn's own goroutine, in order, and must not block or
// change what they are given. Any of them may be nil.
type Observer struct {
	Update func(turn TurnRef, update elizago.Update)
	// End is called once the outcome is on disk.
	End func(turn TurnRef, outcome elizago.Outcome, trace Trace)
	// Model is called after each attempt at a model call, in a turn or not, on
	// the goroutine of whoever made it.
	Model func(call ModelCall)
	// Approval is called once a request, or its settlement, is on disk, and before its room is told.
	Approval func(agent *Agent, approval elizago.Approval)
	// Store is for the one observer that keeps conversations too. Unlike the others it may block:
	// it calls put, and so its own write can share that commit. Its error is the write's.
	Store func(ctx context.Context, write MessageWrite, put func(context.Context) error) error
}

// MessageWrite is a message that an agent is about to store.
type MessageWrite struct {
	TurnRef
	// Outgoing marks one of the agent's own, for the room's sender. Redated marks
	// one whose turn begins after a wait, and which so has a new date.
	Outgoing, Redated bool
}

func (a *Agent) storeMessage(ctx context.Context, write MessageWrite) error {
	put := func(ctx context.Context) error { return a.Store().PutMemories(ctx, write.Message) }
	for _, observer := range a.observers {
		if observer.Store != nil {
			return observer.Store(ctx, write, put)
		}
	}
	return put(ctx)
}

// ModelCall is one attempt at a model call. It holds neither prompt nor answer.
type ModelCall struct {
	// Turn has only its Agent set if the call belongs to no turn.
	Turn  TurnRef
	Model elizago.Model
	Start time.Time
	Took  time.Duration
	Usage elizago.Usage
	Err   error
}

// TurnRef says which turn an [Observer] hears of.
type TurnRef struct {
	Agent   *Agent
	Room    elizago.Room
	Message elizago.Memory
}

func (r *run) ref() TurnRef { return TurnRef{r.agent, r.room, r.incoming.Message} }

func (r *run) publish(update elizago.Update) {
	r.updates.Add(update)
	r.relay(update)
	for _, observer := range r.agent.observers {
		if observer.Update != nil {
			observer.Update(r.ref(), update)
		}
	}
}

func (r *run) publishEnd(outcome elizago.Outcome) {
	for _, observer := range r.agent.observers {
		if observer.End != nil {
			observer.End(r.ref(), outcome, r.tracing.snapshot())
		}
	}
}

func (a *Agent) publishModelCall(ctx context.Context, call ModelCall) {
	call.Turn.Agent = a
	if r := a.scopeOf(ctx).run; r != nil {
		call.Turn = r.ref()
	}
	for _, observer := range a.observers {
		if observer.Model != nil {
			observer.Model(call)
		}
	}
}

func (a *Agent) publishApproval(approval elizago.Approval) {
	for _, observer := range a.observers {
		if observer.Approval != nil {
			observer.Approval(a, approval)
		}
	}
}

// Backlog counts the turns, and the rounds of evaluators, that run or wait to.
func (a *Agent) Backlog() (turns, evaluations int) { return a.turns.size(), a.evaluations.size() }

// HasAction tells the name of an action from one that a model made up.
func (a *Agent) HasAction(name string) bool {
	found, ok := a.findAction(name)
	return ok && found.item.Name == name
}
