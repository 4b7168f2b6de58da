package fleet

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/fleet/catalog"
	"github.com/elizago/elizago/internal/fleet/loader"
)

// instance is one run of an agent.
type instance struct {
	agent    *engine.Agent
	children *loader.Children

	record Record
	// character is the record's, confined.
	character elizago.Character
	setup     *setup
	// spare says that its code is in the agent's second build folder.
	spare bool
}

// StartError is why an agent did not start. It holds none of the agent's secrets.
type StartError struct{ error }

func (e StartError) Unwrap() error { return e.error }

// start leaves nothing running if it fails. It does not put the agent on the roster.
func (f *Fleet) start(ctx context.Context, r Record) (_ *instance, err error) {
	defer func() { f.noteStart(r.Character.AgentID(), err) }()
	next, err := f.prepare(ctx, r, false)
	if err != nil {
		return nil, err
	}
	return f.run(ctx, *next)
}

// prepare builds and loads an agent's plugins, and disturbs no instance that runs.
func (f *Fleet) prepare(ctx context.Context, r Record, spare bool) (*instance, error) {
	// At every start, as the operator's choice and the server's keys may have changed.
	if err := f.policy().Check(r.Character, r.granted()); err != nil {
		return nil, fmt.Errorf("agent %s: %w", r.Character.Name, err)
	}
	c, unvouched := f.policy().Confine(r.Character, r.granted())
	confined := r
	confined.Character = c
	children, err := f.loadChildren(ctx, confined, unvouched, spare)
	if err != nil {
		return nil, StartError{err}
	}
	return &instance{children: children, record: r, character: c, setup: f.setup.Load(), spare: spare}, nil
}

// run starts the agent of an instance whose children are loaded, or else closes them.
func (f *Fleet) run(ctx context.Context, i instance) (_ *instance, err error) {
	plugins := f.config.Catalog.Select(catalog.Wishes{
		Character: i.character, Also: i.setup.plugins, Children: i.children.Plugins, ChildHasModel: i.children.HaveModel,
	}, i.setup.env)
	i.agent, err = engine.Start(ctx, engine.Config{
		Character: i.character, Plugins: slices.Insert(plugins, 1, f.frontEnd.Plugin), Hooks: f.frontEnd.Hooks,
		Env: i.setup.env, Installation: f.installation, Logger: f.config.Logger, Sole: f.sole,
	})
	if err != nil {
		i.children.Close()
		return nil, StartError{err}
	}
	return &i, nil
}

func (f *Fleet) loadChildren(ctx context.Context, r Record, unvouched []string, spare bool) (_ *loader.Children, err error) {
	available, setup := f.config.Catalog, f.setup.Load()
	request := loader.Request{
		Character: r.Character, Named: available.Unlinked(r.Character.Plugins), Required: available.Unlinked(setup.plugins),
		Provided: available.Provided(), Env: setup.env, Unvouched: unvouched, DataDir: f.config.DataDir, Logger: f.config.Logger,
		FromSource: f.config.FromSource,
	}
	if spare {
		if request.BuildDir, err = filepath.Abs(filepath.Join(f.config.DataDir, "plugins", string(r.Character.AgentID()), "spare")); err != nil {
			return nil, err
		}
	}
	if r.notes.Origin != nil {
		request.Project = r.notes.Origin.Project
	}
	if len(request.Named)+len(request.Required) > 0 || request.Project != nil {
		request.Everyone = f.everyone()
	}
	children, err := loader.Load(ctx, request)
	if err != nil {
		return nil, fmt.Errorf("agent %s: %w", r.Character.Name, err)
	}
	if len(children.Agents) > 0 {
		children.Close()
		return nil, projectError{children.Agents}
	}
	for _, name := range children.Missing {
		f.config.Logger.Warn("the agent runs without a plugin that is neither linked in nor installed; add it with elizago plugins add", "agent", r.Character.Name, "plugin", name)
	}
	return children, nil
}

// halt drains an agent and ends its child processes. Turns that outlast the grace
// stay in its journal for the next start.
func (f *Fleet) halt(running *instance) {
	ctx, cancel := context.WithTimeout(context.Background(), f.config.Grace)
	defer cancel()
	if err := running.agent.Stop(ctx); err != nil {
		running.agent.Logger().Error("a service did not stop cleanly", "error", err)
	}
	running.children.Close()
}

// bringUp starts an agent in its member's place.
func (f *Fleet) bringUp(m *member, r Record) error {
	running, err := f.start(f.life, r)
	if err != nil {
		return cmp.Or(context.Cause(f.life), err)
	}
	f.place(m, running)
	running.agent.Logger().Info("ready", "id", m.id)
	return nil
}

// retire stops a member's agent, if it runs.
func (f *Fleet) retire(m *member) {
	if running := m.running; running != nil {
		f.halt(running)
		f.place(m, nil) // Not before, as the last replies must still find it.
		running.agent.Logger().Info("stopped", "id", m.id)
	}
}

// place makes running the member's instance, or leaves it with none for nil.
func (f *Fleet) place(m *member, running *instance) {
	f.mu.Lock()
	m.running, m.shown = running, running
	f.mu.Unlock()
	f.roster.set(m, running.engine())
	if running != nil {
		f.reviveIfLost(m, running)
	}
}

func (i *instance) engine() *engine.Agent {
	if i == nil {
		return nil
	}
	return i.agent
}
