package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/module"

	"github.com/elizago/elizago/internal/format/manifest"
	"github.com/elizago/elizago/internal/platform/disk"
	"github.com/elizago/elizago/internal/platform/gotool"
)

// Plugin is a Go package that exports func Plugin() elizago.Plugin.
type Plugin struct {
	// Path is its import path.
	Path string
	// Version is a query for go get. It is unused if Local is set.
	Version string
	// Local is its module, if that is on this machine.
	Local *gotool.Module
}

// ParsePlugin reads MODULE[@VERSION][=DIR], or the name of a folder.
func ParsePlugin(ctx context.Context, text string) (Plugin, error) {
	if disk.IsFolder(text) || filepath.IsAbs(text) || strings.HasPrefix(text, ".") {
		return inFolder(ctx, text)
	}
	name, dir, isLocal := strings.Cut(text, "=")
	path, version, _ := strings.Cut(name, "@")
	if isLocal {
		plugin, err := inFolder(ctx, dir)
		if err == nil && plugin.Path != path {
			err = fmt.Errorf("%s holds %s, not %s", dir, plugin.Path, path)
		}
		return plugin, err
	}
	if err := module.CheckPath(path); err != nil {
		return Plugin{}, fmt.Errorf("%s is no folder, and no module such as github.com/you/my-plugin: %w", text, err)
	}
	return Plugin{Path: path, Version: cmp.Or(version, "latest")}, nil
}

func inFolder(ctx context.Context, dir string) (Plugin, error) {
	if _, err := os.Stat(dir); errors.Is(err, os.ErrNotExist) {
		return Plugin{}, fmt.Errorf("there is no folder %q", dir)
	}
	if m, err := manifest.Read(dir); err == nil && m.Language != manifest.Go && !disk.HasGoFiles(dir) {
		return Plugin{}, fmt.Errorf("%s is a TypeScript plugin, which cannot be linked in; run it with --plugin", dir)
	}
	local, err := gotool.FindModule(dir)
	if err != nil {
		return Plugin{}, err
	}
	name, path, err := gotool.Package(ctx, dir)
	if name == "main" {
		err = fmt.Errorf("%s is a program, which cannot be linked in; rename its package, and export func Plugin() elizago.Plugin", dir)
	}
	return Plugin{Path: path, Local: &local}, err
}

// GoPlugins returns dir if it holds Go code, and otherwise the folders of the Go plugins in its lock.
func GoPlugins(dir string) ([]string, error) {
	dir, err := filepath.Abs(dir)
	if err != nil || disk.HasGoFiles(dir) {
		return []string{dir}, err
	}
	locked, err := manifest.ReadLock(dir)
	var folders []string
	for _, plugin := range locked.Plugins {
		folder := plugin.Code(plugin.Home(dir))
		if plugin.Kind == manifest.Path {
			folder = plugin.Location(dir)
		}
		if disk.HasGoFiles(folder) {
			folders = append(folders, folder)
		} else if !disk.Exists(folder) && plugin.Language != manifest.TypeScript {
			return nil, fmt.Errorf("%s is in %s, but not installed; run elizago plugins install", plugin.Name, manifest.LockName)
		}
	}
	return folders, err
}
