package loader

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/format/manifest"
)

// resolveLocked finds a plugin that elizago plugins add installed, in the nearest lock from each of dirs upwards.
func resolveLocked(name string, dirs []string) (source, error) {
	if filepath.IsAbs(name) || strings.HasPrefix(name, ".") {
		return source{}, errUnknown
	}
	repository, _, _ := strings.Cut(strings.TrimPrefix(name, "git+"), "#")
	for _, dir := range slices.Compact(slices.Clone(dirs)) {
		for !exists(filepath.Join(dir, manifest.LockName)) && dir != filepath.Dir(dir) {
			dir = filepath.Dir(dir)
		}
		locked, err := manifest.ReadLock(dir)
		if err != nil {
			return source{}, err
		}
		plugin, ok := locked.Find(strings.TrimPrefix(name, "npm:"))
		if !ok {
			at := slices.IndexFunc(locked.Plugins, func(p manifest.Pin) bool { return p.Kind == manifest.Git && p.Source == repository })
			if at < 0 {
				continue
			}
			plugin = locked.Plugins[at]
		}
		path := plugin.Location(dir)
		info, err := os.Stat(path)
		if err != nil {
			return source{}, fmt.Errorf("it is in %s, but not installed; run elizago plugins install in %s", manifest.LockName, dir)
		}
		return classify(path, info)
	}
	return source{}, errUnknown
}

// Pins returns the versions of other packages that a published plugin is known to need, against its own word.
func Pins(name, version string) map[string]string {
	pins := map[string]string{}
	if known := overrides[name]; known.version == version {
		maps.Copy(pins, known.pins)
	}
	return pins
}
