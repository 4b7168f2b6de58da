// Package stage sets up agents that leave nothing behind: to test plugins, or to look at them.
package stage

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/fleet"
	"github.com/elizago/elizago/internal/fleet/catalog"
	"github.com/elizago/elizago/internal/fleet/loader"
	"github.com/elizago/elizago/internal/platform/settings"
)

// stopTimeout is how long Close waits for turns that have not ended.
const stopTimeout = 5 * time.Second

// Stage is what its agents have in common. It has one of them at a time.
type Stage struct {
	Catalog catalog.Catalog
	// Plugins are loaded besides a character's.
	Plugins []string
	Env     settings.Environment
	Logger  *slog.Logger
	// Dir is an empty folder, as an absolute path, which the caller removes.
	Dir string
}

// Actor is an agent whose plugins are loaded. None of them has had its Init before [Actor.Start].
type Actor struct {
	Blueprint fleet.Blueprint
	Children  *loader.Children

	stage        Stage
	dataDir      string
	installation *engine.Installation
	agent        *engine.Agent
}

// Each loads the blueprints in turn, or the agents of the ElizaOS project that is the first of Plugins.
func (s Stage) Each(ctx context.Context, blueprints []fleet.Blueprint, visit func(*Actor)) error {
	for _, b := range blueprints {
		actor, err := s.Load(ctx, b)
		if err != nil {
			return err
		}
		if len(actor.Children.Agents) > 0 {
			blueprints, err := s.ProjectOf(actor)
			if err = errors.Join(actor.Close(), err); err != nil {
				return err
			}
			return s.Each(ctx, blueprints, visit)
		}
		visit(actor)
		if err := actor.Close(); err != nil {
			return err
		}
	}
	return nil
}

// Load builds and loads an agent's plugins. The caller must Close the actor.
func (s Stage) Load(ctx context.Context, b fleet.Blueprint) (*Actor, error) {
	dataDir, err := os.MkdirTemp(s.Dir, "data")
	if err != nil {
		return nil, err
	}
	request := s.request(b)
	request.DataDir = dataDir
	children, err := loader.Load(ctx, request)
	return &Actor{Blueprint: b, Children: children, stage: s, dataDir: dataDir}, err
}

// HasScripts reports whether loading an agent needs Node or Bun.
func (s Stage) HasScripts(b fleet.Blueprint) bool { return s.request(b).HasScripts() }

func (s Stage) request(b fleet.Blueprint) loader.Request {
	required := s.Plugins
	if b.Project != nil {
		required = required[1:]
	}
	return loader.Request{
		Character: b.Character, Project: b.Project, Named: s.Catalog.Unlinked(b.Character.Plugins), Required: s.Catalog.Unlinked(required),
		Provided: s.Catalog.Provided(), Env: s.Env, Logger: s.Logger, BuildDir: filepath.Join(s.Dir, "build"), FromSource: true,
	}
}

// ProjectOf returns the agents of the ElizaOS project that an actor has loaded as if it were a plugin.
func (s Stage) ProjectOf(actor *Actor) ([]fleet.Blueprint, error) {
	if actor.Blueprint.Project != nil || len(s.Plugins) == 0 {
		return nil, errors.New("an ElizaOS project brings its own agents, and is no plugin; run this in its folder")
	}
	return fleet.ProjectBlueprints(s.Plugins[0], actor.Children.Agents)
}

// Plugins lists all that the agent would have.
func (a *Actor) Plugins() []elizago.Plugin {
	return a.stage.Catalog.Select(catalog.Wishes{
		Character: a.Blueprint.Character, Also: a.stage.Plugins, Children: a.Children.Plugins, ChildHasModel: a.Children.HaveModel,
	}, a.stage.Env)
}

// Start runs the agent on an empty store.
func (a *Actor) Start(ctx context.Context, plugins []elizago.Plugin) (_ *engine.Agent, err error) {
	if a.installation, err = engine.OpenInstallation(ctx, a.dataDir, a.stage.Env); err != nil {
		return nil, err
	}
	a.agent, err = engine.Start(ctx, engine.Config{
		Character: a.Blueprint.Character, Plugins: plugins, Env: a.stage.Env, Installation: a.installation, Logger: a.stage.Logger,
	})
	return a.agent, err
}

// Close stops whatever has been started.
func (a *Actor) Close() (err error) {
	if a.agent != nil {
		ctx, cancel := context.WithTimeout(context.Background(), stopTimeout)
		defer cancel()
		err = a.agent.Stop(ctx)
	}
	a.Children.Close()
	if a.installation != nil {
		err = errors.Join(err, a.installation.Close())
	}
	return err
}
