package settings

import (
	"slices"
	"strings"
)

// serverOnly names the variables that no plugin in another process is given.
var serverOnly = []string{"ELIZA_SERVER_AUTH_TOKEN", "SERVER_API_KEY", "SECRET_SALT", "POSTGRES_URL"}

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
