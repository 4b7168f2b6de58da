package fleet

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/fleet/catalog"
	"github.com/elizago/elizago/internal/fleet/loader"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/remote/sandbox"
)

// stopTimeout is how long [ScratchAgent.Close] waits for turns that have not ended.
const stopTimeout = 5 * time.Second

// Scratch sets up throwaway agents, to test plugins or to look at them. It has one at a time,
// with the plugins that a fleet would give it, and writes nowhere but in Dir.
type Scratch struct {
	Catalog catalog.Catalog
	// Plugins are loaded besides a character's.
	Plugins []string
	Env     settings.Environment
	Logger  *slog.Logger
	// CharacterFiles has the files of the blueprints, which no child may read.
	CharacterFiles []string
	// Dir is an empty folder, as an absolute path, which the caller removes.
	Dir string
}

// ScratchAgent is an agent whose plugins are loaded. None of them has had its Init before [ScratchAgent.Start].
type ScratchAgent struct {
	Blueprint Blueprint
	Children  *loader.Children

	scratch      Scratch
	dataDir      string
	installation *engine.Installation
	agent        *engine.Agent
}

// Each loads the blueprints in turn, or the agents of the ElizaOS project that is the first of Plugins.
func (s Scratch) Each(ctx context.Context, blueprints []Blueprint, visit func(*ScratchAgent)) error {
	for _, b := range blueprints {
		agent, err := s.Load(ctx, b)
		if err != nil {
			return err
		}
		if len(agent.Children.Agents) > 0 {
			blueprints, err := s.ProjectOf(agent)
			err = errors.Join(agent.Close(), err)
			if err != nil {
				return err
			}
			return s.Each(ctx, blueprints, visit)
		}
		visit(agent)
		if err := agent.Close(); err != nil {
			return err
		}
	}
	return nil
}

// Load builds and loads an agent's plugins. The caller must Close it.
func (s Scratch) Load(ctx context.Context, b Blueprint) (*ScratchAgent, error) {
	dataDir, err := os.MkdirTemp(s.Dir, "data")
	if err != nil {
		return nil, err
	}
	request := s.setup(b).request(b.Character, b.Project)
	request.Server = sandbox.Server{DataDir: dataDir, Characters: s.CharacterFiles}
	request.BuildDir, request.FromSource = filepath.Join(s.Dir, "build"), true
	children, err := loader.Load(ctx, request)
	return &ScratchAgent{Blueprint: b, Children: children, scratch: s, dataDir: dataDir}, err
}

// HasScripts reports whether loading an agent needs Node or Bun.
func (s Scratch) HasScripts(b Blueprint) bool {
	return s.setup(b).request(b.Character, b.Project).HasScripts()
}

func (s Scratch) setup(b Blueprint) setup {
	if b.Project != nil { // The first plugin is the project itself.
		s.Plugins = s.Plugins[1:]
	}
	return setup{s.Catalog, s.Env, s.Plugins, s.Logger}
}

// ProjectOf returns the agents of the ElizaOS project that an agent has loaded as if it were a plugin.
func (s Scratch) ProjectOf(agent *ScratchAgent) ([]Blueprint, error) {
	if agent.Blueprint.Project != nil || len(s.Plugins) == 0 {
		return nil, errors.New("an ElizaOS project brings its own agents, and is no plugin; run this in its folder")
	}
	return ProjectBlueprints(s.Plugins[0], agent.Children.Agents)
}

// Plugins lists all that the agent would have.
func (a *ScratchAgent) Plugins() []elizago.Plugin {
	return a.scratch.setup(a.Blueprint).choose(a.Blueprint.Character, a.Children)
}

// Unset lists the required parameters that have no value.
func (a *ScratchAgent) Unset() engine.MissingParameters {
	plugins := a.Plugins()
	return engine.Missing(plugins, settings.New(a.Blueprint.Character, a.scratch.Env, plugins...))
}

// Start runs the agent on an empty store.
func (a *ScratchAgent) Start(ctx context.Context, plugins []elizago.Plugin) (_ *engine.Agent, err error) {
	a.installation, err = engine.OpenInstallation(ctx, a.dataDir, a.scratch.Env)
	if err != nil {
		return nil, err
	}
	a.agent, err = engine.Start(ctx, engine.Config{
		Character: a.Blueprint.Character, Plugins: plugins, Env: a.scratch.Env, Installation: a.installation, Logger: a.scratch.Logger,
		Sandbox: a.Children.Sandbox,
	})
	return a.agent, err
}

// Close stops whatever has been started.
func (a *ScratchAgent) Close() (err error) {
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
