package verify

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/elizago/elizago/internal/format/jsonedit"
	"github.com/elizago/elizago/internal/platform/disk"
	"github.com/elizago/elizago/internal/tooling/migrate/code"
	"github.com/elizago/elizago/internal/tooling/program"
)

func (v *verification) install(ctx context.Context) []code.Finding {
	err := v.installPackages(ctx)
	var findings []code.Finding
	if err != nil && strings.Contains(err.Error(), "ERESOLVE") {
		findings = v.failure("the dependencies ask for peers that contradict one another", "update them, or install with npm install --force", "dependencies")
		findings[0].Blocking = false
		err = v.installPackages(ctx, "--force")
	}
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return v.failure("verification needs npm on PATH", "install Node from https://nodejs.org, or add --no-verify")
	case err != nil:
		lines := withoutTraces(err.Error())
		return v.failure(strings.Join(lines[:min(len(lines), maxLines)], "\n"), "fix that, and run elizago migrate again to verify", "dependencies")
	}
	return findings
}

func (v *verification) installPackages(ctx context.Context, flags ...string) error {
	text, err := os.ReadFile(filepath.Join(v.dir, manifestFile))
	if err != nil {
		return err
	}
	installable, err := jsonedit.Parse(string(text))
	if err != nil {
		return err
	}
	v.manifest, _ = jsonedit.Parse(string(text)) // As above.
	modules := filepath.Join(v.dir, "node_modules")
	// npm gives up on a node_modules that pnpm laid out, and on a workspace: range.
	if disk.Exists(modules, ".pnpm") {
		if err := os.RemoveAll(modules); err != nil {
			return err
		}
	}
	inWorkspace, folders := false, map[string]string{}
	for _, key := range []string{"dependencies", "devDependencies", "peerDependencies", "optionalDependencies"} {
		list := installable.Get(key)
		for _, name := range list.Keys() {
			switch protocol, place, _ := strings.Cut(list.Get(name).Text(), ":"); {
			case protocol == "workspace":
				inWorkspace = true
				list.Delete(name)
			case protocol == "file" && filepath.IsLocal(name):
				folders[name] = disk.From(v.dir, place)
				list.Set(name, "file:"+folders[name])
			}
		}
	}
	if !inWorkspace {
		return npmInstall(ctx, v.dir, flags)
	}
	if err := v.installAside(ctx, installable.String(), flags); err != nil {
		return err
	}
	return relink(modules, folders)
}

// relink mends the links to local packages, which are relative, after node_modules has moved.
func relink(modules string, folders map[string]string) error {
	for name, folder := range folders {
		link := filepath.Join(modules, name)
		if _, err := os.Readlink(link); err != nil {
			continue // It was a tarball.
		}
		if err := errors.Join(os.Remove(link), os.Symlink(folder, link)); err != nil {
			return err
		}
	}
	return nil
}

// installAside installs a manifest in a folder of its own, and then replaces the plugin's node_modules.
func (v *verification) installAside(ctx context.Context, manifest string, flags []string) error {
	aside, err := os.MkdirTemp(v.dir, ".install")
	if err != nil {
		return err
	}
	defer os.RemoveAll(aside)
	config, err := os.ReadFile(filepath.Join(v.dir, ".npmrc"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	err = errors.Join(os.WriteFile(filepath.Join(aside, ".npmrc"), config, 0o600), os.WriteFile(filepath.Join(aside, manifestFile), []byte(manifest), 0o600))
	if err != nil {
		return err
	}
	if err := npmInstall(ctx, aside, flags); err != nil {
		return err
	}
	if err := os.RemoveAll(filepath.Join(v.dir, "node_modules")); err != nil {
		return err
	}
	return os.Rename(filepath.Join(aside, "node_modules"), filepath.Join(v.dir, "node_modules"))
}

// npmInstall runs no scripts, nor a git that the plugin's .npmrc names, and writes no lock file.
func npmInstall(ctx context.Context, dir string, flags []string) error {
	npm := program.NPM(dir, "--prefix="+dir, "--git=git", "--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=error", "--no-color")
	_, err := npm.WithoutScripts(ctx).Run(ctx, append([]string{"install", "--no-save", "--include=dev", "--prefer-offline"}, flags...)...)
	return err
}
