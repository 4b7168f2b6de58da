package fleet

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/fleet/catalog"
	"github.com/elizago/elizago/internal/fleet/loader"
	"github.com/elizago/elizago/internal/fleet/trust"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/remote/sandbox"
	"github.com/elizago/elizago/internal/remote/sandbox/access"
)

// setup is what decides an agent's plugins, besides its character. It never changes: a reload replaces it.
type setup struct {
	catalog catalog.Catalog
	env     settings.Environment
	// plugins are loaded besides a character's.
	plugins []string
	logger  *slog.Logger
}

// request asks the loader for the plugins that are not linked in.
func (s setup) request(c elizago.Character, project *loader.Project) loader.Request {
	return loader.Request{
		Character: c, Project: project, Named: s.catalog.Unlinked(c.Plugins), Required: s.catalog.Unlinked(s.plugins),
		Provided: s.catalog.Provided(), Env: s.env, Judge: trust.Child{}, Logger: s.logger,
	}
}

// choose lists all of an agent's plugins, given those that the loader has started.
func (s setup) choose(c elizago.Character, children *loader.Children) []elizago.Plugin {
	return s.catalog.Select(catalog.Wishes{Character: c, Also: s.plugins, Children: children.Plugins, ChildHasModel: children.HaveModel}, s.env)
}

// instance is one run of an agent, with all that it takes to start it again as it was.
type instance struct {
	agent    *engine.Agent
	children *loader.Children

	record Record
	// character is the record's, confined, and granted is the operator's.
	character, granted elizago.Character
	setup              *setup
	// spare says that its code is in the agent's second build folder.
	spare bool
}

// StartError is why an agent did not start. It holds none of the agent's secrets.
type StartError struct{ error }

func (e StartError) Unwrap() error { return e.error }

// starter turns a record into an instance, in two steps, and stops it again.
// A step that fails leaves no process and no service running.
type starter struct {
	config       Config
	installation *engine.Installation
	roster       *roster
	setup        atomic.Pointer[setup]
	frontEnd     FrontEnd
	// sole says that only the first blueprint starts, whatever the API was told, and on no other node.
	sole bool
}

// configure sets the variables and the extra plugins of the instances to come.
func (s *starter) configure(env settings.Environment, plugins []string) {
	s.setup.Store(&setup{s.config.Catalog, env, plugins, s.config.Logger})
}

func (s *starter) policy() trust.Policy {
	return trust.Policy{Env: s.setup.Load().env, Catalog: s.config.Catalog}
}

// prepare builds and loads an agent's plugins, and disturbs no instance that runs.
func (s *starter) prepare(ctx context.Context, r Record, spare bool) (instance, error) {
	// At every start, as the operator's choice and the server's keys may have changed.
	policy, granted := s.policy(), r.granted()
	// Any plugin can turn out to be a project, and so write its own character.
	isStrangers := r.project() != nil && access.Real(r.project().Path) != access.Real(r.Character.Dir)
	if isStrangers {
		granted = elizago.Character{ID: granted.ID, Name: granted.Name}
	}
	if err := policy.Check(r.Character, granted); err != nil && isStrangers {
		return instance{}, fmt.Errorf("agent %s: a project is trusted when it is run from its own folder, and %s is not: %w", r.Character.Name, r.project().Path, err)
	} else if err != nil {
		return instance{}, fmt.Errorf("agent %s: %w", r.Character.Name, err)
	}
	c, granted := policy.Confine(r.Character, granted)
	next := instance{record: r, character: c, granted: granted, setup: s.setup.Load(), spare: spare}
	children, err := s.loadChildren(ctx, next)
	if err != nil {
		return instance{}, StartError{err}
	}
	next.children = children
	return next, nil
}

func (s *starter) loadChildren(ctx context.Context, i instance) (_ *loader.Children, err error) {
	request := i.setup.request(i.character, i.record.project())
	request.Granted, request.FromSource = &i.granted, s.config.FromSource
	request.Server = sandbox.Server{DataDir: s.config.DataDir, Characters: s.config.CharacterFiles, Port: s.frontEnd.OpenPort}
	if i.spare {
		request.BuildDir, err = filepath.Abs(filepath.Join(s.config.pluginDir(i.character.AgentID()), "spare"))
		if err != nil {
			return nil, err
		}
	}
	if len(request.Named)+len(request.Required) > 0 || request.Project != nil {
		request.Everyone = s.roster.characters()
	}
	children, err := loader.Load(ctx, request)
	if err != nil {
		return nil, fmt.Errorf("agent %s: %w", i.character.Name, err)
	}
	if len(children.Agents) > 0 {
		children.Close()
		return nil, projectError{children.Agents}
	}
	if err := noteDeclared(ctx, s.installation.Common(), request, children.Plugins); err != nil {
		children.Close()
		return nil, fmt.Errorf("agent %s: %w", i.character.Name, err)
	}
	for _, name := range children.Missing {
		s.config.Logger.Warn("the agent runs without a plugin that is neither linked in nor installed; add it with elizago plugins add", "agent", i.character.Name, "plugin", name)
	}
	return children, nil
}

// run starts the agent of a prepared instance, or else closes its children.
func (s *starter) run(ctx context.Context, i instance) (_ *instance, err error) {
	i.agent, err = engine.Start(ctx, engine.Config{
		Character: i.character, Granted: &i.granted, Plugins: slices.Insert(i.setup.choose(i.character, i.children), 1, s.frontEnd.Plugin), Hooks: s.frontEnd.Hooks,
		Env: i.setup.env, Installation: s.installation, Logger: s.config.Logger, Sole: s.sole, Sandbox: i.children.Sandbox,
	})
	if err != nil {
		i.children.Close()
		return nil, StartError{err}
	}
	return &i, nil
}

// rerun starts a stopped instance again, from what was built for it.
func (s *starter) rerun(ctx context.Context, i instance) (_ *instance, err error) {
	i.children, err = i.children.Again(ctx)
	if err != nil {
		return nil, err
	}
	return s.run(ctx, i)
}

// stop drains an agent and ends its child processes. Turns that outlast the grace
// stay in its journal for the next start.
func (s *starter) stop(running *instance) {
	ctx, cancel := context.WithTimeout(context.Background(), s.config.Grace)
	defer cancel()
	if err := running.agent.Stop(ctx); err != nil {
		running.agent.Logger().Error("a service did not stop cleanly", "error", err)
	}
	running.children.Close()
}
