package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/elizago/elizago/internal/format/manifest"
	"github.com/elizago/elizago/internal/platform/disk"
	"github.com/elizago/elizago/internal/platform/fetch"
	"github.com/elizago/elizago/internal/tooling/program"
	"github.com/elizago/elizago/internal/tooling/registry"
)

// A reference says what to fetch.
type reference struct {
	manifest.Origin
	// revision, if set, is fetched in place of the newest that the origin follows.
	revision string
	// name, if set, replaces the one in the plugin's manifest.
	name string
	// bare marks a name that may be a built-in plugin's or a registry's, as well as npm's.
	bare bool
	// fallback is tried if npm has no such package.
	fallback *reference
}

var (
	repositoryURL = regexp.MustCompile(`^(github:|git\+|[a-z]+://|\w[\w.-]*@\w[\w.-]*:)`)
	gitHubPage    = regexp.MustCompile(`^https://github\.com/([\w.-]+/[\w.-]+)(?:/tree/([^/]+)(?:/(.+?))?)?/?$`)
	tarballName   = regexp.MustCompile(`\.(tgz|tar\.gz)$`)
	// versionRange leaves out all that npm would take for a URL or a path.
	versionRange = regexp.MustCompile(`^([\w^~<>=*][\w.^~<>=*|+ -]*)?$`)
)

const (
	scope    = "@elizaos/"
	oldScope = "@elizaos-plugins/"
)

// parse reads what the user typed, asking nobody.
func (p Project) parse(text string) (reference, error) {
	text = strings.TrimSpace(text)
	info, err := os.Stat(p.path(text))
	explicit := filepath.IsAbs(text) || strings.HasPrefix(text, ".")
	switch {
	case text == "":
		return reference{}, errors.New("the plugin's name is empty")
	case err != nil && explicit:
		return reference{}, fmt.Errorf("%s: there is no such file or folder", text)
	case err != nil:
		return parseRemote(text)
	case info.IsDir() && disk.Exists(p.path(text), "HEAD"): // A bare repository.
		return parseRepository(p.path(text))
	}
	// A word alone is a name, unless it is that of a plugin's folder here.
	if _, err := manifest.Read(p.path(text)); !explicit && err != nil && !strings.ContainsAny(text, `./\`) {
		return parseRemote(text)
	}
	ref := reference{Origin: manifest.Origin{Kind: manifest.Path, Source: filepath.ToSlash(filepath.Clean(text))}}
	if !info.IsDir() && tarballName.MatchString(text) {
		ref.Kind = manifest.Tarball
	}
	return ref, nil
}

func parseRemote(text string) (reference, error) {
	if address, err := url.Parse(text); err == nil && fetch.IsURL(text) && tarballName.MatchString(address.Path) {
		if address.User != nil {
			return reference{}, errors.New("the URL has credentials in it, which would be written down; put them in .npmrc")
		}
		return reference{Origin: manifest.Origin{Kind: manifest.Tarball, Source: text}}, nil
	}
	if page := gitHubPage.FindStringSubmatch(text); page != nil {
		return parseRepository("github:" + strings.TrimSuffix(page[1], ".git") + "#" + page[2] + ":" + page[3])
	}
	spec, onlyNPM := strings.CutPrefix(text, "npm:")
	if !onlyNPM && repositoryURL.MatchString(text) {
		return parseRepository(text)
	}
	name, version := spec, ""
	if at := strings.LastIndex(spec, "@"); at > 0 {
		name, version = spec[:at], spec[at+1:]
	}
	ref := reference{Origin: manifest.Origin{Kind: manifest.NPM, Source: name, Follows: version}, bare: !onlyNPM}
	switch {
	case !versionRange.MatchString(version):
		return ref, fmt.Errorf("%.100q is no version, range or tag", version)
	case manifest.ValidName.MatchString(name) && !tarballName.MatchString(spec):
		return ref, nil
	case !onlyNPM && module.CheckImportPath(name) == nil && strings.Contains(strings.Split(name, "/")[0], ".") && !tarballName.MatchString(name):
		return reference{Origin: manifest.Origin{Kind: manifest.Module, Source: name, Follows: asTag(version)}}, nil
	}
	return ref, fmt.Errorf("%.200q is no plugin's name, npm package, Go module, git URL or existing path; see elizago plugins add --help", text)
}

func parseRepository(text string) (reference, error) {
	r, err := program.ParseRepository(text)
	return reference{Origin: manifest.Origin{Kind: manifest.Git, Source: r.Location, Follows: r.Ref, Folder: r.Folder}}, err
}

// asTag turns 1.2.3 into v1.2.3, and latest into the default. A branch stays as it is.
func asTag(version string) string {
	if version == "latest" {
		return ""
	} else if semver.IsValid("v"+version) && strings.Contains(version, ".") {
		return "v" + version
	}
	return version
}

// lookUp returns the registries' entry for a name, if there are any and they have one.
func (p Project) lookUp(ctx context.Context, name string) (entry registry.Entry, listed bool, err error) {
	if len(p.Registries.Places) == 0 {
		return entry, false, nil
	}
	index, err := p.Registries.Load(ctx)
	if err != nil {
		// On npm the name may be a stranger's.
		return entry, false, fmt.Errorf("%w; to pass over the registries, write npm:%s", err, name)
	}
	entry, err = index.Find(name)
	if errors.Is(err, registry.ErrNotListed) {
		return entry, false, nil
	}
	return entry, err == nil, err
}

// onNPM takes ElizaOS's old scope for its new one, where that has the package.
func onNPM(ref reference) reference {
	if short, ok := strings.CutPrefix(ref.Source, oldScope); ok && ref.Kind == manifest.NPM {
		literal := ref
		ref.Source, ref.fallback = scope+short, &literal
	}
	return ref
}

// fromEntry chooses between an entry's npm package and its source. A version may be given.
func fromEntry(entry registry.Entry, version string) (ref reference, err error) {
	if entry.Compatibility == registry.V0Only && version == "" {
		return ref, legacyError(entry.Name, "so the registry says")
	}
	published := reference{Origin: manifest.Origin{Kind: manifest.NPM, Source: entry.Name, Follows: version}, name: entry.Name}
	if semver.IsValid("v" + entry.NPMVersion) {
		if version == "" {
			published.Follows = "^" + entry.NPMVersion
			published.fallback, published.revision = new(published), entry.NPMVersion // It may have been withdrawn.
		}
		return published, nil
	}
	if filepath.IsAbs(entry.Source) {
		ref, err = parseRepository(entry.Source)
	} else {
		ref, err = parseRemote(entry.Source)
	}
	if err != nil {
		return ref, fmt.Errorf("the registry's source for %s: %w", entry.Name, err)
	}
	ref.name = entry.Name
	switch {
	case ref.Kind == manifest.NPM:
		ref.Follows = cmp.Or(version, ref.Follows)
	case version != "":
		ref.Follows = asTag(version)
	default:
		ref.Follows = cmp.Or(ref.Follows, entry.Branch)
	}
	// Only ElizaOS's own names are sure to be the same plugin on npm, where they are built.
	if entry.Compatibility == registry.Unknown && strings.HasPrefix(entry.Name, scope) && strings.HasPrefix(ref.Source, "github:elizaos-plugins/") {
		published.fallback = new(ref)
		return published, nil
	}
	return ref, nil
}
