package remote

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"sync"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/remote/wire"
	"github.com/elizago/elizago/internal/seal"
)

// additions are the child's components as the agent has them. They stay in place
// across a restart, so that a crash changes neither what is offered nor its order.
type additions struct {
	mu   sync.Mutex
	byID map[string]*addition
}

// addition is one component, and the way to take it out of the agent.
type addition struct {
	component wire.Component
	// by is the last process that added it.
	by     *process
	remove func(context.Context) error
}

func (p *process) add(_ context.Context, params wire.Components) error {
	c := p.child
	c.mu.Lock()
	scope := c.scopes[params.Plugin]
	c.mu.Unlock()
	if scope == nil {
		return fmt.Errorf("plugin %q has not had its init", params.Plugin)
	}
	var fresh []string
	for _, component := range params.Components {
		component.Plugin = params.Plugin
		if c.added.keep(component, p) {
			continue
		}
		err := c.added.drop(scope, component.ID)
		if err == nil {
			err = p.addOne(scope, component)
		}
		if err != nil {
			return errors.Join(err, c.added.drop(scope, fresh...))
		}
		fresh = append(fresh, component.ID)
	}
	return nil
}

func (p *process) addOne(scope context.Context, component wire.Component) error {
	c := p.child
	proxy := c.proxy(component)
	if proxy == nil {
		return fmt.Errorf("there is no kind of component %q; upgrade Elizago", component.Kind)
	}
	if err := c.footprint.note("component "+component.ID, component); err != nil {
		return err
	}
	// The id is known first, so that no mirror shows the component as another process's.
	c.added.put(&addition{component, p, func(context.Context) error { return nil }})
	remove, err := c.agent().Add(scope, proxy)
	if err != nil {
		return errors.Join(err, c.added.drop(scope, component.ID))
	}
	c.added.put(&addition{component, p, remove})
	return nil
}

func (a *additions) put(added *addition) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.byID == nil {
		a.byID = map[string]*addition{}
	}
	a.byID[added.component.ID] = added
}

// keep reports whether the same component is there already, and marks it as p's.
func (a *additions) keep(component wire.Component, p *process) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	known := a.byID[component.ID]
	if known == nil || !reflect.DeepEqual(known.component, component) {
		return false
	}
	known.by = p
	return true
}

func (a *additions) drop(ctx context.Context, ids ...string) error {
	var errs []error
	for _, id := range ids {
		a.mu.Lock()
		known := a.byID[id]
		delete(a.byID, id)
		a.mu.Unlock()
		if known != nil {
			errs = append(errs, known.remove(ctx))
		}
	}
	return errors.Join(errs...)
}

// dropOlderThan removes what an earlier process had and p has not added again.
func (a *additions) dropOlderThan(ctx context.Context, p *process) {
	var stale []string
	a.mu.Lock()
	for id, known := range a.byID {
		if known.by != p {
			stale = append(stale, id)
		}
	}
	a.mu.Unlock()
	_ = a.drop(ctx, stale...) // Stand-ins have nothing that could fail to stop.
}

// ids maps what tells components apart to the ids of the child's own.
func (a *additions) ids() map[identity]string {
	a.mu.Lock()
	defer a.mu.Unlock()
	ids := make(map[identity]string, len(a.byID))
	for id, known := range a.byID {
		ids[identify(known.component)] = id
	}
	return ids
}

// identity is what the agent's list and the child's have in common.
type identity struct {
	kind                         wire.Kind
	plugin, name, itsType, route string
}

func identify(c wire.Component) identity {
	return identity{c.Kind, c.Plugin, c.Name, c.Type, c.Method + " " + c.Path}
}

// handledKey marks the context of an event that this child has given to its own handlers.
type handledKey struct {
	child *Child
	event elizago.EventType
}

func (c *Child) proxy(component wire.Component) elizago.Component {
	switch component.Kind {
	case wire.Route:
		return elizago.Route{Method: component.Method, Path: component.Path, Name: component.Name, Public: component.Public, Handler: c.forwarder(component)}
	case wire.Service:
		return elizago.Service{
			Type: component.Type, Description: component.Description, Optional: true,
			Start: func(context.Context, elizago.Runtime) (elizago.Stopper, error) {
				if component.Error != "" {
					return nil, errors.New(component.Error)
				}
				return seal.Elsewhere{}, nil
			},
		}
	}
	return wire.Proxy(component, func(ctx context.Context, in wire.Invocation, result any, onStream func(json.RawMessage)) error {
		if component.Kind == wire.Event && (ctx.Value(handledKey{c, in.Event.Type}) != nil || c.life.Err() != nil) {
			return nil
		}
		method := in.Method
		in.ID, in.Method = component.ID, ""
		return c.call(ctx, method, in, result, onStream)
	})
}
