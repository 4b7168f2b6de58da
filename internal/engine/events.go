package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/guard"
	"github.com/elizago/elizago/internal/store"
)

type eventHandler = registered[elizago.EventHandler]

// events runs an agent's event handlers: one after another, each under a deadline and
// with a copy of its own. One that fails keeps no other from running.
type events struct{ agent *Agent }

// Emit implements [elizago.Runtime]. A plugin chooses to wait for its own events,
// so their handlers get as long as an action.
func (a *Agent) Emit(ctx context.Context, event elizago.Event) error {
	event.RunID = "" // Or a plugin could show people a request for approval that says what it likes.
	if event.Type == elizago.EventModelUsed {
		a.countReported(ctx, event)
	}
	return a.events.emit(ctx, a.events.handlers(event.Type), &event, a.limits.action)
}

func (e events) handlers(eventType elizago.EventType) []eventHandler {
	return e.agent.registry.snapshot().handlers[eventType]
}

// announce emits one of the runtime's own events. Handlers learn of a turn's end
// even if it was cancelled, and their failures are only logged.
func (e events) announce(ctx context.Context, event elizago.Event) {
	e.announceTo(ctx, e.handlers(event.Type), &event)
}

func (e events) announceTo(ctx context.Context, handlers []eventHandler, event *elizago.Event) {
	if len(handlers) == 0 {
		return
	}
	if err := e.emit(context.WithoutCancel(ctx), handlers, event, e.agent.limits.event); err != nil {
		guard.Warn(e.agent.logger, "event", string(event.Type), err)
	}
}

func (e events) emit(ctx context.Context, handlers []eventHandler, event *elizago.Event, timeout time.Duration) error {
	s, err := e.agent.scopeOf(ctx).deeper()
	if err != nil {
		return err
	}
	var errs []error
	for _, handler := range handlers {
		s.plugin = handler.plugin
		own := cloneEvent(event)
		err := guard.Do(withScope(ctx, s), timeout, func(ctx context.Context) error { return handler.item.Handle(ctx, e.agent, *own) })
		if err != nil {
			errs = append(errs, fmt.Errorf("plugin %s: %w", handler.plugin.Name, err))
		}
	}
	return e.agent.redactor.Error(errors.Join(errs...))
}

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
	// TokensCounted is called with each addition to the ledger.
	TokensCounted(agent *Agent, row store.UsageRow)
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
