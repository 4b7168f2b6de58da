// Package fleet runs the agents of one process, and remembers which should run in the next.
package fleet

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/fleet/catalog"
	"github.com/elizago/elizago/internal/fleet/trust"
	"github.com/elizago/elizago/internal/platform/settings"
)

// Config is what a fleet is made of.
type Config struct {
	// Blueprints are the agents that the command line asks for. There is at least one.
	Blueprints []Blueprint
	// Plugins are loaded by every agent, besides its character's.
	Plugins []string
	Catalog catalog.Catalog
	Env     settings.Environment
	DataDir string
	Logger  *slog.Logger
	// Grace is how long stopping waits for turns.
	Grace time.Duration
	// FromSource compiles the author's own TypeScript packages, even if they are built.
	FromSource bool
}

// setup is the part of a [Config] that may change while the fleet runs.
type setup struct {
	env     settings.Environment
	plugins []string
}

func (f *Fleet) policy() trust.Policy {
	return trust.Policy{Env: f.setup.Load().env, Catalog: f.config.Catalog}
}

// FrontEnd is how people reach the agents: the server, or the terminal.
type FrontEnd struct {
	Plugin elizago.Plugin
	Hooks  engine.Hooks
}

// Fleet is the agents of this process, and what they share. Once launched it is safe
// for concurrent use. What is done to one agent happens in turn, and holds up no other.
type Fleet struct {
	config       Config
	setup        atomic.Pointer[setup]
	frontEnd     FrontEnd
	installation *engine.Installation
	roster       roster
	// named are the agents of the latest launch or reload.
	named []Blueprint
	// sole says that only the first blueprint starts, whatever the API was told, and on no other node.
	sole bool
	// unreviewed is signalled when the agents may differ from their records.
	unreviewed chan struct{}

	// life ends when the fleet begins to stop.
	life context.Context
	end  context.CancelCauseFunc

	mu      sync.Mutex
	members map[elizago.ID]*member
	ranks   int
}

// Open opens the data, and starts nothing.
func Open(ctx context.Context, config Config) (*Fleet, error) {
	installation, err := config.openData(ctx)
	if err != nil {
		return nil, err
	}
	f := &Fleet{config: config, installation: installation, members: map[elizago.ID]*member{}, unreviewed: make(chan struct{}, 1)}
	f.setup.Store(&setup{config.Env, config.Plugins})
	f.life, f.end = context.WithCancelCause(context.Background())
	return f, nil
}

// Installation returns the data that the agents share.
func (f *Fleet) Installation() *engine.Installation { return f.installation }

// Running lists the agents that run: those of the command line, and then the others,
// oldest first. The list is shared, so do not change it.
func (f *Fleet) Running() []*engine.Agent { return f.roster.all() }

// Agent finds an agent that runs. One that is restarting counts, and passes messages on.
func (f *Fleet) Agent(id elizago.ID) (*engine.Agent, bool) { return f.roster.find(id) }

// Masked returns a character without the values of its secrets.
func (f *Fleet) Masked(c elizago.Character) elizago.Character {
	plugins := f.config.Catalog.All()
	if agent, ok := f.Agent(c.AgentID()); ok {
		plugins = append(plugins, agent.Plugins()...)
	}
	return settings.Masked(c, plugins...)
}

// Stop drains all agents at once, and refuses to manage them from then on. Their data
// stays open for those who still read it. A second call waits for the first.
func (f *Fleet) Stop() error {
	f.end(elizago.ErrStopped)
	ctx, cancel := context.WithTimeout(context.Background(), f.config.Grace)
	defer cancel()
	return f.eachInstance(func(running *instance) error { return running.agent.Stop(ctx) })
}

// Close ends the child processes, and releases the data. Call Stop first.
func (f *Fleet) Close() error {
	return errors.Join(f.eachInstance(func(running *instance) error {
		running.children.Close()
		return nil
	}), f.installation.Close())
}

// eachInstance visits the running agents in parallel, each once what is being done to it has ended.
func (f *Fleet) eachInstance(visit func(*instance) error) error {
	f.mu.Lock()
	members := slices.Collect(maps.Values(f.members))
	f.mu.Unlock()
	errs := make([]error, len(members))
	var group sync.WaitGroup
	for i, m := range members {
		group.Go(func() {
			m.Lock()
			defer m.Unlock()
			if m.running != nil {
				errs[i] = visit(m.running)
			}
		})
	}
	group.Wait()
	return errors.Join(errs...)
}
