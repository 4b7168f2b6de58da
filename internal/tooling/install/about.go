package install

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/elizago/elizago/internal/format/manifest"
	"github.com/elizago/elizago/internal/platform/disk"
	"github.com/elizago/elizago/internal/tooling/registry"
)

const corePackage = "@elizaos/core"

// about is what a plugin's files say of it.
type about struct {
	manifest manifest.Manifest
	// needs is the part of a package.json that says what to install.
	needs struct {
		Dependencies, OptionalDependencies, PeerDependencies, DevDependencies map[string]string
		PeerDependenciesMeta                                                  map[string]struct{ Optional bool }
	}
}

// describe reads a folder, which need not have a manifest, or a lone file.
func describe(path string) (a about, err error) {
	if !disk.Exists(path) {
		return a, fmt.Errorf("it has no folder %s", filepath.Base(path))
	} else if !disk.IsFolder(path) {
		a.manifest.Language = manifest.Go
		if regexp.MustCompile(`\.[mc]?[jt]s$`).MatchString(path) {
			a.manifest.Language = manifest.TypeScript
		}
		return a, nil
	}
	a.manifest, err = manifest.Read(path)
	switch {
	case err != nil && !errors.Is(err, manifest.ErrNone):
		return a, err
	case disk.HasGoFiles(path): // As the loader has it.
		a.manifest.Language = manifest.Go
		return a, nil
	}
	a.manifest.Language = manifest.TypeScript
	if err := manifest.Decode(path, manifest.TypeScript, &a.needs); !errors.Is(err, fs.ErrNotExist) {
		return a, err
	}
	return a, nil
}

// wants returns the range in which the plugin asks for a package, or "".
func (a about) wants(name string) string {
	return cmp.Or(a.needs.Dependencies[name], a.needs.PeerDependencies[name], a.needs.DevDependencies[name])
}

// looksLikePlugin keeps a mistyped name from running a stranger's package.
func (a about) looksLikePlugin() bool {
	return a.manifest.AgentConfig != nil || a.wants(corePackage) != "" || strings.Contains(a.manifest.Name, "plugin-") || strings.HasPrefix(a.manifest.Name, scope)
}

var firstMajor = regexp.MustCompile(`^[\^~=v]?(\d+)\.`)

func majorOf(versions string) string {
	if match := firstMajor.FindStringSubmatch(versions); match != nil {
		return match[1]
	}
	return ""
}

// legacy returns the evidence that the plugin is written for ElizaOS 0.x, or "".
func (a about) legacy() string {
	if a.wants("@ai16z/eliza") != "" {
		return "it depends on @ai16z/eliza"
	} else if majorOf(a.wants(corePackage)) == "0" {
		return fmt.Sprintf("it depends on %s %.40q", corePackage, a.wants(corePackage))
	}
	return ""
}

func (a about) compatibility() registry.Compatibility {
	core := a.wants(corePackage)
	switch {
	case a.manifest.Language == manifest.Go:
		return registry.Native
	case a.legacy() != "":
		return registry.V0Only
	case core == "":
		return registry.Unknown
	// A range such as workspace:* says nothing, but ElizaOS's plugins are numbered as its core is.
	case majorOf(core) == "2", core == "alpha", majorOf(core) == "" && strings.HasPrefix(a.manifest.Version, "2.0.0-"):
		return registry.Alpha
	}
	return registry.V1
}

func legacyError(name, evidence string) error {
	return fmt.Errorf("%s is written for ElizaOS 0.x (%s); convert a copy of its source with elizago migrate PATH, and add that folder", name, evidence)
}
