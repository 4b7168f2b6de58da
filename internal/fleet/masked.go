package fleet

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/fleet/catalog"
	"github.com/elizago/elizago/internal/fleet/loader"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/platform/settings"
)

// declaredKey is where the common cache has the [declared].
const declaredKey = "fleet/declared"

// declared is what the children of an installation have said of their parameters. It
// outlasts them, as a secret stays one when its agent is stopped, or its plugin removed.
type declared struct {
	Sensitive []string `json:"sensitive"`
	// Programs are the Go plugins that have been heard, by their paths.
	Programs []string `json:"programs"`
}

func (d declared) with(more declared) declared {
	union := func(a, b []string) []string { return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b)))) }
	return declared{union(d.Sensitive, more.Sensitive), union(d.Programs, more.Programs)}
}

// noteDeclared follows the loading of a request's plugins.
func noteDeclared(ctx context.Context, common elizago.Store, request loader.Request, loaded []elizago.Plugin) error {
	if len(loaded) == 0 {
		return nil
	}
	var heard declared
	_, heard.Programs = request.Declared()
	for _, plugin := range loaded {
		for _, parameter := range plugin.Parameters {
			if parameter.Sensitive {
				heard.Sensitive = append(heard.Sensitive, parameter.Name)
			}
		}
	}
	if known, _, err := cached[declared](ctx, common, declaredKey); err != nil || jsonx.Same(known, known.with(heard)) {
		return err
	}
	return common.(elizago.AtomicStore).UpdateCache(ctx, declaredKey, func(doc *json.RawMessage, found bool) (err error) {
		var known declared
		if found {
			err = json.Unmarshal(*doc, &known)
		}
		if err == nil {
			*doc, err = jsonx.Marshal(known.with(heard))
		}
		return err
	})
}

// Masked returns an agent's character without the values of its secrets, whether or not it runs.
func (f *Fleet) Masked(ctx context.Context, r Record) elizago.Character {
	known, _, _ := cached[declared](ctx, f.installation.Common(), declaredKey) // Without it, more is masked.
	plugins := f.config.Catalog.All()
	if agent, ok := f.Agent(r.Character.AgentID()); ok {
		plugins = append(plugins, agent.Plugins()...)
	}
	return known.mask(f.starter.setup.Load().request(r.Character, r.project()), plugins)
}

// MaskedFile is [Fleet.Masked] for a character that is in no installation.
func MaskedFile(c elizago.Character, linked catalog.Catalog) elizago.Character {
	return declared{}.mask(setup{catalog: linked}.request(c, nil), linked.All())
}

func (d declared) mask(request loader.Request, plugins []elizago.Plugin) elizago.Character {
	parameters, programs := request.Declared()
	for _, plugin := range plugins {
		parameters = append(parameters, plugin.Parameters...)
	}
	sensitive := slices.Clone(d.Sensitive)
	// Until a program has been heard, any setting that nobody else declares may be its secret.
	if slices.ContainsFunc(programs, func(path string) bool { return !slices.Contains(d.Programs, path) }) {
		for name := range request.Character.Settings {
			if !slices.ContainsFunc(parameters, func(p elizago.Parameter) bool { return p.Name == name }) {
				sensitive = append(sensitive, name)
			}
		}
	}
	for _, name := range sensitive {
		parameters = append(parameters, elizago.Parameter{Name: name, Sensitive: true})
	}
	return settings.Masked(request.Character, elizago.Plugin{Parameters: parameters})
}
