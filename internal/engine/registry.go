package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/planner"
	"github.com/elizago/elizago/internal/engine/shortlist"
	"github.com/elizago/elizago/internal/format/schema"
)

// registry holds an agent's components. Changes are rare, so each one builds a
// new snapshot, and turns read without locking.
type registry struct {
	changing sync.Mutex
	current  atomic.Pointer[components]
}

// entry is one registered component.
type entry struct {
	component elizago.Component
	plugin    *elizago.Plugin
	handler   actionHandler                // of an action, also when the component's own refuses
	checker   *schema.Checker              // of an action
	service   atomic.Pointer[serviceState] // of a service, once its Start has returned
	started   atomic.Bool                  // of a service, once its Start has been called
}

// registered is a component of known type, and its entry.
type registered[T elizago.Component] struct {
	item T
	*entry
}

type components struct {
	revision   int64
	replaced   chan struct{} // closed once there is a later revision
	entries    []*entry
	actions    []registered[elizago.Action]
	providers  []registered[elizago.Provider] // by position
	evaluators []registered[elizago.Evaluator]
	senders    []registered[elizago.Sender]
	workers    []registered[elizago.TaskWorker]
	models     map[elizago.ModelType][]registered[elizago.Model] // by priority
	handlers   map[elizago.EventType][]registered[elizago.EventHandler]
	routes     []*http.ServeMux

	crowdOnce  sync.Once
	crowd      *shortlist.Shortlist
	indexOnce  sync.Once
	index      *shortlist.Index
	finderOnce sync.Once
	finder     action
}

func (r *registry) snapshot() *components {
	if current := r.current.Load(); current != nil {
		return current
	}
	return &components{}
}

func (r *registry) change(edit func([]*entry) []*entry) error {
	r.changing.Lock()
	defer r.changing.Unlock()
	next, err := index(edit(slices.Clone(r.snapshot().entries)))
	if err == nil {
		next.revision, next.replaced = r.snapshot().revision+1, make(chan struct{})
		if earlier := r.current.Swap(next); earlier != nil {
			close(earlier.replaced)
		}
	}
	return err
}

func index(entries []*entry) (*components, error) {
	c := &components{
		entries:  entries,
		models:   map[elizago.ModelType][]registered[elizago.Model]{},
		handlers: map[elizago.EventType][]registered[elizago.EventHandler]{},
	}
	for _, e := range entries {
		switch item := e.component.(type) {
		case elizago.Action:
			c.actions = enlist(c.actions, item, e)
		case elizago.Provider:
			c.providers = enlist(c.providers, item, e)
		case elizago.Evaluator:
			c.evaluators = enlist(c.evaluators, item, e)
		case elizago.Sender:
			c.senders = enlist(c.senders, item, e)
		case elizago.TaskWorker:
			c.workers = enlist(c.workers, item, e)
		case elizago.Model:
			c.models[item.Type] = enlist(c.models[item.Type], item, e)
		case elizago.EventHandler:
			c.handlers[item.On] = enlist(c.handlers[item.On], item, e)
		case elizago.Route:
			if err := c.addRoute(registered[elizago.Route]{item, e}); err != nil {
				return nil, err
			}
		}
	}
	slices.SortStableFunc(c.providers, func(a, b registered[elizago.Provider]) int { return cmp.Compare(a.item.Position, b.item.Position) })
	for _, models := range c.models {
		slices.SortStableFunc(models, func(a, b registered[elizago.Model]) int { return cmp.Compare(b.item.Priority, a.item.Priority) })
	}
	return c, nil
}

func enlist[T elizago.Component](list []registered[T], item T, e *entry) []registered[T] {
	return append(list, registered[T]{item, e})
}

func items[T elizago.Component](list []registered[T]) []T {
	plain := make([]T, len(list))
	for i, r := range list {
		plain[i] = r.item
	}
	return plain
}

// application owns what is added from outside any plugin.
var application = &elizago.Plugin{Name: "application"}

// Add implements [elizago.Runtime].
func (a *Agent) Add(ctx context.Context, added ...elizago.Component) (func(context.Context) error, error) {
	if a.life.Err() != nil {
		return nil, elizago.ErrStopped
	}
	entries := make([]*entry, len(added))
	for i, component := range added {
		var err error
		if entries[i], err = newEntry(component, cmp.Or(a.scopeOf(ctx).plugin, application)); err != nil {
			return nil, err
		}
		a.mark(entries[i])
	}
	err := a.registry.change(func(all []*entry) []*entry {
		for _, e := range entries {
			if !a.clashes(e, all) {
				all = append(all, e)
			}
		}
		return all
	})
	if err != nil {
		return nil, err
	}
	remove := func(ctx context.Context) error {
		return errors.Join(a.stopServices(ctx, entries), a.registry.change(func(all []*entry) []*entry {
			return slices.DeleteFunc(all, func(e *entry) bool { return slices.Contains(entries, e) })
		}))
	}
	// A Stop that came meanwhile has not seen these services.
	if err := cmp.Or(a.startServices(ctx, entries), context.Cause(a.life)); err != nil {
		return nil, errors.Join(err, remove(context.WithoutCancel(ctx)))
	}
	a.wakeFor(ctx, added)
	return remove, nil
}

