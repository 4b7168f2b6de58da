package settings

import (
	"maps"

	"github.com/elizago/elizago"
)

// Overrule returns copies of env and character in which values win over every other source.
// They are not made secrets, which would win too, but be masked wherever they show.
func Overrule(env Environment, character elizago.Character, values map[string]string) (Environment, elizago.Character) {
	s, overruled := New(character, nil), Environment{}
	maps.Copy(overruled, env)
	character.Secrets, character.Settings = s.secrets, map[string]any{}
	maps.Copy(character.Settings, s.character)
	for name, value := range values {
		delete(character.Secrets, name)
		for _, prefix := range s.prefixes {
			delete(overruled, prefix+name)
		}
		character.Settings[name], overruled[name] = value, value
	}
	return overruled, character
}
