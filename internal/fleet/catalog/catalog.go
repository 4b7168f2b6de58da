// Package catalog decides which of the linked plugins an agent loads. It goes by
// what each declares in [elizago.Loading], and knows none of them by name.
package catalog

import (
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/platform/settings"
)

// Catalog is what one binary has linked in.
type Catalog struct {
	// First is loaded by every agent, ahead of the others.
	First elizago.Plugin
	// Linked holds the rest. Of two with one name, the first is the one that loads.
	Linked []elizago.Plugin
}

// OfKind lists the linked plugins of one kind, in order.
func (c Catalog) OfKind(kind elizago.PluginKind) []elizago.Plugin {
	return slices.DeleteFunc(slices.Clone(c.Linked), func(p elizago.Plugin) bool { return p.Loading.Kind != kind })
}

// All lists the plugins that a character can choose among.
func (c Catalog) All() []elizago.Plugin {
	return slices.DeleteFunc(slices.Clone(c.Linked), func(p elizago.Plugin) bool { return p.Loading.Kind == elizago.PluginFallback })
}

// AlwaysLoads reports whether every agent has the named plugin.
func (c Catalog) AlwaysLoads(name string) bool {
	_, isFallback := find(c.OfKind(elizago.PluginFallback), name)
	return isFallback || engine.BuiltIn(name)
}

// Unlinked returns those of the names that the binary does not have.
func (c Catalog) Unlinked(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, linked := find(c.Linked, name)
		return linked || engine.BuiltIn(name)
	})
}

// Provided names the plugins that will do as a TypeScript plugin's dependency.
func (c Catalog) Provided() []string {
	var names []string
	for _, plugin := range c.All() {
		if !plugin.Loading.LacksNPMServices {
			names = append(names, plugin.Name)
		}
	}
	return names
}

// VendorSettings lists, for a message, the chief setting of each vendor.
func (c Catalog) VendorSettings() string {
	var names []string
	for _, vendor := range c.OfKind(elizago.PluginVendor) {
		if len(vendor.Loading.Settings) > 0 {
			names = append(names, vendor.Loading.Settings[0])
		}
	}
	return strings.Join(names, ", ")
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
	isSetUp := func(p elizago.Plugin) bool {
		return slices.ContainsFunc(p.Loading.Settings, func(name string) bool { return s.Get(name).IsSet() }) ||
			p.Loading.When != nil && p.Loading.When(wishes.Character, s.Get)
	}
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
	for _, plugin := range c.All() {
		if plugin.Loading.Kind != elizago.PluginVendor && isSetUp(plugin) {
			add(plugin.Name)
		}
	}

	// Ahead of the others, whose services may want a model, but yielding to one that they add.
	first := []elizago.Plugin{c.First}
	if !wishes.ChildHasModel {
		for _, name := range c.chosenBySettings(plugins, isSetUp) {
			vendor, _ := find(available, name)
			vendor.Priority--
			first = append(first, vendor)
		}
	}
	return slices.Concat(first, plugins, c.OfKind(elizago.PluginFallback))
}

// chosenBySettings names the vendors that are set up, unless the agent has a model already.
func (c Catalog) chosenBySettings(plugins []elizago.Plugin, isSetUp func(elizago.Plugin) bool) []string {
	for _, plugin := range plugins {
		if slices.ContainsFunc(plugin.Models, func(m elizago.Model) bool { return m.Type == elizago.TextLarge }) {
			return nil
		}
	}
	var chosen []string
	for _, vendor := range c.OfKind(elizago.PluginVendor) {
		if _, named := find(plugins, vendor.Name); named && (isSetUp(vendor) || vendor.Loading.NeedsNoSetting) {
			return nil
		}
		if isSetUp(vendor) && !slices.Contains(chosen, vendor.Name) {
			chosen = append(chosen, vendor.Name)
		}
	}
	return chosen
}

func find(plugins []elizago.Plugin, name string) (elizago.Plugin, bool) {
	for _, plugin := range plugins {
		if engine.PluginKey(plugin.Name) == engine.PluginKey(name) {
			return plugin, true
		}
	}
	return elizago.Plugin{}, false
}
