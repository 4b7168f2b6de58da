package loader

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/format/manifest"
)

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
	again := &Children{}
	if err := again.launch(ctx, c.configs); err != nil {
		again.Close()
		return nil, err
	}
	return again, nil
}
