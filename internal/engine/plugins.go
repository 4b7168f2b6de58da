package engine

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/platform/settings"
)

// PluginKey is the form in which plugin names are compared, so that an ElizaOS
// package name stands for the plugin of the same short name.
func PluginKey(name string) string {
	for _, scope := range []string{"@elizaos/", "@elizaos-plugins/"} {
		if short, ok := strings.CutPrefix(name, scope); ok {
			return strings.TrimPrefix(strings.TrimPrefix(short, "plugin-"), "client-")
		}
	}
	return name
}

// BuiltIn reports whether every agent has the named plugin's job done already.
func BuiltIn(name string) bool {
	key := PluginKey(name)
	return key == "sql" || key == "bootstrap"
}

// inLoadOrder keeps the given order, except that dependencies move ahead of
// those who need them. Of two plugins with one name the first stays.
func inLoadOrder(plugins []elizago.Plugin) ([]elizago.Plugin, error) {
	var ordered []elizago.Plugin
	find := func(among []elizago.Plugin, name string) int {
		return slices.IndexFunc(among, func(p elizago.Plugin) bool { return PluginKey(p.Name) == PluginKey(name) })
	}
	var visit func(name string, path []string) error
	visit = func(name string, path []string) error {
		at, chain := find(plugins, name), strings.Join(append(slices.Clip(path), name), " -> ")
		switch {
		case find(ordered, name) >= 0, at < 0 && BuiltIn(name):
			return nil
		case at < 0:
			return fmt.Errorf("plugin %s is missing (%s); add it to the agent", name, chain)
		case slices.Contains(path, plugins[at].Name):
			return fmt.Errorf("plugins depend on each other in a circle (%s); remove one of the dependencies", chain)
		}
		for _, dependency := range plugins[at].Dependencies {
			if err := visit(dependency, append(slices.Clip(path), plugins[at].Name)); err != nil {
				return err
			}
		}
		ordered = append(ordered, plugins[at])
		return nil
	}
	for _, plugin := range plugins {
		if plugin.Name == "" {
			return nil, errors.New("a plugin has no Name")
		}
		if err := visit(plugin.Name, nil); err != nil {
			return nil, err
		}
	}
	return ordered, nil
}

// MissingParameters is the error for required settings that have no value.
type MissingParameters []MissingParameter

// MissingParameter is one such setting, and the plugin that needs it.
type MissingParameter struct {
	elizago.Parameter
	Plugin string
}

func (m MissingParameters) Error() string {
	var text strings.Builder
	text.WriteString("required settings are missing; put them in the character's secrets, the environment or .env:")
	for _, missing := range m {
		fmt.Fprintf(&text, "\n  %s (plugin %s) %s", missing.Name, missing.Plugin, missing.Description)
	}
	return text.String()
}

// Missing lists the required parameters that have no value.
func Missing(plugins []elizago.Plugin, known *settings.Settings) (missing MissingParameters) {
	for _, plugin := range plugins {
		for _, parameter := range plugin.Parameters {
			if parameter.Required && !known.Get(parameter.Name).IsSet() {
				missing = append(missing, MissingParameter{parameter, plugin.Name})
			}
		}
	}
	return missing
}
