// Package node holds the script that hosts ElizaOS's TypeScript plugins, and
// prepares the command that runs it.
package node

import (
	"bytes"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

//go:embed dist/host.mjs
var host []byte

const oldestNode = 20

// Command writes the host script into dir, and returns the command that runs it.
// Runtime is "node", "bun" or the path of either; "" takes the first that is installed.
func Command(ctx context.Context, runtime, dir string) ([]string, error) {
	program, err := find(runtime)
	if err != nil {
		return nil, err
	}
	script := filepath.Join(dir, "host.mjs")
	if err := os.WriteFile(script, host, 0o600); err != nil {
		return nil, err
	}
	if strings.HasPrefix(filepath.Base(program), "bun") {
		// Unasked, Bun would read .env, with the server's secrets, and fetch missing packages.
		return []string{program, "--no-env-file", "--no-install", script}, nil
	}
	version, err := exec.CommandContext(ctx, program, "--version").Output() //nolint:gosec // The operator chose it.
	if err != nil {
		return nil, fmt.Errorf("running %s: %w", program, err)
	}
	var major int
	if _, err := fmt.Sscanf(string(version), "v%d", &major); err != nil || major < oldestNode {
		return nil, fmt.Errorf("%s is version %s, and TypeScript plugins need Node %d or later; upgrade it", program, bytes.TrimSpace(version), oldestNode)
	}
	// Left alone, V8 lets a busy process collect 32 MB of short-lived garbage.
	return []string{program, "--max-semi-space-size=4", script}, nil
}

func find(runtime string) (string, error) {
	if runtime != "" {
		program, err := exec.LookPath(runtime)
		if err != nil {
			err = fmt.Errorf("PLUGIN_RUNTIME: %w; install it, or unset the setting", err)
		}
		return program, err
	}
	for _, name := range []string{"node", "bun"} {
		if program, err := exec.LookPath(name); err == nil {
			return program, nil
		}
	}
	return "", errors.New("TypeScript plugins need Node 20 or later, or Bun, and neither is on PATH; install Node from https://nodejs.org")
}

const corePackage = "@elizaos/core"

//go:embed src/core-stand-in.ts
var coreStandIn string

// writeCoreStandIn returns the path of a module with the few helpers that ElizaOS's guides import.
func writeCoreStandIn(dir string) (string, error) {
	result := api.Transform(coreStandIn, api.TransformOptions{Loader: api.LoaderTS, Engines: engines})
	if len(result.Errors) > 0 {
		return "", fmt.Errorf("compiling the stand-in for %s: %s", corePackage, result.Errors[0].Text)
	}
	// The host knows the stand-in by this path when it explains a failed import.
	path := filepath.Join(dir, "stand-in", corePackage+".mjs")
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	return path, os.WriteFile(path, result.Code, 0o600)
}
