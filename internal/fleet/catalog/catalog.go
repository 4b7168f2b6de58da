// Package catalog decides which of the linked plugins an agent loads.
package catalog

import (
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/platform/settings"
)

// Catalog is what one binary has linked in.
type Catalog struct {
	// First and Last are loaded by every agent, around the others.
	First, Last elizago.Plugin
	Vendors     []Vendor
	// Linked holds the rest. One with a vendor's name replaces that vendor's plugin.
	Linked []elizago.Plugin
}

// Vendor is a model plugin, and the settings of which any one turns it on.
type Vendor struct {
	Plugin   elizago.Plugin
	Settings []string
	// NeedsNothing says that naming the plugin is enough, as for a local server.
	NeedsNothing bool
}

// Unlinked returns those of the names that the binary does not have.
func (c Catalog) Unlinked(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, linked := find(c.All(), name)
		return linked || engine.BuiltIn(name) || engine.PluginKey(name) == c.Last.Name
	})
}

// Provided names the plugins that will do as a TypeScript plugin's dependency. The
// rest would not: such a plugin calls their services, so it needs the npm package.
func (c Catalog) Provided() []string {
	var names []string
	for _, plugin := range c.All() {
		if !slices.Contains([]string{"knowledge", "mcp", "telegram", "discord"}, plugin.Name) {
			names = append(names, plugin.Name)
		}
	}
	return names
}

// Wishes is what one agent should have.
type Wishes struct {
	Character elizago.Character
	// Also names plugins besides the character's.
	Also []string
	// Children run in other processes. One with the name of a linked plugin replaces it.
	Children []elizago.Plugin
	// ChildHasModel says that one of those brings a text model.
	ChildHasModel bool
}

// Select returns an agent's plugins, with their dependencies. It passes over names that are not linked.
func (c Catalog) Select(wishes Wishes, env settings.Environment) []elizago.Plugin {
	s, available := settings.New(wishes.Character, env), slices.Concat(wishes.Children, c.All())
	var plugins []elizago.Plugin
	var add func(name string)
	add = func(name string) {
		_, loaded := find(plugins, name)
		if plugin, ok := find(available, name); ok && !loaded && !engine.BuiltIn(name) {
			plugins = append(plugins, plugin)
			for _, dependency := range plugin.Dependencies {
				add(dependency) // The engine names the chain of one that is missing.
			}
		}
	}
	for _, name := range slices.Concat(wishes.Character.Plugins, wishes.Also) {
		add(name)
	}
	for _, child := range wishes.Children {
		add(child.Name)
	}
	if len(wishes.Character.Knowledge) > 0 || s.Get("KNOWLEDGE_PATH").IsSet() || s.Get("LOAD_DOCS_ON_STARTUP").Bool() {
		add("knowledge")
	}
	if s.Get("mcp").IsSet() || s.Get("mcpServers").IsSet() {
		add("mcp")
	}

	// Ahead of the others, whose services may want a model, but yielding to one that they add.
	first := []elizago.Plugin{c.First}
	if !wishes.ChildHasModel {
		for _, name := range c.chosenBySettings(plugins, s) {
			vendor, _ := find(available, name)
			vendor.Priority--
			first = append(first, vendor)
		}
	}
	return slices.Concat(first, plugins, []elizago.Plugin{c.Last})
}

// chosenBySettings names the vendors that are set up, unless the agent has a model already.
func (c Catalog) chosenBySettings(plugins []elizago.Plugin, s *settings.Settings) []string {
	for _, plugin := range plugins {
		if slices.ContainsFunc(plugin.Models, func(m elizago.Model) bool { return m.Type == elizago.TextLarge }) {
			return nil
		}
	}
	var chosen []string
	for _, vendor := range c.Vendors {
		_, named := find(plugins, vendor.Plugin.Name)
		isSetUp := slices.ContainsFunc(vendor.Settings, func(name string) bool { return s.Get(name).IsSet() })
		if named && (isSetUp || vendor.NeedsNothing) {
			return nil
		}
		if isSetUp {
			chosen = append(chosen, vendor.Plugin.Name)
		}
	}
	return chosen
}

// All lists the plugins that can be named.
func (c Catalog) All() []elizago.Plugin {
	all := slices.Clone(c.Linked)
	for _, vendor := range c.Vendors {
		all = append(all, vendor.Plugin)
	}
	return all
}

func find(plugins []elizago.Plugin, name string) (elizago.Plugin, bool) {
	for _, plugin := range plugins {
		if engine.PluginKey(plugin.Name) == engine.PluginKey(name) {
			return plugin, true
		}
	}
	return elizago.Plugin{}, false
}
