package engine

import (
	"context"
	"time"

	"github.com/elizago/elizago"
)

// Hooks are for the server. Anything else that follows turns is a plugin, and handles events.
type Hooks struct {
	Tracer Tracer
	// ShareWrite calls put, and so can have a write of its own share that commit. Its error is the write's.
	ShareWrite func(ctx context.Context, write MessageWrite, put func(context.Context) error) error
}

// Tracer is given what telemetry needs. Its methods run on the caller's goroutine, and must
// not block or change their arguments.
type Tracer interface {
	// TurnEnded is called once the outcome is on disk.
	TurnEnded(turn TurnRef, outcome elizago.Outcome, trace Trace)
	// ModelCalled is called after each attempt at a model call, in a turn or not.
	ModelCalled(call ModelCall)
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

// TurnRef names a turn.
type TurnRef struct {
	Agent   *Agent
	Room    elizago.Room
	Message elizago.Memory
}

func (h Hooks) store(ctx context.Context, write MessageWrite) error {
	put := func(ctx context.Context) error { return write.Agent.Store().PutMemories(ctx, write.Message) }
	if h.ShareWrite == nil {
		return put(ctx)
	}
	return h.ShareWrite(ctx, write, put)
}
