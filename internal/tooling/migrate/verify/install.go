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
)

func (v *verification) install(ctx context.Context) []code.Finding {
	output, err := v.installPackages(ctx)
	var findings []code.Finding
	if err != nil && strings.Contains(output, "ERESOLVE") {
		findings = v.failure("the dependencies ask for peers that contradict one another", "update them, or install with npm install --force", "dependencies")
		findings[0].Blocking = false
		output, err = v.installPackages(ctx, "--force")
	}
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return v.failure("verification needs npm on PATH", "install Node from https://nodejs.org, or add --no-verify")
	case err != nil:
		return v.failure(explain("npm install failed", err, output), "fix that, and run elizago migrate again to verify", "dependencies")
	}
	return findings
}

func (v *verification) installPackages(ctx context.Context, flags ...string) (output string, err error) {
	text, err := os.ReadFile(filepath.Join(v.dir, manifestFile))
	if err != nil {
		return "", err
	}
	installable, err := jsonedit.Parse(string(text))
	if err != nil {
		return "", err
	}
	v.manifest, _ = jsonedit.Parse(string(text)) // As above.
	modules := filepath.Join(v.dir, "node_modules")
	// npm gives up on a node_modules that pnpm laid out, and on a workspace: range.
	if disk.Exists(modules, ".pnpm") {
		if err := os.RemoveAll(modules); err != nil {
			return "", err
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
	if output, err := v.installAside(ctx, installable.String(), flags); err != nil {
		return output, err
	}
	return "", relink(modules, folders)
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
func (v *verification) installAside(ctx context.Context, manifest string, flags []string) (output string, err error) {
	aside, err := os.MkdirTemp(v.dir, ".install")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(aside)
	config, err := os.ReadFile(filepath.Join(v.dir, ".npmrc"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	err = errors.Join(os.WriteFile(filepath.Join(aside, ".npmrc"), config, 0o600), os.WriteFile(filepath.Join(aside, manifestFile), []byte(manifest), 0o600))
	if err != nil {
		return "", err
	}
	if output, err := npmInstall(ctx, aside, flags); err != nil {
		return output, err
	}
	if err := os.RemoveAll(filepath.Join(v.dir, "node_modules")); err != nil {
		return "", err
	}
	return "", os.Rename(filepath.Join(aside, "node_modules"), filepath.Join(v.dir, "node_modules"))
}

// npmInstall runs no scripts, and writes no lock file.
func npmInstall(ctx context.Context, dir string, flags []string) (string, error) {
	return run(ctx, dir, "npm", append([]string{
		"install", "--prefix=" + dir, "--ignore-scripts", "--no-save", "--include=dev", "--prefer-offline",
		"--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=error",
	}, flags...)...)
}
