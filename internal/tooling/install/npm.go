package install

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/elizago/elizago/internal/format/manifest"
	"github.com/elizago/elizago/internal/platform/disk"
	"github.com/elizago/elizago/internal/platform/fetch"
	"github.com/elizago/elizago/internal/tooling/program"
	"github.com/elizago/elizago/internal/tooling/ui"
)

var errNotOnNPM = errors.New("npm has no such package or version")

// npm runs in dir, with the project's .npmrc, which may name a private registry.
func (p Project) npm(ctx context.Context, dir string, scripts bool, args ...string) ([]byte, error) {
	if config, err := os.ReadFile(p.path(".npmrc")); err == nil {
		copied := filepath.Join(dir, ".npmrc")
		if err := os.WriteFile(copied, config, 0o600); err != nil {
			return nil, err
		}
		defer os.Remove(copied)
	}
	flags := []string{"--prefix=" + dir, "--json", "--loglevel=error", "--no-audit", "--no-fund", "--no-update-notifier"}
	if p.Registries.Offline {
		flags = append(flags, "--offline")
	}
	npm := program.NPM(dir, flags...)
	if scripts {
		npm = npm.With("--ignore-scripts=false")
	} else {
		npm = npm.WithoutScripts(ctx)
	}
	output, err := npm.Run(ctx, args...)
	var report struct {
		Error struct{ Code, Summary string }
	}
	_ = json.Unmarshal([]byte(output), &report) // A script's output is no JSON.
	if err != nil && (report.Error.Code == "E404" || report.Error.Code == "ETARGET") {
		return nil, fmt.Errorf("%w: %.500s", errNotOnNPM, ui.Line(report.Error.Summary))
	}
	return []byte(output), err
}

// fetchPackage leaves registries, logins and the registry's own checksum to npm.
func (p Project) fetchPackage(ctx context.Context, d *draft, wanted, files string) error {
	spec := d.Source
	if d.Kind == manifest.NPM {
		if !manifest.ValidName.MatchString(spec) || !versionRange.MatchString(wanted) {
			return fmt.Errorf("%.200q is no npm package and version", spec+"@"+wanted)
		}
		spec += "@" + cmp.Or(wanted, "latest")
	} else if !fetch.IsURL(spec) {
		return unpackFile(d, p.path(spec), files)
	}
	output, err := p.npm(ctx, d.home, false, "pack", "--", spec)
	if err != nil {
		return err
	}
	var packed []struct{ Filename, Version string }
	if err := json.Unmarshal(output, &packed); err != nil || len(packed) != 1 {
		return fmt.Errorf("npm pack did not say what it fetched: %.200q", output)
	}
	if d.Kind == manifest.NPM {
		d.Revision = packed[0].Version
	}
	archive := filepath.Join(d.home, filepath.Base(packed[0].Filename))
	defer os.Remove(archive)
	return unpackFile(d, archive, files)
}

// unpackFile notes the checksum in npm's form, so that it can be compared with npm view's.
func unpackFile(d *draft, archive, files string) error {
	file, err := os.Open(archive)
	if err != nil {
		return err
	}
	defer file.Close()
	sum := sha512.New()
	if err := unpack(io.TeeReader(file, sum), files); err != nil {
		return fmt.Errorf("unpacking %s: %w", filepath.Base(archive), err)
	}
	_, err = io.Copy(sum, file)
	d.Checksum = "sha512-" + base64.StdEncoding.EncodeToString(sum.Sum(nil))
	return err
}

// homePackage is the package.json of a plugin's home. Node finds its node_modules on the way up from the plugin's code.
type homePackage struct {
	Name                 string            `json:"name"`
	Dependencies         map[string]string `json:"dependencies,omitempty"`
	OptionalDependencies map[string]string `json:"optionalDependencies,omitempty"`
	Overrides            map[string]string `json:"overrides,omitempty"`
}

type packageLock struct {
	LockfileVersion int                        `json:"lockfileVersion"`
	Packages        map[string]json.RawMessage `json:"packages"`
}

// dependencies is what the plugin asks for, in terms that npm can meet outside its author's monorepo.
func (d *draft) dependencies() homePackage {
	wanted := map[string]string{}
	for name, versions := range d.needs.PeerDependencies {
		if !d.needs.PeerDependenciesMeta[name].Optional {
			wanted[name] = versions
		}
	}
	maps.Copy(wanted, d.needs.Dependencies)
	// The host keeps a drizzle schema's tables with this library.
	if d.wants("drizzle-orm") != "" {
		wanted[sqlPackage] = stableCore
	}
	for name, versions := range wanted {
		if strings.HasPrefix(versions, "workspace:") || strings.HasPrefix(versions, "catalog:") {
			wanted[name] = "*"
		}
	}
	maps.Copy(wanted, d.Overrides) // npm refuses an override that differs from the dependency.
	return homePackage{Name: "plugin", Dependencies: wanted, OptionalDependencies: d.needs.OptionalDependencies, Overrides: d.Overrides}
}

// installDependencies installs those that the draft has pinned, or else chooses and pins them.
func (p Project) installDependencies(ctx context.Context, d *draft) error {
	wanted, lockPath, verb := d.dependencies(), filepath.Join(d.home, "package-lock.json"), "install"
	if len(wanted.Dependencies)+len(wanted.OptionalDependencies) == 0 {
		return nil
	}
	if d.Packages != nil {
		verb, wanted = "ci", homePackage{Overrides: d.Overrides}
		if err := errors.Join(json.Unmarshal(d.Packages[""], &wanted), writeJSON(lockPath, packageLock{3, d.Packages})); err != nil {
			return fmt.Errorf("its packages in %s: %w", manifest.LockName, err)
		}
	}
	if err := writeJSON(filepath.Join(d.home, "package.json"), wanted); err != nil {
		return err
	}
	// Plugins' peer ranges contradict one another. Without hosts in it, the lock works with any mirror.
	args := []string{verb, "--legacy-peer-deps", "--package-lock", "--lockfile-version=3", "--omit-lockfile-registry-resolved"}
	if _, err := p.npm(ctx, d.home, d.Scripts, args...); errors.Is(err, program.ErrWouldRunScripts) {
		return fmt.Errorf("%w, or use --allow-scripts", err)
	} else if err != nil || d.Packages != nil {
		return err
	}
	data, err := os.ReadFile(lockPath)
	var pinned packageLock
	if err := errors.Join(err, json.Unmarshal(data, &pinned)); err != nil {
		return err
	}
	d.Packages = pinned.Packages
	var core struct{ Version string }
	if json.Unmarshal(d.Packages["node_modules/"+corePackage], &core) == nil {
		d.Core = core.Version
	}
	return nil
}

// runOwnScripts does for the plugin what npm does for a dependency.
func (p Project) runOwnScripts(ctx context.Context, d *draft) error {
	if !d.Scripts || !disk.Exists(d.Code(d.home), "package.json") {
		return nil
	}
	for _, script := range []string{"preinstall", "install", "postinstall"} {
		// With scripts off, npm run runs the one that is named, and not those around it.
		if _, err := p.npm(ctx, d.Code(d.home), false, "run", "--if-present", script); err != nil {
			return err
		}
	}
	return nil
}

func writeJSON(path string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return create(path, 0, bytes.NewReader(data))
}
