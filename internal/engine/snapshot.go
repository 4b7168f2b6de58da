package engine

import (
	"cmp"

	"github.com/elizago/elizago"
)

// Snapshot implements [elizago.Runtime].
func (a *Agent) Snapshot() elizago.Snapshot {
	c := a.registry.snapshot()
	all := make([]elizago.Registration, len(c.entries))
	for i, e := range c.entries {
		all[i] = elizago.Registration{Component: e.component, Plugin: e.plugin.Name}
	}
	return elizago.Snapshot{Components: all, Settings: a.settings.Overrides(), Outdated: c.replaced}
}

// SetCharacter implements [elizago.Runtime].
func (a *Agent) SetCharacter(character elizago.Character) {
	if earlier := a.character.Load(); earlier != nil {
		character.Name, character.Dir = cmp.Or(character.Name, earlier.Name), earlier.Dir
	}
	character.ID, character.Secrets, character.Settings = a.id, nil, a.settings.Plain()
	a.character.Store(&character)
	a.registry.outdate()
}

// SetSetting implements [elizago.Runtime].
func (a *Agent) SetSetting(name string, value any, secret bool) {
	if secret {
		a.redactor.Add(elizago.Setting{Value: value}.String())
	}
	if changed := a.settings.Set(name, value); changed {
		a.registry.outdate()
	}
}
