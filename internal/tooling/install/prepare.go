package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/fleet/loader"
	"github.com/elizago/elizago/internal/format/manifest"
	"github.com/elizago/elizago/internal/platform/disk"
	"github.com/elizago/elizago/internal/platform/gotool"
	"github.com/elizago/elizago/internal/remote/sandbox"
	"github.com/elizago/elizago/internal/tooling/registry"
	"github.com/elizago/elizago/internal/tooling/ui"
)

const (
	stableCore = "1.7.2"
	sqlPackage = "@elizaos/plugin-sql"
)

// What the TypeScript host says of a plugin that does not load.
var (
	wrongCore     = regexp.MustCompile(`installed version of @elizaos/core lacks|@elizaos/core, which is not installed|node_modules/@elizaos/core/`)
	lacksPackage  = regexp.MustCompile(`imports .*, which is not installed|cannot find \S+; run npm install`)
	lacksPlugin   = regexp.MustCompile(`depends on (\S+), which is not installed`)
	writtenForOld = regexp.MustCompile(`is written for ElizaOS 0\.x \((.*?)\)`)
)

// cores lists the versions of @elizaos/core to try. Those that the host is tested with come
// before the plugin's own choice, which often lacks what it imports. "" stands for none.
func (d *draft) cores() []string {
	declared := d.wants(corePackage)
	cores := []string{stableCore, declared, "1.7.3-alpha.4"}
	if d.compatibility() == registry.Alpha {
		cores = []string{"2.0.0-alpha.114", declared, "2.0.0-alpha.537", stableCore}
	}
	if majorOf(declared) == "" || !versionRange.MatchString(declared) {
		cores = slices.Delete(cores, 1, 2)
	}
	if known := loader.Pins(d.Name, d.Version)[corePackage]; known != "" {
		cores = slices.Insert(cores, 0, known)
	} else if declared == "" || slices.Contains(cores[2:], declared) {
		cores = slices.Insert(cores, 0, declared)
	}
	var distinct []string
	for _, core := range cores {
		if !slices.Contains(distinct, core) {
			distinct = append(distinct, core)
		}
	}
	return distinct
}

// prepare makes a draft runnable, and returns the plugins that loading it gave.
func (c *change) prepare(ctx context.Context, d *draft, cores []string) ([]elizago.Plugin, error) {
	if d.Kind == manifest.Path || d.Language == manifest.Go {
		if err := c.build(ctx, d); err != nil {
			return nil, err
		}
		return c.probe(ctx, d)
	}
	var first error
	for _, core := range cores {
		d.Overrides, d.Packages = loader.Pins(d.Name, d.Version), nil
		if core != "" {
			d.Overrides[corePackage] = core
		}
		var plugins []elizago.Plugin
		err := c.build(ctx, d)
		if err == nil {
			plugins, err = c.probe(ctx, d)
		}
		unpublished := errors.Is(err, errNotOnNPM) && strings.Contains(err.Error(), corePackage+"@")
		if err == nil || !unpublished && !wrongCore.MatchString(filepath.ToSlash(err.Error())) {
			return plugins, err
		}
		if core != "" {
			first = cmp.Or(first, err)
		}
	}
	return nil, fmt.Errorf("it loads with none of %s %s; name another with --core: %w", corePackage, strings.TrimPrefix(strings.Join(cores, ", "), ", "), first)
}

// build compiles a Go plugin, or installs what a TypeScript one imports.
func (c *change) build(ctx context.Context, d *draft) error {
	switch {
	case d.Kind == manifest.Path:
		return nil
	case d.Language == manifest.Go:
		return c.Console.Step("Building "+d.Name, func() error {
			// Otherwise go would take the project's.
			if !disk.Exists(d.Code(d.home), "go.mod") && !disk.Exists(manifest.Pin{Name: d.Name}.Code(d.home), "go.mod") {
				return errors.New("it has no go.mod")
			}
			ctx, cancel := context.WithTimeout(ctx, stepTimeout)
			defer cancel()
			return gotool.BuildChild(ctx, d.Code(d.home), d.Runnable(d.home))
		})
	}
	title := "Installing its dependencies"
	if core := d.Overrides[corePackage]; core != "" {
		title += ", with " + corePackage + " " + core
	}
	if d.Scripts {
		title += ", and running install scripts"
	}
	return c.Console.Step(title, func() error {
		if err := c.installDependencies(ctx, d); err != nil {
			return err
		}
		return c.runOwnScripts(ctx, d)
	})
}

// probe loads the plugin as an agent would, but does not run its init.
func (c *change) probe(ctx context.Context, d *draft) (plugins []elizago.Plugin, err error) {
	path := c.runnable(d)
	err = c.Console.Step("Checking that it loads", func() error {
		plugins, err = c.loadPlugins(ctx, path)
		if err == nil || !lacksPlugin.MatchString(err.Error()) {
			return err
		}
		paths := []string{path}
		for _, other := range c.locked.Plugins {
			if location := c.runnable(c.drafted(other)); other.Name != d.Name && other.Language == d.Language && disk.Exists(location) {
				paths = append(paths, location)
			}
		}
		if len(paths) > 1 {
			plugins, err = c.loadPlugins(ctx, paths...)
			plugins = plugins[:min(1, len(plugins))]
		}
		return err
	})
	if err == nil {
		return plugins, nil
	}
	if match := writtenForOld.FindStringSubmatch(err.Error()); match != nil {
		return nil, legacyError(d.Name, match[1])
	} else if match := lacksPlugin.FindStringSubmatch(err.Error()); match != nil {
		return nil, fmt.Errorf("it depends on the plugin %q; add that first", match[1])
	}
	text := ui.Text(err.Error())
	if d.Kind != manifest.Path {
		// The draft is about to go, so advice to run npm in it is of no use.
		text, _, _ = strings.Cut(strings.ReplaceAll(text, d.Code(d.home), d.Name), ": run `npm ")
		if !d.Scripts && d.Language == manifest.TypeScript && !wrongCore.MatchString(text) {
			text += "\nIf it needs its install scripts, and you trust them, use --allow-scripts"
		}
	}
	return nil, errors.New(text)
}

func (c *change) runnable(d *draft) string {
	if d.Kind == manifest.Path {
		return d.Location(c.Dir)
	}
	return d.Runnable(d.home)
}

// drafted returns a plugin where it is for now: among this change's drafts, or in the store.
func (c *change) drafted(plugin manifest.Pin) *draft {
	if at := slices.IndexFunc(c.drafts, func(d *draft) bool { return d.Name == plugin.Name }); at >= 0 {
		return c.drafts[at]
	}
	return &draft{Pin: plugin, home: plugin.Home(c.Dir)}
}

func (c *change) loadPlugins(ctx context.Context, paths ...string) ([]elizago.Plugin, error) {
	data, err := os.MkdirTemp(c.scratch, "data-")
	if err != nil {
		return nil, err
	}
	children, err := loader.Load(ctx, loader.Request{
		Character: c.agents[0], Required: paths, Provided: c.Catalog.Provided(),
		Env: c.Env, Server: sandbox.Server{DataDir: data, Characters: c.Characters}, Logger: slog.New(slog.DiscardHandler),
	})
	if err != nil {
		return nil, err
	}
	defer children.Close()
	if len(children.Agents) > 0 {
		return nil, errors.New("it is an ElizaOS project, not a plugin; run elizago start in its folder")
	}
	return children.Plugins, nil
}
