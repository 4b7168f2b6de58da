package agent

import (
	"context"
	"log/slog"
	"maps"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/platform/settings"
)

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
