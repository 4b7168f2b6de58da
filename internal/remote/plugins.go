// Package remote runs plugins in a child process and keeps it running. The engine
// sees them as ordinary plugin values.
package remote

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/remote/sandbox"
	"github.com/elizago/elizago/internal/remote/wire"
)

// Config says how to start a child.
type Config struct {
	// Name labels the child in logs and errors.
	Name string
	// Origin is the folder or the file of a Go plugin.
	Origin  string
	Command []string
	Env     []string
	Load    wire.Load
	// Reserved has the secrets that the child gets only if a plugin declares them, and
	// Withheld names the variables that it never gets.
	Reserved map[string]any
	Withheld []string
	Judge    Judge
	Sandbox  *sandbox.Sandbox
	// Program says what the child needs there. Its name and its logger are filled in.
	Program sandbox.Program
	// Logger serves until an agent has taken the plugins. It must hide that agent's secrets.
	Logger *slog.Logger
	// StartTimeout is for each step of starting, and HangTimeout for a ping.
	StartTimeout, HangTimeout time.Duration
}

// Child is one agent's child process, across its restarts. A crash fails only the calls in
// flight: the components stay registered, and later calls wait for the next process.
type Child struct {
	config Config
	loaded wire.Loaded
	// runtime holds an [elizago.Runtime] from the agent's first call on.
	runtime atomic.Value

	life       context.Context
	end        context.CancelFunc
	workers    sync.WaitGroup
	supervised sync.Once

	gate      gate
	added     additions
	settings  ownSettings
	footprint footprint

	mu sync.Mutex
	// steps are the calls that have brought the child this far, to repeat after a crash.
	steps []step
	// scopes holds, for each plugin, a context under which components count as its own.
	scopes map[string]context.Context
	// firstCharacter is the agent's character as the first step found it.
	firstCharacter elizago.Character
	// condition has only what changes.
	condition Condition
}

// step is one call of the lifecycle, kept so that a restart can repeat it.
type step struct {
	method string
	params wire.PluginCall
}

// Launch starts a child and has it load its plugins. The caller must Close it.
func Launch(ctx context.Context, config Config) (*Child, error) {
	c := &Child{config: config, scopes: map[string]context.Context{}}
	c.config.Program.Name, c.config.Program.Logger = config.Name, c.logger
	c.life, c.end = context.WithCancel(context.Background())
	first, loaded, err := c.launch(ctx)
	if err != nil {
		c.end()
		return nil, err
	}
	c.loaded = loaded
	c.grantDeclared()
	c.gate.open(first)
	return c, nil
}

func (c *Child) launch(ctx context.Context) (*process, wire.Loaded, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, c.config.StartTimeout, fmt.Errorf("it did not load within %s (STARTUP_TIMEOUT_MS)", c.config.StartTimeout))
	defer cancel()
	var loaded wire.Loaded
	p, err := c.spawn(ctx)
	if err != nil {
		return nil, loaded, err
	}
	if err := p.call(ctx, "load", c.config.Load, &loaded, nil); err != nil {
		p.kill(err)
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		} else if errors.Is(err, p.exit) {
			err = fmt.Errorf("%w%s", err, p.output.lastLines())
		}
		return nil, loaded, err
	}
	return p, loaded, nil
}

// Loaded is what the child said of its sources.
func (c *Child) Loaded() wire.Loaded { return c.loaded }

