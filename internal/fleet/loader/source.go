package loader

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/format/manifest"
	"github.com/elizago/elizago/internal/platform/disk"
)

// errUnknown means that a name is no plugin that can be found.
var errUnknown = errors.New("it is not linked into this binary, and not installed here")

// source is where a plugin that is not linked in comes from.
type source struct {
	kind sourceKind
	path string
	// agent chooses one of a project's agents.
	agent *int
	// allowed has the paths that the operator has agreed to when installing it.
	allowed manifest.Paths
}

type sourceKind int

const (
	script sourceKind = iota
	npmPackage
	goFolder
	executable
)

var scriptExtensions = []string{".js", ".mjs", ".cjs", ".ts", ".mts", ".cts"}

func isPath(name string) bool {
	return filepath.IsAbs(name) || strings.HasPrefix(name, ".") || slices.Contains(scriptExtensions, filepath.Ext(name))
}

// resolve finds a path, a name in a lock or an npm name, starting from each of dirs in turn.
func resolve(name string, dirs []string) (source, error) {
	if found, err := resolveLocked(name, dirs); !errors.Is(err, errUnknown) {
		return found, err
	}
	if strings.HasPrefix(name, "github:") || strings.HasPrefix(name, "git+") {
		return resolveRepository(name, dirs)
	}
	name, onlyNPM := strings.CutPrefix(name, "npm:")
	for _, dir := range dirs {
		if found, ok := findPackage(name, dir); ok && !strings.HasPrefix(name, ".") && !filepath.IsAbs(name) {
			return source{kind: npmPackage, path: found}, nil
		}
		path := name
		if !filepath.IsAbs(name) {
			path = filepath.Join(dir, name)
		}
		// A bare word is a name, even if some file has it.
		if info, err := os.Stat(path); err == nil && !onlyNPM && (isPath(name) || strings.ContainsAny(name, `/\`)) {
			return classify(path, info)
		}
	}
	if isPath(name) {
		return source{}, errors.New("there is no such file or folder")
	}
	if onlyNPM || slices.ContainsFunc(dirs, func(dir string) bool { return readManifest(dir).dependsOn(name) }) {
		return source{}, fmt.Errorf("it is not in node_modules; %s", installAdvice(name))
	}
	return source{}, errUnknown
}

// resolveRepository finds the package that a package.json has from a repository, at any commit.
func resolveRepository(spec string, dirs []string) (source, error) {
	wanted, _, _ := strings.Cut(spec, "#")
	for _, dir := range dirs {
		dependencies := readManifest(dir).Dependencies
		for _, name := range slices.Sorted(maps.Keys(dependencies)) {
			if repository, _, _ := strings.Cut(dependencies[name], "#"); repository == wanted {
				return resolve("npm:"+name, dirs)
			}
		}
	}
	return source{}, fmt.Errorf("package.json has no dependency from there; %s", installAdvice(spec))
}

func classify(path string, info os.FileInfo) (source, error) {
	switch {
	case !info.IsDir() && slices.Contains(scriptExtensions, filepath.Ext(path)):
		return source{kind: script, path: path}, nil
	case !info.IsDir() && (info.Mode()&0o111 != 0 || filepath.Ext(path) == ".exe"):
		return source{kind: executable, path: path}, nil
	case !info.IsDir():
		return source{}, errors.New("it is neither a JavaScript or TypeScript file nor an executable")
	case disk.HasGoFiles(path):
		return source{kind: goFolder, path: path}, nil
	case disk.Exists(path, "package.json"):
		return source{kind: npmPackage, path: path}, nil
	case sourceEntry(path) != "":
		return source{kind: script, path: sourceEntry(path)}, nil
	}
	return source{}, errors.New("the folder has no package.json, no index file and no Go files")
}

// findPackage looks as Node does. ElizaOS's two scopes stand for each other.
func findPackage(name, dir string) (string, bool) {
	names := []string{name}
	if short, ok := strings.CutPrefix(name, "@elizaos-plugins/"); ok {
		names = append(names, "@elizaos/"+short)
	} else if short, ok := strings.CutPrefix(name, "@elizaos/"); ok {
		names = append(names, "@elizaos-plugins/"+short)
	}
	for ; ; dir = filepath.Dir(dir) {
		for _, name := range names {
			if path := filepath.Join(dir, "node_modules", name); disk.Exists(path, "package.json") {
				return path, true
			}
		}
		if slices.Contains(names, readManifest(dir).Name) {
			return dir, true
		}
		if dir == filepath.Dir(dir) {
			return "", false
		}
	}
}

// resolveLocked finds a plugin that elizago plugins add installed, in the nearest lock from each of dirs upwards.
func resolveLocked(name string, dirs []string) (source, error) {
	if filepath.IsAbs(name) || strings.HasPrefix(name, ".") {
		return source{}, errUnknown
	}
	repository, _, _ := strings.Cut(strings.TrimPrefix(name, "git+"), "#")
	for _, dir := range slices.Compact(slices.Clone(dirs)) {
		for !disk.Exists(dir, manifest.LockName) && dir != filepath.Dir(dir) {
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
		found, err := classify(path, info)
		found.allowed = plugin.Allowed
		return found, err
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
