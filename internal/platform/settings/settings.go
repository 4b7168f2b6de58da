// Package settings finds an agent's settings, and knows which of them are secret.
package settings

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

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

// Between reads a whole number within bounds.
func Between(setting elizago.Setting, standard, low, high int) (int, error) {
	n := standard
	if err := setting.Decode(&n); err != nil || n < low || n > high {
		return standard, fmt.Errorf("setting %s must be a whole number from %d to %d", setting.Name, low, high)
	}
	return n, nil
}

// Reader reads limits, and gathers what is wrong with them so that all is reported at once.
type Reader struct {
	Get      func(name string) elizago.Setting
	Problems []error
}

// AtLeast reads a count. It fits an int32, so as milliseconds it cannot overflow a Duration.
func (r *Reader) AtLeast(low int, name string, standard int) int {
	n, err := Between(r.Get(name), standard, low, math.MaxInt32)
	r.Problems = append(r.Problems, err)
	return n
}

// Count reads a positive number.
func (r *Reader) Count(name string, standard int) int { return r.AtLeast(1, name, standard) }

// Millis reads a positive number of milliseconds.
func (r *Reader) Millis(name string, standard time.Duration) time.Duration {
	return time.Duration(r.Count(name, int(standard.Milliseconds()))) * time.Millisecond
}

// Err joins the problems, and any more.
func (r *Reader) Err(more ...error) error { return errors.Join(append(r.Problems, more...)...) }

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

// serverOnly names the variables that no plugin in another process is given.
var serverOnly = []string{"ELIZA_SERVER_AUTH_TOKEN", "AUTH_JWT_SECRET", "SERVER_API_KEY", "SECRET_SALT", "POSTGRES_URL"}

// Export returns the settings for a child process. All leaves out the server's
// own secrets, and the variables that are meant for any of the others. Own is
// the part that was given to this agent in particular.
func (s *Settings) Export(others ...*Settings) (all, own map[string]any) {
	all, own = map[string]any{}, map[string]any{}
	put := func(into map[string]any, name string) {
		if setting := s.Get(name); setting.IsSet() && !slices.Contains(serverOnly, name) {
			all[name], into[name] = setting.Value, setting.Value
		}
	}
	for name := range s.env {
		if short, mine := s.cutPrefix(name); mine {
			put(own, short)
		}
		theirs := func(other *Settings) bool { _, ok := other.cutPrefix(name); return ok }
		if !strings.HasPrefix(name, "CHARACTER.") && !slices.ContainsFunc(others, theirs) {
			put(all, name)
		}
	}
	for name := range s.secrets {
		put(own, name)
	}
	for name := range s.character {
		put(own, name)
	}
	return all, own
}

func (s *Settings) cutPrefix(name string) (string, bool) {
	for _, prefix := range s.prefixes {
		if short, ok := strings.CutPrefix(name, prefix); ok {
			return short, true
		}
	}
	return "", false
}
