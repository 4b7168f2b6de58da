package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/fleet/loader"
	"github.com/elizago/elizago/internal/format/character"
	"github.com/elizago/elizago/internal/format/manifest"
	"github.com/elizago/elizago/internal/platform/disk"
	"github.com/elizago/elizago/internal/tooling/registry"
	"github.com/elizago/elizago/internal/tooling/ui"
)

// Status says whether a plugin can run here.
type Status string

// The statuses. An unmanaged plugin is one that a character finds without the lock, as in node_modules.
const (
	Installed    Status = "installed"
	Linked       Status = "linked"
	Unmanaged    Status = "unmanaged"
	Missing      Status = "missing"
	BuiltIn      Status = "built in"
	NotInstalled Status = "not installed"
)

// Info is what is known of a plugin without running it. Its text is safe to print.
type Info struct {
	registry.Entry
	Status   Status `json:"status"`
	Version  string `json:"version,omitempty"`
	Follows  string `json:"follows,omitempty"`
	Revision string `json:"revision,omitempty"`
	Checksum string `json:"checksum,omitempty"`
	Core     string `json:"core,omitempty"`
	Scripts  bool   `json:"scripts,omitempty"`
	// Asks is what it wants to reach beyond its sandbox, and Allowed what the operator has agreed to.
	Asks       manifest.Paths      `json:"asks,omitzero"`
	Allowed    manifest.Paths      `json:"allowed,omitzero"`
	Parameters []elizago.Parameter `json:"parameters,omitempty"`
	// Characters are the files that list it.
	Characters []string `json:"characters,omitempty"`
}

// List returns the plugins of the lock, of the characters and of the binary.
func (p Project) List() ([]Info, error) {
	locked, err := manifest.ReadLock(p.Dir)
	if err != nil {
		return nil, err
	}
	characters, err := p.load(p.Characters)
	if err != nil {
		return nil, err
	}
	var all []Info
	for _, plugin := range locked.Plugins {
		all = append(all, p.installedInfo(plugin))
	}
	find := func(name string) int {
		return slices.IndexFunc(all, func(info Info) bool { return character.SamePlugin(info.Name, name) })
	}
	for _, plugin := range slices.Concat([]elizago.Plugin{p.Catalog.First}, p.Catalog.All()) {
		if find(plugin.Name) < 0 {
			all = append(all, builtInInfo(plugin))
		}
	}
	for i, c := range characters {
		for _, name := range c.Plugins {
			at := find(name)
			if at < 0 {
				at, all = len(all), append(all, p.listedInfo(name, c))
			}
			all[at].Characters = append(all[at].Characters, p.Characters[i])
		}
	}
	isBuiltIn := func(info Info) bool { return info.Status == BuiltIn }
	own := slices.DeleteFunc(slices.Clone(all), isBuiltIn)
	return append(own, slices.DeleteFunc(all, func(info Info) bool { return !isBuiltIn(info) })...), nil
}

func builtInInfo(plugin elizago.Plugin) Info {
	entry := registry.Entry{Name: plugin.Name, Description: plugin.Description, Compatibility: registry.BuiltIn}
	return Info{Entry: entry, Status: BuiltIn, Parameters: plugin.Parameters}
}

func (p Project) listedInfo(name string, c elizago.Character) Info {
	info := Info{Entry: registry.Entry{Name: ui.Line(name), Compatibility: registry.Unknown}, Status: Unmanaged}
	if p.isBuiltIn(name) {
		return builtInInfo(elizago.Plugin{Name: name})
	} else if loader.Check(name, c) != nil {
		info.Status = Missing
	}
	return info
}

func (p Project) installedInfo(plugin manifest.Pin) Info {
	code, status := plugin.Code(plugin.Home(p.Dir)), Installed
	if plugin.Kind == manifest.Path {
		code, status = plugin.Location(p.Dir), Linked
	}
	if !disk.Exists(plugin.Location(p.Dir)) {
		status = Missing
	}
	a, _ := describe(code) // The lock says enough of one that is missing or broken.
	return newInfo(plugin, a, status)
}

