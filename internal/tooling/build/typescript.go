package build

import (
	"context"
	"fmt"

	"github.com/elizago/elizago/internal/platform/disk"
	"github.com/elizago/elizago/internal/tooling/program"
)

// InstallPackages installs the dependencies of a package.json, and runs none of their scripts.
func InstallPackages(ctx context.Context, dir string) error {
	return npm(ctx, dir, "install", "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund")
}

// TypeScript runs the build script of a package.json.
func TypeScript(ctx context.Context, dir string) error {
	err := npm(ctx, dir, "run", "build")
	if err != nil && !disk.Exists(dir, "node_modules") {
		return fmt.Errorf("%w\nThere is no node_modules; install the dependencies with npm install --ignore-scripts", err)
	}
	return err
}

func npm(ctx context.Context, dir string, args ...string) error {
	command := program.NPM(dir)
	command.Chatty = true
	_, err := command.Run(ctx, args...)
	return err
}
