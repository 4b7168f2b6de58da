// Package install adds plugins to a project, and removes and updates them. Each has a
// folder of its own in the store, so no two have to agree on a dependency.
package install

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/fleet/catalog"
	"github.com/elizago/elizago/internal/format/character"
	"github.com/elizago/elizago/internal/format/manifest"
	"github.com/elizago/elizago/internal/platform/disk"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/tooling/registry"
	"github.com/elizago/elizago/internal/tooling/ui"
)

// Project is a folder that plugins are installed in.
type Project struct {
	// Dir is an absolute path.
	Dir string
	// Characters are the files of all its agents, and Chosen those that a change is for.
	Characters, Chosen []string

	Catalog    catalog.Catalog
	Registries registry.Sources
	Env        settings.Environment
	Console    *ui.UI
	// Ask gets a parameter's value, or "". It is nil when nobody is there.
	Ask func(elizago.Parameter) (string, error)
	// Confirm gets a yes or a no, and is nil likewise.
	Confirm func(question string) (bool, error)
}

func (p Project) path(name string) string { return disk.From(p.Dir, name) }

func (p Project) isBuiltIn(name string) bool { return len(p.Catalog.Unlinked([]string{name})) == 0 }

func (p Project) load(files []string) (characters []elizago.Character, _ error) {
	for _, file := range files {
		c, _, err := character.Load(p.path(file))
		if err != nil {
			return nil, err
		}
		characters = append(characters, c)
	}
	return characters, nil
}

func lists(c elizago.Character, name string) bool {
	return slices.ContainsFunc(c.Plugins, func(listed string) bool { return character.SamePlugin(listed, name) })
}

// findInstalled takes a plugin's name, a short form of it, or the reference that it was added by.
func (p Project) findInstalled(locked manifest.Lock, text string) (manifest.Pin, error) {
	if plugin, ok := locked.Find(text); ok {
		return plugin, nil
	}
	if ref, err := p.parse(text); err == nil {
		for _, plugin := range locked.Plugins {
			if p.sameSource(plugin.Origin, ref.Origin) {
				return plugin, nil
			}
		}
	}
	plugin, err := registry.Match(locked.Plugins, func(plugin manifest.Pin) string { return plugin.Name }, text)
	if err != nil {
		return plugin, fmt.Errorf("%w; elizago plugins list shows what is installed", err)
	}
	return plugin, nil
}

func (p Project) sameSource(a, b manifest.Origin) bool {
	return p.path(filepath.Join(a.Source, a.Folder)) == p.path(filepath.Join(b.Source, b.Folder))
}
