// Package node holds the script that hosts ElizaOS's TypeScript plugins, and
// prepares the command that runs it.
package node

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/elizago/elizago/internal/platform/disk"
	"github.com/elizago/elizago/internal/remote/sandbox/access"
)

//go:embed dist/host.mjs
var host []byte

const oldestNode = 20

// Host is the way to run the script.
type Host struct {
	Command []string
	// Limit returns the arguments that hold the runtime's own file calls to the rules. Bun has none.
	Limit func(rules []access.Rule) []string
}

// Prepare writes the host script into dir. Runtime is "node", "bun" or the path of either; "" takes the first that is installed.
func Prepare(ctx context.Context, runtime, dir string, memoryMB int) (Host, error) {
	program, err := find(runtime)
	if err != nil {
		return Host{}, err
	}
	script := filepath.Join(dir, "host.mjs")
	if err := os.WriteFile(script, host, 0o600); err != nil {
		return Host{}, err
	}
	if strings.HasPrefix(filepath.Base(program), "bun") {
		// Unasked, Bun would read .env, with the server's secrets, and fetch missing packages.
		return Host{Command: []string{program, "--no-env-file", "--no-install", script}}, nil
	}
	node, err := describe(ctx, program)
	if err != nil {
		return Host{}, err
	}
	// Left alone, V8 lets a busy process collect 32 MB of short-lived garbage.
	return Host{[]string{node.Path, "--max-semi-space-size=4", fmt.Sprint("--max-old-space-size=", memoryMB), script}, node.limit}, nil
}

// installed is one Node.
type installed struct {
	Version string
	// Path is that of the program itself. The one on PATH may be a version manager's, which needs the user's home.
	Path  string
	Flags []string
}

const question = `JSON.stringify({version: process.version, path: process.execPath, flags: [...process.allowedNodeEnvironmentFlags]})`

func describe(ctx context.Context, program string) (node installed, err error) {
	answer, err := exec.CommandContext(ctx, program, "--print", question).Output()
	if err == nil {
		lines := bytes.Split(bytes.TrimSpace(answer), []byte("\n")) // A version manager may speak first.
		err = json.Unmarshal(lines[len(lines)-1], &node)
	}
	if err != nil {
		return node, fmt.Errorf("running %s: %w", program, err)
	}
	var major int
	if _, err := fmt.Sscanf(node.Version, "v%d", &major); err != nil || major < oldestNode {
		return node, fmt.Errorf("%s is version %s, and TypeScript plugins need Node %d or later; upgrade it", program, node.Version, oldestNode)
	}
	return node, nil
}

// limit turns on Node's permissions, for files alone: to forbid programs, threads or addons would break ordinary plugins.
func (n installed) limit(rules []access.Rule) []string {
	args := []string{"--experimental-permission"}
	if slices.Contains(n.Flags, "--permission") {
		args[0] = "--permission"
	}
	for _, flag := range []string{"--allow-child-process", "--allow-worker", "--allow-addons", "--allow-wasi", "--allow-net", "--no-warnings"} {
		if slices.Contains(n.Flags, flag) {
			args = append(args, flag)
		}
	}
	// Node aborts on a path that it has already, and on one that is the start of an earlier one.
	rules = slices.DeleteFunc(slices.Clone(rules), func(rule access.Rule) bool {
		return rule.Split || rule.Path == "/proc" // The server's environment is a file there.
	})
	slices.SortFunc(rules, func(a, b access.Rule) int { return strings.Compare(a.Path, b.Path) })
	for mode, flag := range []string{access.Read: "--allow-fs-read=", access.Write: "--allow-fs-write="} {
		var given []string
		for _, rule := range rules {
			covers := func(earlier string) bool { return access.Within(rule.Path, earlier) }
			if flag != "" && rule.Mode >= access.Mode(mode) && !slices.ContainsFunc(given, covers) {
				given, args = append(given, rule.Path), append(args, flag+rule.Path)
				if !disk.Exists(rule.Path) { // Node would take it for a file.
					args = append(args, flag+filepath.Join(rule.Path, "*"))
				}
			}
		}
	}
	return args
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
