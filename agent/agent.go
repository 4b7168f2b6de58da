// Package agent runs an agent inside your own Go program.
package agent

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/format/character"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/plugins/bootstrap"
)

// Agent is a running character. Its Runtime is the one that its plugins see.
type Agent struct {
	elizago.Runtime

	engine *engine.Agent
	// ownData is set when the agent opened its data folder itself.
	ownData   *Data
	retention *engine.Sweeper
}

// New starts an agent with bootstrap and the plugins of [WithPlugins], and
// returns it ready for messages. The character's own list of plugins is for the
// command line, and is not read here.
func New(character elizago.Character, options ...Option) (*Agent, error) {
	c := config{dir: ".elizago", env: settings.FromProcess(), logger: slog.Default(), plugins: []elizago.Plugin{bootstrap.Plugin()}}
	for _, option := range options {
		option(&c)
	}
	var (
		a   Agent
		err error
	)
	if c.data == nil {
		c.data, err = openData(c.dir, c.env)
		if err != nil {
			return nil, err
		}
		a.ownData = c.data
	}
	a.engine, err = engine.Start(context.Background(), engine.Config{
		Character: character, Plugins: c.plugins, Env: c.env, Installation: c.data.installation, Logger: c.logger,
	})
	if err != nil {
		return nil, errors.Join(err, a.closeData())
	}
	a.Runtime = a.engine
	a.retention = c.data.installation.Retain(engine.Keeper{
		Running: func(id elizago.ID) (*engine.Agent, bool) { return a.engine, id == a.AgentID() }, Logger: a.Logger(),
	})
	return &a, nil
}

// Submit is [elizago.Runtime.Submit] for the operator. To hold a message's author
// to their role and their limits, set its Trust to [elizago.TrustPerson].
func (a *Agent) Submit(ctx context.Context, incoming elizago.Incoming) (elizago.Run, error) {
	incoming.Trust = cmp.Or(incoming.Trust, elizago.TrustOperator)
	return a.Runtime.Submit(ctx, incoming)
}

// Ask sends text in the agent's private conversation with the named person, and
// waits for the answer. The error is also set when the turn failed.
func (a *Agent) Ask(ctx context.Context, person, text string) (elizago.Outcome, error) {
	entity := elizago.Entity{ID: elizago.ScopedID(a.AgentID(), "person:"+person), Names: []string{person}}
	room := elizago.Room{ID: elizago.ScopedID(a.AgentID(), "conversation:"+person), Type: elizago.RoomDM}
	if err := a.Connect(ctx, elizago.Connection{Entity: entity, Room: room}); err != nil {
		return elizago.Outcome{}, err
	}
	run, err := a.Submit(ctx, elizago.Incoming{Message: elizago.Memory{EntityID: entity.ID, RoomID: room.ID, Content: elizago.Content{Text: text}}})
	if err != nil {
		return elizago.Outcome{}, err
	}
	outcome, err := run.Wait(ctx)
	if err != nil {
		return outcome, err
	}
	return outcome, outcome.Err
}

// Stop finishes the accepted messages, and then stops the services in reverse
// order. Turns that outlast ctx are taken up again at the next start.
func (a *Agent) Stop(ctx context.Context) error {
	a.retention.Stop()
	return errors.Join(a.engine.Stop(ctx), a.closeData())
}

func (a *Agent) closeData() error {
	if a.ownData == nil {
		return nil
	}
	return a.ownData.Close()
}

// LoadCharacter reads a character file of ElizaOS 1.x or 0.x. An error gives the
// line, column and field of every problem.
func LoadCharacter(path string) (elizago.Character, error) {
	loaded, _, err := character.Load(path)
	return loaded, err
}

// Option configures [New].
type Option func(*config)

type config struct {
	plugins []elizago.Plugin
	dir     string
	data    *Data
	env     settings.Environment
	logger  *slog.Logger
}

// WithPlugins adds plugins. To answer messages, one of them must bring a text model.
func WithPlugins(plugins ...elizago.Plugin) Option {
	return func(c *config) { c.plugins = append(c.plugins, plugins...) }
}

// WithDataDir sets the folder that the agent has to itself. The default is .elizago.
func WithDataDir(dir string) Option {
	return func(c *config) { c.dir = dir }
}

// WithData keeps the agent in a data folder that it shares with others.
func WithData(data *Data) Option {
	return func(c *config) { c.data = data }
}

// WithEnv replaces the environment of the process as the last source of settings.
func WithEnv(env map[string]string) Option {
	return func(c *config) { c.env = maps.Clone(env) }
}

// WithLogger replaces [slog.Default].
func WithLogger(logger *slog.Logger) Option {
	return func(c *config) { c.logger = logger }
}

// Data is an open data folder. Only one can be open on a folder at a time, across all processes.
type Data struct {
	installation *engine.Installation
}

// OpenData creates or opens a data folder for several agents. See [WithData].
func OpenData(dir string) (*Data, error) {
	return openData(dir, settings.FromProcess())
}

func openData(dir string, env settings.Environment) (*Data, error) {
	installation, err := engine.OpenInstallation(context.Background(), dir, env)
	if err != nil {
		return nil, err
	}
	return &Data{installation}, nil
}

// Close releases the folder. Stop its agents first.
func (d *Data) Close() error { return d.installation.Close() }
