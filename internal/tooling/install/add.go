package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/fleet/loader"
	"github.com/elizago/elizago/internal/format/character"
	"github.com/elizago/elizago/internal/format/manifest"
	"github.com/elizago/elizago/internal/platform/disk"
	"github.com/elizago/elizago/internal/tooling/registry"
)

// Options say how to install.
type Options struct {
	// Scripts runs the install scripts of a plugin and its dependencies.
	Scripts bool
	// Paths allows what a plugin asks to reach beyond its sandbox.
	Paths bool
	// Core is the version of @elizaos/core. Without it, one is chosen.
	Core string
	// Copy installs a folder as it is now, rather than using it where it lies.
	Copy bool
}

// Add installs plugins, and lists them in the chosen characters: all of them, or none.
func (p Project) Add(ctx context.Context, references []string, options Options) error {
	if !versionRange.MatchString(options.Core) {
		return fmt.Errorf("%.100q is no version of %s", options.Core, corePackage)
	}
	return p.transact(ctx, func(c *change) error {
		for _, text := range references {
			name, err := c.add(ctx, text, options)
			if err != nil {
				return err
			}
			for _, file := range c.Chosen {
				c.edits = append(c.edits, edit{file, name, character.AddPlugin})
				c.pass("%s lists %s", file, name)
			}
			if len(c.Chosen) == 0 {
				c.warn("there is no character here to list it in; try it with elizago chat --plugin %s", name)
			}
		}
		return nil
	})
}

// add returns the name that a character lists the plugin by.
func (c *change) add(ctx context.Context, text string, options Options) (name string, err error) {
	ref, err := c.parse(text)
	if err != nil {
		return "", err
	}
	if plugin, ok := c.builtIn(ref); ok {
		c.pass("%s is built in, so there is nothing to install", ref.Source)
		if strings.HasPrefix(ref.Source, scope) { // ElizaOS can read that too.
			plugin.Name = ref.Source
		}
		return plugin.Name, c.askFor(plugin.Parameters)
	}
	var added manifest.Pin
	if old, ok := c.locked.Find(ref.Source); ok && ref.bare && ref.Follows == "" && options == (Options{}) {
		added, err = old, c.reuse(ctx, old)
	} else {
		added, err = c.addAnew(ctx, ref, options)
	}
	if c.isBuiltIn(added.Name) {
		return "npm:" + added.Name, err
	}
	return added.Name, err
}

// reuse leaves the pins of a plugin alone, when it is added to a second character.
func (c *change) reuse(ctx context.Context, pinned manifest.Pin) error {
	if err := c.restore(ctx, pinned); err != nil {
		return err
	}
	d := c.drafted(pinned)
	plugins, err := c.probe(ctx, d)
	if err != nil {
		return fmt.Errorf("%s: %w", label(pinned), err)
	}
	c.pass("%s is installed already", label(pinned))
	return c.meetNeeds(d, plugins)
}

func (c *change) addAnew(ctx context.Context, ref reference, options Options) (none manifest.Pin, err error) {
	ref, err = c.resolve(ctx, ref)
	if err != nil {
		return none, err
	}
	if ref.Kind == manifest.Path && options != (Options{Paths: options.Paths}) && disk.IsFolder(c.path(ref.Source)) {
		ref.Kind = manifest.Copy
	}
	d, err := c.obtain(ctx, ref)
	if err != nil {
		return none, err
	}
	if old, ok := c.locked.Find(d.Name); ok && !c.sameSource(old.Origin, d.Origin) {
		return none, fmt.Errorf("%s is installed already, from %s; to replace it, run elizago plugins remove %[1]s", old.Name, old.Source)
	}
	if ref.bare && d.Kind == manifest.NPM && ref.name == "" && !d.looksLikePlugin() {
		return none, fmt.Errorf("the npm package %s shows no sign of being a plugin; ElizaOS's are named like @elizaos/plugin-NAME, and npm:%[1]s installs this one anyway", d.Name)
	}
	d, err = c.install(ctx, d, options)
	if err != nil {
		return none, err
	}
	switch d.Kind {
	case manifest.Path:
		c.pass("Added %s, which runs from %s", label(d.Pin), d.Source)
	case manifest.Copy:
		c.pass("Added a copy of %s; elizago plugins update copies it again", label(d.Pin))
	default:
		c.pass("Added %s, pinned in %s", label(d.Pin), manifest.LockName)
	}
	return d.Pin, nil
}

