package engine

import (
	"cmp"
	"maps"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
)

// SetCharacter implements [elizago.Runtime].
func (a *Agent) SetCharacter(character elizago.Character) {
	if earlier := a.character.Load(); earlier != nil {
		character.Name, character.Dir = cmp.Or(character.Name, earlier.Name), earlier.Dir
	}
	character.ID, character.Secrets, character.Settings = a.id, nil, a.settings.Plain()
	character.Templates, character.Extra = maps.Clone(character.Templates), jsonx.Clone(character.Extra)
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
