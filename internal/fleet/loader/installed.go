package loader

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/manifest"
)

var (
	packageName    = regexp.MustCompile(`^(npm:)?(@\w[\w.-]*/)?\w[\w.-]*$`)
	officialPlugin = regexp.MustCompile(`^@elizaos(-plugins)?/(plugin|client)-`)
)

// OnlyInstalled reports whether a name can load no code but that of a plugin that the
// operator installed. A name that loads nothing passes too: the agent runs without it.
func OnlyInstalled(name string, character elizago.Character) bool {
	workingDir, err := os.Getwd()
	repository := strings.HasPrefix(name, "github:") || strings.HasPrefix(name, "git+")
	if err != nil || !repository && !packageName.MatchString(name) {
		return false
	}
	dirs := []string{cmp.Or(character.Dir, workingDir), workingDir}
	if _, err := resolveLocked(name, dirs); err == nil {
		return true
	}
	found, err := resolve(name, dirs)
	if err != nil || repository {
		return err == nil || errors.Is(err, errUnknown)
	}
	name = strings.TrimPrefix(name, "npm:")
	if installed, _ := resolve("npm:"+name, dirs); installed.path != found.path {
		return false // A file or a folder has the name.
	}
	// Most of node_modules is libraries and tools that nobody chose, and importing one runs it.
	return officialPlugin.MatchString(name) || readManifest(found.path).AgentConfig != nil ||
		readManifest(dirs[0]).dependsOn(name) || readManifest(workingDir).dependsOn(name)
}

// Installed reports whether a plugin lies where packages are installed, rather than being linked from there.
func Installed(path string) bool {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	folders := strings.Split(filepath.ToSlash(path), "/")
	return slices.Contains(folders, "node_modules") || slices.Contains(folders, manifest.StoreDir)
}

// Authored returns the folders and the programs from which the request's own plugins
// are loaded, as opposed to installed ones. It has any path that is yet to exist too.
func (r Request) Authored() (folders, programs []string) {
	for i, name := range slices.Concat(r.Named, r.Required) {
		one := Request{Character: r.Character, Named: []string{name}}
		if i >= len(r.Named) {
			one = Request{Character: r.Character, Required: one.Named}
		}
		sources, err := one.resolve(&Children{})
		if err != nil && isPath(name) {
			if len(one.Named) > 0 && !filepath.IsAbs(name) {
				name = filepath.Join(r.Character.Dir, name)
			}
			path, _ := filepath.Abs(name) // Without a working folder nothing loads.
			folders = append(folders, path)
		}
		for _, s := range sources {
			path, err := filepath.EvalSymlinks(s.path)
			switch {
			case err != nil || Installed(path):
			case s.kind == executable:
				programs = append(programs, path)
			case s.kind == script:
				folders = append(folders, filepath.Dir(path))
			default:
				folders = append(folders, path)
			}
		}
	}
	return folders, programs
}

// Again starts the same children anew, from what was built for them, whatever has
// happened to the sources since. An error may hold secrets.
func (c *Children) Again(ctx context.Context) (*Children, error) {
	again := &Children{Sandbox: c.Sandbox}
	if err := again.launch(ctx, c.configs); err != nil {
		again.Close()
		return nil, err
	}
	return again, nil
}