// wakeFor rouses the background work that may have been waiting for these components.
func (a *Agent) wakeFor(ctx context.Context, added []elizago.Component) {
	for _, component := range added {
		switch c := component.(type) {
		case elizago.TaskWorker:
			a.announce(ctx, elizago.Event{Type: elizago.EventTaskChanged})
		case elizago.Model:
			if c.Type == elizago.TextEmbedding && a.index != nil {
				a.index.Wake()
			}
		}
	}
}

func newEntry(component elizago.Component, plugin *elizago.Plugin) (*entry, error) {
	e := &entry{component: component, plugin: plugin}
	need := func(kind, name, nameField string, hasFunc bool, funcField string) error {
		if name == "" || !hasFunc {
			return fmt.Errorf("%s %q needs both %s and %s", kind, name, nameField, funcField)
		}
		return nil
	}
	switch c := component.(type) {
	case elizago.Action:
		var err error
		if e.checker, err = compile(c.Schema); err != nil {
			return nil, fmt.Errorf("action %q has a broken Schema: %w", c.Name, err)
		}
		return e, need("action", c.Name, "Name", c.Handler != nil, "Handler")
	case elizago.Provider:
		return e, need("provider", c.Name, "Name", c.Get != nil, "Get")
	case elizago.Evaluator:
		return e, need("evaluator", c.Name, "Name", c.Handler != nil, "Handler")
	case elizago.Service:
		return e, need("service", c.Type, "Type", c.Start != nil, "Start")
	case elizago.Model:
		c.Provider, c.Priority = cmp.Or(c.Provider, plugin.Name), cmp.Or(c.Priority, plugin.Priority)
		e.component = c
		return e, need("model", string(c.Type), "Type", c.Handler != nil, "Handler")
	case elizago.EventHandler:
		return e, need("event handler", string(c.On), "On", c.Handle != nil, "Handle")
	case elizago.Route:
		return e, need("route", c.Path, "Path", c.Handler != nil, "Handler")
	case elizago.Sender:
		return e, need("sender", c.Source, "Source", c.Send != nil, "Send")
	case elizago.TaskWorker:
		return e, need("task worker", c.Name, "Name", c.Run != nil, "Run")
	}
	return nil, fmt.Errorf("cannot add a %T; pass the component by value", component)
}

// clashes warns of a component that is found by a name that another has taken.
func (a *Agent) clashes(e *entry, all []*entry) bool {
	key, name := e.exclusiveName()
	for _, other := range all {
		if otherKey, _ := other.exclusiveName(); key != "" && key == otherKey {
			a.logger.Warn("two plugins use one name; the first stays", "name", name, "kept", other.plugin.Name, "dropped", e.plugin.Name)
			return true
		}
	}
	return false
}

func (e *entry) exclusiveName() (key, name string) {
	switch c := e.component.(type) {
	case elizago.Action:
		return "action " + planner.Key(c.Name), "action " + c.Name
	case elizago.Sender:
		name = "sender " + c.Source
	case elizago.TaskWorker:
		name = "task worker " + c.Name
	}
	return name, name
}

// Actions implements [elizago.Runtime].
func (a *Agent) Actions() []elizago.Action { return items(a.registry.snapshot().actions) }

// Providers implements [elizago.Runtime].
func (a *Agent) Providers() []elizago.Provider { return items(a.registry.snapshot().providers) }

// Evaluators implements [elizago.Runtime].
func (a *Agent) Evaluators() []elizago.Evaluator { return items(a.registry.snapshot().evaluators) }

// Senders implements [elizago.Runtime].
func (a *Agent) Senders() []elizago.Sender { return items(a.registry.snapshot().senders) }

// TaskWorkers implements [elizago.Runtime].
func (a *Agent) TaskWorkers() []elizago.TaskWorker { return items(a.registry.snapshot().workers) }

// Models implements [elizago.Runtime].
func (a *Agent) Models(modelType elizago.ModelType) []elizago.Model {
	return items(a.registry.snapshot().models[modelType])
}
