package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine/models"
	"github.com/elizago/elizago/internal/engine/planner"
	"github.com/elizago/elizago/internal/engine/rights"
	"github.com/elizago/elizago/internal/engine/shortlist"
	"github.com/elizago/elizago/internal/format/schema"
)

// registry holds an agent's components, and starts and stops the services among them. A change
// takes effect whole or not at all. Each one builds a new snapshot, so turns read without locking.
type registry struct {
	agent    *Agent
	changing sync.Mutex
	current  atomic.Pointer[components]
}

type actionHandler func(context.Context, *elizago.Turn, json.RawMessage) (elizago.Result, error)

type actionValidator func(context.Context, *elizago.Turn) error

// entry is one registered component.
type entry struct {
	component elizago.Component
	plugin    *elizago.Plugin
	handler   actionHandler                // of an action, also when the component's own refuses
	validate  actionValidator              // of an action, without the check of its role
	checker   *schema.Checker              // of an action
	model     *models.Handler              // of a model
	service   atomic.Pointer[serviceState] // of a service, once its Start has returned
	started   atomic.Bool                  // of a service, once its Start has been called
}

// registered is a component of known type, and its entry.
type registered[T elizago.Component] struct {
	item T
	*entry
}

type components struct {
	replaced   chan struct{} // closed once there is a later snapshot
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
		next.replaced = make(chan struct{})
		if earlier := r.current.Swap(next); earlier != nil {
			close(earlier.replaced)
		}
	}
	return err
}

// outdate ends the current snapshot, and leaves the components as they are.
func (r *registry) outdate() {
	_ = r.change(func(all []*entry) []*entry { return all }) // They were accepted before.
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
	for _, handlers := range c.models {
		slices.SortStableFunc(handlers, func(a, b registered[elizago.Model]) int { return cmp.Compare(b.item.Priority, a.item.Priority) })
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
		e, err := a.registry.newEntry(component, cmp.Or(a.scopeOf(ctx).plugin, application))
		if err != nil {
			return nil, err
		}
		entries[i] = e
	}
	err := a.registry.change(func(all []*entry) []*entry {
		for _, e := range entries {
			if !a.registry.clashes(e, all) {
				all = append(all, e)
			}
		}
		return all
	})
	if err != nil {
		return nil, err
	}
	remove := func(ctx context.Context) error {
		return errors.Join(a.registry.stopServices(ctx, entries), a.registry.change(func(all []*entry) []*entry {
			return slices.DeleteFunc(all, func(e *entry) bool { return slices.Contains(entries, e) })
		}))
	}
	// A Stop that came meanwhile has not seen these services.
	if err := cmp.Or(a.registry.startServices(ctx, entries), context.Cause(a.life)); err != nil {
		return nil, errors.Join(err, remove(context.WithoutCancel(ctx)))
	}
	a.leader.componentsAdded(ctx, added)
	return remove, nil
}

func (r *registry) newEntry(component elizago.Component, plugin *elizago.Plugin) (*entry, error) {
	e := &entry{component: component, plugin: plugin}
	need := func(kind, name, nameField string, hasFunc bool, funcField string) error {
		if name == "" || !hasFunc {
			return fmt.Errorf("%s %q needs both %s and %s", kind, name, nameField, funcField)
		}
		return nil
	}
	switch c := component.(type) {
	case elizago.Action:
		checker, err := schema.Cached(c.Schema)
		if err != nil {
			return nil, fmt.Errorf("action %q has a broken Schema: %w", c.Name, err)
		}
		e.component, e.handler, e.validate, e.checker = r.agent.guarded(r.agent.limits.rights.Mark(c)), c.Handler, c.Validate, checker
		return e, cmp.Or(need("action", c.Name, "Name", c.Handler != nil, "Handler"), rights.Check(c))
	case elizago.Provider:
		return e, need("provider", c.Name, "Name", c.Get != nil, "Get")
	case elizago.Evaluator:
		return e, need("evaluator", c.Name, "Name", c.Handler != nil, "Handler")
	case elizago.Service:
		return e, need("service", c.Type, "Type", c.Start != nil, "Start")
	case elizago.Model:
		c.Provider, c.Priority = cmp.Or(c.Provider, plugin.Name), cmp.Or(c.Priority, plugin.Priority)
		screened := r.agent.screen.model(c)
		e.component, e.model = r.agent.meter.Wrap(screened), &models.Handler{Model: r.agent.meter.Wrap(r.asItsPlugin(screened, plugin))}
		return e, need("model", string(c.Type), "Type", c.Handler != nil, "Handler")
	case elizago.EventHandler:
		return e, need("event handler", string(c.On), "On", c.Handle != nil, "Handle")
	case elizago.Route:
		return e, need("route", c.Path, "Path", c.Handler != nil, "Handler")
	case elizago.Sender:
		e.component = r.agent.screen.sender(c)
		return e, need("sender", c.Source, "Source", c.Send != nil, "Send")
	case elizago.TaskWorker:
		e.component = r.agent.chargingTasks(c)
		return e, need("task worker", c.Name, "Name", c.Run != nil, "Run")
	}
	return nil, fmt.Errorf("cannot add a %T; pass the component by value", component)
}

// asItsPlugin marks the calls that a model makes as those of its plugin.
func (r *registry) asItsPlugin(model elizago.Model, plugin *elizago.Plugin) elizago.Model {
	marked := model
	marked.Handler = func(ctx context.Context, rt elizago.Runtime, request elizago.ModelRequest) (elizago.ModelResponse, error) {
		return model.Handler(r.agent.asPlugin(ctx, plugin), rt, request)
	}
	if model.Profile != nil {
		marked.Profile = func(ctx context.Context) elizago.ModelProfile { return model.Profile(r.agent.asPlugin(ctx, plugin)) }
	}
	return marked
}

func (r *registry) modelHandlers(modelType elizago.ModelType, provider string) (handlers []*models.Handler) {
	for _, m := range r.snapshot().models[modelType] {
		if provider == "" || PluginKey(provider) == PluginKey(m.item.Provider) {
			handlers = append(handlers, m.model)
		}
	}
	return handlers
}

func (r *registry) sender(source string) (registered[elizago.Sender], bool) {
	for _, sender := range r.snapshot().senders {
		if sender.item.Source == source {
			return sender, true
		}
	}
	return registered[elizago.Sender]{}, false
}

// clashes warns of a component that is found by a name that another has taken.
func (r *registry) clashes(e *entry, all []*entry) bool {
	key, name := e.exclusiveName()
	for _, other := range all {
		if otherKey, _ := other.exclusiveName(); key != "" && key == otherKey {
			r.agent.logger.Warn("two plugins use one name; the first stays", "name", name, "kept", other.plugin.Name, "dropped", e.plugin.Name)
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

// Snapshot implements [elizago.Runtime].
func (a *Agent) Snapshot() elizago.Snapshot {
	c := a.registry.snapshot()
	all := make([]elizago.Registration, len(c.entries))
	for i, e := range c.entries {
		all[i] = elizago.Registration{Component: e.component, Plugin: e.plugin.Name}
	}
	return elizago.Snapshot{Components: all, Settings: a.settings.Overrides(), Outdated: c.replaced}
}
