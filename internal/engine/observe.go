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
	// Approval is called once a request, or its settlement, is on disk.
	Approval func(agent *Agent, approval elizago.Approval)
	// Store is for the one observer that keeps conversations too. Unlike the others it may block:
	// it calls put, and so its own write can share that commit. Its error is the write's.
	Store func(ctx context.Context, write MessageWrite, put func(context.Context) error) error
}

// MessageWrite is a message that an agent is about to store.
type MessageWrite struct {
	TurnRef
	// Outgoing marks one of the agent's own, for the room's sender. Redated marks one whose turn begins
	// after a wait, and which so has a new date. Described marks one whose attachments have been read.
	Outgoing, Redated, Described bool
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

type observers []Observer

func (all observers) store(ctx context.Context, write MessageWrite) error {
	put := func(ctx context.Context) error { return write.Agent.Store().PutMemories(ctx, write.Message) }
	for _, observer := range all {
		if observer.Store != nil {
			return observer.Store(ctx, write, put)
		}
	}
	return put(ctx)
}

func (all observers) update(turn TurnRef, update elizago.Update) {
	for _, observer := range all {
		if observer.Update != nil {
			observer.Update(turn, update)
		}
	}
}

func (all observers) end(turn TurnRef, outcome elizago.Outcome, trace Trace) {
	for _, observer := range all {
		if observer.End != nil {
			observer.End(turn, outcome, trace)
		}
	}
}

func (all observers) model(call ModelCall) {
	for _, observer := range all {
		if observer.Model != nil {
			observer.Model(call)
		}
	}
}

func (all observers) approval(agent *Agent, approval elizago.Approval) {
	for _, observer := range all {
		if observer.Approval != nil {
			observer.Approval(agent, approval)
		}
	}
}
