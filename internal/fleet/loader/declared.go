package loader

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/manifest"
	"github.com/elizago/elizago/internal/platform/disk"
)

// Declared returns the parameters in the manifests of the request's plugins, and of the plugins that they or the
// project depend on. It starts nothing. Programs has the paths of the Go plugins, whose code may declare more.
func (r Request) Declared() (parameters []elizago.Parameter, programs []string) {
	// One at a time, so that a plugin which cannot be found hides no other.
	requests := []Request{{Project: r.Project}}
	for _, name := range r.Named {
		requests = append(requests, Request{Named: []string{name}})
	}
	for _, name := range r.Required {
		requests = append(requests, Request{Required: []string{name}})
	}
	var folders []string
	add := func(dir string) {
		if !slices.Contains(folders, dir) {
			folders = append(folders, dir)
		}
	}
	for _, one := range requests {
		one.Character = r.Character
		sources, _ := one.resolve(&Children{})
		for _, found := range sources {
			add(nearestManifest(found.path))
			if isScript(found) {
				add(nearestManifest("."))
			} else {
				programs = append(programs, found.path)
			}
		}
	}
	for i := 0; i < len(folders); i++ {
		if m, err := manifest.Read(folders[i]); err == nil {
			parameters = append(parameters, m.Parameters()...)
		}
		m := readManifest(folders[i])
		for _, dependencies := range []map[string]string{m.Dependencies, m.PeerDependencies} {
			for name := range dependencies {
				if !strings.Contains(name, "plugin") {
					continue
				}
				if dir, ok := findPackage(name, folders[i]); ok {
					add(dir)
				}
			}
		}
	}
	return parameters, programs
}

// nearestManifest returns the folder at or above a path that has one, or else the root.
func nearestManifest(path string) string {
	dir, _ := filepath.Abs(path) // Without a working folder no plugin is found.
	for !disk.Exists(dir, manifest.Go.File()) && !disk.Exists(dir, manifest.TypeScript.File()) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	return dir
}