// Plugins returns the child's plugins. Their components join the agent during Init.
func (c *Child) Plugins() []elizago.Plugin {
	var plugins []elizago.Plugin
	for _, manifest := range c.loaded.Plugins {
		plugins = append(plugins, c.plugin(manifest))
	}
	// The child starts its services together, once all its plugins have had their init.
	if len(plugins) != 1 {
		last := elizago.Plugin{Name: c.Condition().ServicesPlugin()}
		for _, plugin := range plugins {
			last.Dependencies = append(last.Dependencies, plugin.Name)
		}
		plugins = append(plugins, last)
	}
	last, singleton := &plugins[len(plugins)-1], slices.ContainsFunc(c.loaded.Plugins, func(m wire.Manifest) bool { return m.Singleton })
	background := !slices.ContainsFunc(c.loaded.Plugins, func(m wire.Manifest) bool { return !m.Background })
	last.Services = []elizago.Service{{Type: c.config.Name + " process", Singleton: singleton, Background: background, Start: c.startServices}}
	if singleton { // A node that does not start the services keeps the process ready all the same.
		last.Events = []elizago.EventHandler{{On: elizago.EventAgentReady, Handle: func(context.Context, elizago.Runtime, elizago.Event) error {
			c.keepRunning()
			return nil
		}}}
	}
	return plugins
}

func (c *Child) plugin(manifest wire.Manifest) elizago.Plugin {
	name := manifest.Name
	plugin := elizago.Plugin{
		Name: name, Description: manifest.Description, Dependencies: manifest.Dependencies,
		Priority: manifest.Priority, Parameters: manifest.Parameters, Config: manifest.Config,
		Init: func(ctx context.Context, rt elizago.Runtime, config map[string]string) error {
			c.mu.Lock()
			c.scopes[name] = context.WithoutCancel(ctx)
			c.mu.Unlock()
			c.withhold(config, manifest)
			return c.advance(ctx, rt, step{"init", wire.PluginCall{Plugin: name, Config: config}}, nil)
		},
	}
	if manifest.Store {
		plugin.OpenStore = func(ctx context.Context, rt elizago.Runtime) (elizago.Store, error) {
			var has wire.Abilities
			err := c.advance(ctx, rt, step{"openStore", wire.PluginCall{Plugin: name}}, &has)
			return wire.Store(c.call, has), err
		}
	}
	for _, test := range manifest.Tests {
		plugin.Tests = append(plugin.Tests, elizago.Test{Name: test, Run: func(ctx context.Context, _ elizago.Runtime) error {
			return c.call(ctx, "test", wire.PluginCall{Plugin: name, Name: test}, nil, nil)
		}})
	}
	return plugin
}

func (c *Child) advance(ctx context.Context, rt elizago.Runtime, next step, result any) error {
	c.runtime.Store(rt)
	c.mu.Lock()
	if len(c.steps) == 0 {
		c.firstCharacter = rt.Character()
	}
	c.steps = append(c.steps, next)
	c.mu.Unlock()
	return c.call(ctx, next.method, next.params, result, nil)
}

// agent returns nil until an agent has taken the plugins.
func (c *Child) agent() elizago.Runtime {
	rt, _ := c.runtime.Load().(elizago.Runtime)
	return rt
}

func (c *Child) stepsSoFar() ([]step, elizago.Character) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.steps), c.firstCharacter
}

func (c *Child) startServices(ctx context.Context, rt elizago.Runtime) (elizago.Stopper, error) {
	if err := c.advance(ctx, rt, step{method: "start"}, nil); err != nil {
		return nil, err
	}
	c.keepRunning()
	return services{c}, nil
}

func (c *Child) keepRunning() { c.supervised.Do(func() { c.workers.Go(c.supervise) }) }

// services stands in the agent for all of the child's, so that they stop when the agent's do.
type services struct{ child *Child }

// Stop leaves the process running, as it may be the agent's store.
func (s services) Stop(ctx context.Context) error {
	s.child.end()
	if p := s.child.gate.current(); p.alive() {
		return p.call(ctx, "stop", nil, nil, nil)
	}
	return nil
}

// Close ends the process, and returns when it has gone. It is safe to call twice.
func (c *Child) Close() {
	c.end()
	c.workers.Wait()
	c.gate.current().close()
}

func (c *Child) logger() *slog.Logger {
	if agent := c.agent(); agent != nil {
		return agent.Logger().With("plugin", c.config.Name)
	}
	return c.config.Logger.With("plugin", c.config.Name)
}
