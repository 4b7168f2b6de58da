package engine

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
)

// Emit implements [elizago.Runtime]. A plugin chooses to wait for its own events,
// so their handlers get as long as an action.
func (a *Agent) Emit(ctx context.Context, event elizago.Event) error {
	return a.emit(ctx, event, a.limits.action)
}

// announce emits one of the runtime's own events. Handlers hear of a turn's end
// even if it was cancelled, and their failures are only logged.
func (a *Agent) announce(ctx context.Context, event elizago.Event) {
	if !a.hasHandlers(event.Type) {
		return
	}
	if err := a.emit(context.WithoutCancel(ctx), event, a.limits.event); err != nil {
		a.warn("event", string(event.Type), err)
	}
}

func (a *Agent) hasHandlers(eventType elizago.EventType) bool {
	return len(a.registry.snapshot().handlers[eventType]) > 0
}

func (a *Agent) emit(ctx context.Context, event elizago.Event, timeout time.Duration) error {
	return a.emitTo(ctx, a.registry.snapshot().handlers[event.Type], event, timeout)
}

func (a *Agent) emitTo(ctx context.Context, handlers []registered[elizago.EventHandler], event elizago.Event, timeout time.Duration) error {
	s, err := a.deeper(ctx)
	if err != nil {
		return err
	}
	var errs []error
	for _, handler := range handlers {
		s.plugin = handler.plugin
		own := event
		own.Message, own.Data = cloneMemory(event.Message), jsonx.Clone(event.Data)
		err := guard(withScope(ctx, s), timeout, func(ctx context.Context) error { return handler.item.Handle(ctx, a, own) })
		if err != nil {
			errs = append(errs, fmt.Errorf("plugin %s: %w", handler.plugin.Name, err))
		}
	}
	return a.redactor.Error(errors.Join(errs...))
}
