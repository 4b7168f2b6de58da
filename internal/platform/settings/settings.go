// Package settings finds an agent's settings, and knows which of them are secret.
package settings

import (
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/jsonx"
)

// Environment holds the variables of the process, or a stand-in for them.
type Environment map[string]string

// FromProcess returns the variables of this process.
func FromProcess() Environment {
	env := Environment{}
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		env[name] = value
	}
	return env
}

// Get returns one variable as a setting.
func (e Environment) Get(name string) elizago.Setting {
	return elizago.Setting{Name: name, Value: normalise(e[name])}
}

// Settings answers for one agent.
type Settings struct {
	// overrides holds what plugins have set while running. Nothing else changes.
	overrides sync.Map
	secrets   map[string]string
	character map[string]any
	env       Environment
	// prefixes mark the variables that are meant for this agent alone.
	prefixes   []string
	parameters map[string]elizago.Parameter
}

// New gathers the sources of an agent's settings.
func New(character elizago.Character, env Environment, plugins ...elizago.Plugin) *Settings {
	name := strings.ToUpper(strings.Join(strings.Fields(character.Name), "_"))
	s := &Settings{
		secrets:    map[string]string{},
		character:  jsonx.Clone(character.Settings),
		env:        env,
		prefixes:   []string{"CHARACTER." + name + ".", "CHARACTER." + strings.ToUpper(string(character.AgentID())) + ".", name + "_"},
		parameters: map[string]elizago.Parameter{},
	}
	// A character that was built in Go may still have its secrets among the settings.
	if nested, ok := s.character["secrets"].(map[string]any); ok {
		for name, value := range nested {
			s.secrets[name] = elizago.Setting{Value: value}.String()
		}
		delete(s.character, "secrets")
	}
	maps.Copy(s.secrets, character.Secrets)
	for _, plugin := range plugins {
		for _, parameter := range plugin.Parameters {
			parameter.Sensitive = parameter.Sensitive || s.parameters[parameter.Name].Sensitive
			if earlier := s.parameters[parameter.Name].Default; earlier != "" {
				parameter.Default = earlier
			}
			s.parameters[parameter.Name] = parameter
		}
	}
	return s
}

// Get implements [elizago.Runtime.Setting].
func (s *Settings) Get(name string) elizago.Setting {
	if value, ok := s.overrides.Load(name); ok {
		return elizago.Setting{Name: name, Value: normalise(ownCopy(value))}
	}
	value := normalise(s.secrets[name])
	for _, prefix := range s.prefixes {
		// ELIZA_SERVER_AUTH_TOKEN is not meant for an agent named Eliza.
		if value == nil && !slices.Contains(serverOnly, prefix+name) {
			value = normalise(s.env[prefix+name])
		}
	}
	if value == nil {
		value = normalise(lookup(s.character, name))
	}
	if value == nil {
		value = normalise(s.env[name])
	}
	if value == nil {
		value = normalise(s.parameters[name].Default)
	}
	return elizago.Setting{Name: name, Value: value}
}

// Set overrides every other source of a setting, and reports whether that is a change.
func (s *Settings) Set(name string, value any) bool {
	earlier, had := s.overrides.Swap(name, ownCopy(value))
	return !had || !reflect.DeepEqual(earlier, value)
}

// Overrides returns the values that were given to Set.
func (s *Settings) Overrides() map[string]any {
	all := map[string]any{}
	for name, value := range s.overrides.Range {
		all[name.(string)] = value
	}
	return all
}

func ownCopy(value any) any {
	if object, ok := value.(map[string]any); ok {
		return jsonx.Clone(object)
	}
	return value
}

func lookup(object map[string]any, path string) any {
	if value := object[path]; value != nil {
		return ownCopy(value)
	}
	if name, rest, dotted := strings.Cut(path, "."); dotted {
		inner, _ := object[name].(map[string]any)
		return lookup(inner, rest)
	}
	return nil
}

func normalise(value any) any {
	switch value {
	case "":
		return nil
	case "true":
		return true
	case "false":
		return false
	}
	return value
}

// Plain returns the character's settings without its secrets.
func (s *Settings) Plain() map[string]any { return s.character }

// Positive reads a count or a number of milliseconds.
func Positive(setting elizago.Setting, standard int) (int, error) {
	// An int32 of milliseconds cannot overflow a Duration.
	n := int32(standard)
	if err := setting.Decode(&n); err != nil || n <= 0 {
		return standard, fmt.Errorf("setting %s must be a whole number from 1 to 2147483647", setting.Name)
	}
	return int(n), nil
}
