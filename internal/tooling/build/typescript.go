package build

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// InstallPackages installs the dependencies of a package.json, and runs none of their scripts.
func InstallPackages(ctx context.Context, dir string) error {
	return npm(ctx, dir, "install", "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund")
}

// TypeScript runs the build script of a package.json.
func TypeScript(ctx context.Context, dir string) error {
	err := npm(ctx, dir, "run", "build")
	if _, missing := os.Stat(filepath.Join(dir, "node_modules")); err != nil && missing != nil {
		return fmt.Errorf("%w\nThere is no node_modules; install the dependencies with npm install --ignore-scripts", err)
	}
	return err
}

func npm(ctx context.Context, dir string, args ...string) error {
	cmd := exec.CommandContext(ctx, "npm", args...) //nolint:gosec // The arguments are our own.
	if cmd.Err != nil {
		return errors.New("a TypeScript plugin needs npm on PATH; install Node from https://nodejs.org")
	}
	cmd.Dir, cmd.WaitDelay = dir, time.Second
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("npm %s failed: %w\n%s", args[0], err, bytes.TrimSpace(output))
	}
	return nil
}