func newInfo(plugin manifest.Pin, a about, status Status) Info {
	info := Info{
		Entry:  registry.Entry{Name: plugin.Name, Compatibility: a.compatibility(), Description: a.manifest.Description, Source: plugin.Source},
		Status: status, Version: cmp.Or(a.manifest.Version, plugin.Version), Follows: plugin.Follows,
		Revision: plugin.Revision, Checksum: plugin.Checksum, Core: plugin.Core, Scripts: plugin.Scripts, Allowed: plugin.Allowed,
	}
	switch {
	case plugin.Kind == manifest.NPM:
		info.Source = "npm:" + plugin.Source
	case plugin.Folder != "" && plugin.Kind == manifest.Git:
		info.Source += "#:" + plugin.Folder
	case plugin.Folder != "":
		info.Source += "/" + plugin.Folder
	}
	for _, text := range []*string{&info.Description, &info.Source, &info.Version, &info.Follows, &info.Revision, &info.Checksum, &info.Core} {
		*text = ui.Line(*text)
	}
	info.Asks = a.manifest.Paths()
	for _, parameter := range a.manifest.Parameters() {
		info.Parameters = append(info.Parameters, printable(parameter))
	}
	return info
}

// Info describes a plugin of the project or of a registry. Any other is fetched, but not run.
func (p Project) Info(ctx context.Context, text string) (Info, error) {
	all, err := p.List()
	locked, lockErr := manifest.ReadLock(p.Dir)
	if err := cmp.Or(err, lockErr); err != nil {
		return Info{}, err
	}
	ref, parseErr := p.parse(text)
	name := text
	if plugin, err := p.findInstalled(locked, text); err == nil && cmp.Or(ref.Follows, plugin.Follows) == plugin.Follows {
		name = plugin.Name
	} else if plugin, ok := p.builtIn(ref); ok {
		name = plugin.Name
	} else if parseErr != nil {
		return Info{}, parseErr
	} else {
		return p.remoteInfo(ctx, ref)
	}
	if at := slices.IndexFunc(all, func(info Info) bool { return character.SamePlugin(info.Name, name) }); at >= 0 {
		return all[at], nil
	}
	return builtInInfo(elizago.Plugin{Name: name}), nil
}

func (p Project) remoteInfo(ctx context.Context, ref reference) (info Info, err error) {
	if ref.bare {
		entry, listed, err := p.lookUp(ctx, ref.Source)
		if err != nil || listed && ref.Follows == "" {
			return Info{Entry: entry, Status: NotInstalled, Version: entry.NPMVersion}, err
		} else if listed {
			ref, err = fromEntry(entry, ref.Follows)
			if err != nil {
				return info, err
			}
		}
	}
	scratch, err := os.MkdirTemp("", "elizago-info-")
	if err != nil {
		return info, err
	}
	defer os.RemoveAll(scratch)
	err = p.Console.Step("Reading "+ref.Source, func() error {
		d, err := p.fetch(ctx, onNPM(ref), scratch)
		if err == nil {
			info = newInfo(d.Pin, d.about, NotInstalled)
		}
		return err
	})
	if errors.Is(err, errNotOnNPM) {
		return info, fmt.Errorf("%s: %w\nelizago plugins search looks in the registries", ref.Source, err)
	}
	return info, err
}

// Search returns the registries' entries that have every word of the query.
func (p Project) Search(ctx context.Context, query string) (registry.Index, error) {
	index, err := p.Registries.Load(ctx)
	found := append(registry.Index{}, index.Search(query)...)
	for i, entry := range found {
		if p.isBuiltIn(entry.Name) {
			found[i].Compatibility = registry.BuiltIn
		}
	}
	return found, err
}
