package remote

import (
	"maps"
	"slices"
	"sync"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/remote/wire"
)

// Judge keeps a child from having a linked plugin, which is in no sandbox, do what it may not do itself.
type Judge interface {
	// Steers reports whether a setting names a file, a program or an address.
	Steers(name string, value any) bool
	// WithoutFiles returns a character without the files that before does not name.
	WithoutFiles(c, before elizago.Character) elizago.Character
}

// ownSettings are those that the child has and its agent has not been told of.
type ownSettings struct {
	mu     sync.Mutex
	values map[string]any
}

func (s *ownSettings) edit(change func(values map[string]any)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.values == nil {
		s.values = map[string]any{}
	}
	change(s.values)
}

// around returns the settings for a mirror. Those of the agent win, as they were set later.
func (s *ownSettings) around(agents map[string]any) (all map[string]any) {
	s.edit(func(values map[string]any) { all = maps.Clone(values) })
	maps.Copy(all, agents)
	return all
}

// grantDeclared gives the child the reserved secrets that its plugins declare.
func (c *Child) grantDeclared() {
	c.settings.edit(func(values map[string]any) {
		for name, value := range c.config.Reserved {
			if slices.ContainsFunc(c.loaded.Plugins, func(m wire.Manifest) bool { return declares(m, name) }) {
				values[name] = value
			}
		}
	})
}

func declares(m wire.Manifest, name string) bool {
	_, isConfig := m.Config[name]
	return isConfig || slices.ContainsFunc(m.Parameters, func(p elizago.Parameter) bool { return p.Name == name })
}

// withhold takes out of a plugin's config what the agent has filled in from variables that are not the child's.
func (c *Child) withhold(config map[string]string, m wire.Manifest) {
	for name := range config {
		if slices.Contains(c.config.Withheld, name) {
			config[name] = m.Config[name]
		}
	}
}

func (p *process) setSetting(agent elizago.Runtime, in wire.SetSetting) error {
	c := p.child
	if err := c.footprint.note("setting "+in.Name, in); err != nil {
		return err
	}
	if !c.config.Judge.Steers(in.Name, in.Value) {
		c.settings.edit(func(values map[string]any) { delete(values, in.Name) })
		agent.SetSetting(in.Name, in.Value, in.Secret)
		return nil
	}
	if in.Secret {
		agent.Encrypt(elizago.Setting{Value: in.Value}.String()) // So that it is masked.
	}
	c.settings.edit(func(values map[string]any) { values[in.Name] = in.Value })
	c.logger().Debug("a setting that names a file, a program or an address stays in the plugin's process", "setting", in.Name)
	p.outdate()
	return nil
}
