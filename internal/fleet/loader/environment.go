package loader

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/platform/fetch"
	"github.com/elizago/elizago/internal/platform/secret"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/remote"
	"github.com/elizago/elizago/internal/remote/sandbox"
)

// systemVariables are what any program needs to find its way on the machine.
var systemVariables = []string{
	"PATH", "USER", "SHELL", "TZ", "LANG", "LC_ALL", "NODE_ENV", "NODE_OPTIONS", "LOG_LEVEL",
	"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "NODE_USE_ENV_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS",
	"SYSTEMROOT", "COMSPEC", "PATHEXT", "APPDATA", "LOCALAPPDATA",
}

// pluginDatabase is a secret that the TypeScript host reads for its plugins.
const pluginDatabase = "PLUGIN_POSTGRES_URL"

// environment decides which of an agent's settings, and of the server's variables, its children get.
type environment struct {
	server settings.Environment
	// all has what a child may get, and own the part that is the agent's alone.
	all, own map[string]any
	// granted is all without what came over the API.
	granted map[string]any
	// secrets are those of all that come from the server's variables.
	secrets map[string]any
}

func (r Request) environment(known *secret.Redactor) environment {
	var others []*settings.Settings
	for _, other := range r.Everyone {
		if other.AgentID() != r.Character.AgentID() {
			others = append(others, settings.New(other, nil))
		}
	}
	e, current := environment{server: r.Env, secrets: map[string]any{}}, settings.New(r.Character, r.Env)
	e.all, e.own = current.Export(others...)
	e.granted, _ = settings.New(r.granted(), r.Env).Export(others...)
	for name, value := range e.all {
		text := elizago.Setting{Value: value}.String()
		switch _, isOwn := e.own[name]; {
		case slices.Contains(sandbox.Variables, name) || !isOwn && (strings.HasPrefix(name, "XDG_") || isServers(name, text, r.Env)):
			delete(e.all, name)
			delete(e.granted, name)
		case !isOwn && name != pluginDatabase && (current.IsSecret(name) || known.Text(text) != text):
			e.secrets[name] = value
		}
	}
	_, now := settings.New(r.Character, nil).Export()
	_, given := settings.New(r.granted(), nil).Export()
	maps.DeleteFunc(e.own, func(name string, _ any) bool { return now[name] != nil && !reflect.DeepEqual(now[name], given[name]) })
	return e
}

// isServers finds the server's own credentials under other names.
func isServers(name, value string, env settings.Environment) bool {
	return name == "PGPASSWORD" || name == "PGSSLPASSWORD" ||
		name != pluginDatabase && slices.Contains([]string{env["ELIZA_SERVER_AUTH_TOKEN"], env["AUTH_JWT_SECRET"], env["SECRET_SALT"], env["POSTGRES_URL"]}, value)
}

// give fills in the settings of a child whose code has these names. It gets no other secret of the server's.
func (e environment) give(config *remote.Config, named map[string]bool) {
	config.Reserved = maps.Clone(e.secrets)
	maps.DeleteFunc(config.Reserved, func(name string, _ any) bool { return named[name] })
	without := func(values map[string]any) map[string]any {
		values = maps.Clone(values)
		maps.DeleteFunc(values, func(name string, _ any) bool { return config.Reserved[name] != nil })
		return values
	}
	config.Load.Settings = without(e.all)
	if config.Origin != "" {
		config.Load.OperatorSettings = without(e.granted)
	}
	for name := range e.server {
		if e.all[name] == nil {
			config.Withheld = append(config.Withheld, name)
		}
	}
}

// variables has the agent's own settings and, of the server's variables, only the system's and those that are named.
func (e environment) variables(named map[string]bool) []string {
	variables := []string{"NO_COLOR=1"}
	for name, value := range e.server {
		if _, replaced := e.own[name]; !replaced && slices.Contains(systemVariables, strings.ToUpper(name)) {
			variables = append(variables, name+"="+value)
		}
	}
	for name, value := range e.all {
		_, isOwn := e.own[name]
		text := elizago.Setting{Value: value}.String()
		// The system refuses to start a program with a variable such as these. Setting still has them.
		fits := len(text) < 30_000 && !strings.ContainsAny(name, "=\x00") && !strings.Contains(text, "\x00")
		if fits && (isOwn || named[name]) {
			variables = append(variables, name+"="+text)
		}
	}
	// Of two with one name the last counts, so that no character widens what DialPublic may reach.
	return append(variables, fetch.Setting+"="+e.server[fetch.Setting])
}