// builtIn finds the linked plugin that a name stands for: openai is also plugin-openai, in either scope.
func (p Project) builtIn(ref reference) (elizago.Plugin, bool) {
	name := strings.TrimPrefix(ref.Source, "plugin-")
	if !ref.bare || ref.Follows != "" {
		return elizago.Plugin{}, false
	}
	for _, plugin := range p.Catalog.All() {
		if character.SamePlugin(plugin.Name, name) || plugin.Name == ref.Source {
			return plugin, true
		}
	}
	return elizago.Plugin{Name: engine.PluginKey(name)}, p.isBuiltIn(name)
}

// resolve decides what a bare name stands for: what it does in the lock, in a registry, or on npm.
func (c *change) resolve(ctx context.Context, ref reference) (reference, error) {
	if !ref.bare {
		return onNPM(ref), nil
	}
	if old, ok := c.locked.Find(ref.Source); ok && ref.Follows == "" {
		return reference{Origin: old.Origin, name: old.Name, revision: old.Revision}, nil
	}
	entry, listed, err := c.lookUp(ctx, ref.Source)
	if !listed {
		return onNPM(ref), err
	}
	return fromEntry(entry, ref.Follows)
}

// obtain fetches a plugin, and refuses one whose files alone show that it must not run.
func (c *change) obtain(ctx context.Context, ref reference) (d *draft, err error) {
	shown := cmp.Or(ref.name, ref.Source)
	get := func() error {
		d, err = c.fetch(ctx, ref, c.scratch)
		return err
	}
	if ref.Kind == manifest.Path || ref.Kind == manifest.Copy {
		err = get()
	} else {
		err = c.Console.Step("Fetching "+shown, get)
	}
	switch {
	case errors.Is(err, errNotOnNPM) && ref.bare && len(c.Registries.Places) == 0:
		return nil, fmt.Errorf("%s: %w\nCheck the spelling. A short name needs a registry, which --registry or %s names", shown, err, registry.Setting)
	case err != nil:
		return nil, fmt.Errorf("%s: %w", shown, err)
	case d.legacy() != "":
		return nil, legacyError(d.Name, d.legacy())
	case engine.BuiltIn(d.Name):
		return nil, fmt.Errorf("%s cannot be installed, as Elizago's own always runs in its place", d.Name)
	}
	if old, ok := c.locked.Find(d.Name); ok && old.Source == d.Source && old.Revision != "" && old.Revision == d.Revision && old.Checksum != d.Checksum {
		return nil, mismatch(old, d)
	}
	return d, nil
}

func mismatch(pinned manifest.Pin, got *draft) error {
	return fmt.Errorf("%s is not what %s pins: its checksum is %s, not %s. If you trust the new files, remove the plugin and add it again",
		label(pinned), manifest.LockName, got.Checksum, pinned.Checksum)
}

// install takes a fetched plugin into the change. It returns the draft that it ended up with.
func (c *change) install(ctx context.Context, d *draft, options Options) (*draft, error) {
	// Some plugins read their settings while they are imported.
	if err := c.askFor(d.manifest.Parameters()); err != nil {
		return nil, err
	}
	cores := d.cores()
	if options.Core != "" {
		cores = []string{options.Core}
	}
	d.Scripts = options.Scripts && d.Language == manifest.TypeScript && inStore(d)
	plugins, err := c.prepare(ctx, d, cores)
	if err != nil && d.Kind == manifest.Path && lacksPackage.MatchString(err.Error()) && disk.Exists(c.path(d.Source), "package.json") {
		c.Console.Warn("%s lacks packages that it imports, so a copy of it gets them", d.Source)
		d, err = c.obtain(ctx, reference{Origin: manifest.Origin{Kind: manifest.Copy, Source: d.Source}, name: d.Name})
		if err != nil {
			return nil, err
		}
		plugins, err = c.prepare(ctx, d, cores)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", label(d.Pin), err)
	}
	if err := c.allowPaths(d, options.Paths); err != nil {
		return nil, err
	}
	c.drafts, c.relock = append(slices.DeleteFunc(c.drafts, func(earlier *draft) bool { return earlier.Name == d.Name }), d), true
	c.locked.Set(d.Pin)
	return d, c.meetNeeds(d, plugins)
}

// meetNeeds sees to the parameters and the dependencies that loading a draft has shown.
func (c *change) meetNeeds(d *draft, plugins []elizago.Plugin) error {
	for _, plugin := range plugins {
		if err := c.askFor(plugin.Parameters); err != nil {
			return err
		}
		// The host has seen to those of a TypeScript plugin.
		for _, name := range c.Catalog.Unlinked(plugin.Dependencies) {
			if _, err := c.findInstalled(c.locked, name); err != nil && d.Language == manifest.Go && loader.Check(name, c.agents[0]) != nil {
				c.warn("%s depends on the plugin %q; add that too", d.Name, name)
			}
		}
	}
	return nil
}

func label(p manifest.Pin) string { return strings.TrimSpace(p.Name + " " + p.Version) }
