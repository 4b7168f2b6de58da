// Package gotool runs the go command on plugins. Their go.mod requires Elizago's module,
// and they get it from the source that this binary carries, not from a proxy.
package gotool

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const (
	// Path is that of Elizago's module.
	Path = "github.com/elizago/elizago"
	// Version is the one that a plugin requires. Whichever it is, it gets the binary's.
	Version = "v0.0.0"
)

// Command returns a go command that works in dir, and changes no file of its module. Only
// in the module of the working folder, it keeps the author's git-ignored go.work current.
//
// It runs in a workspace, which suits build, test, list and vet, but not get or mod tidy.
func Command(ctx context.Context, dir string, args ...string) (*exec.Cmd, error) {
	module, err := FindModule(dir)
	if err != nil {
		return nil, err
	}
	if !module.needsSDK() {
		return Bare(ctx, dir, "off", args...)
	}
	workspace, err := module.privateWorkspace()
	if err != nil {
		return nil, err
	}
	if current, err := FindModule("."); err == nil && current.Dir == module.Dir {
		if err := module.ShareWorkspace(); err != nil {
			return nil, err
		}
	}
	return Bare(ctx, dir, workspace, args...)
}

// Bare returns a go command with the given GOWORK, and nothing else prepared.
func Bare(ctx context.Context, dir, workspace string, args ...string) (*exec.Cmd, error) {
	cmd := exec.CommandContext(ctx, "go", args...) //nolint:gosec // The arguments are our own.
	if cmd.Err != nil {
		return nil, errors.New("a Go plugin needs Go on PATH; install it from https://go.dev/dl")
	}
	// Go compares the working folder with the workspace's by name.
	dir, err := realPath(dir)
	cmd.Dir = dir
	cmd.Env = append(cmd.Environ(), "GOWORK="+workspace)
	return cmd, err
}

// Output runs what [Command] or [Bare] returned. An error has what go printed.
func Output(cmd *exec.Cmd, err error) (string, error) {
	if err != nil {
		return "", err
	}
	var problems bytes.Buffer
	cmd.Stderr = &problems
	output, err := cmd.Output()
	if err == nil {
		return strings.TrimSpace(string(output)), nil
	}
	said := strings.TrimSpace(problems.String())
	switch {
	case said == "":
		return "", fmt.Errorf("go %s failed: %w", cmd.Args[1], err)
	case strings.Contains(said, "no required module provides package"):
		said += "\nIn a plugin's folder, elizago tidy does the work of go get."
	}
	return "", fmt.Errorf("go %s failed:\n%s", cmd.Args[1], said)
}

// Package returns the name and the import path of the package in dir.
func Package(ctx context.Context, dir string) (name, path string, err error) {
	line, err := Output(Command(ctx, dir, "list", "-find", "-f", "{{.Name}} {{.ImportPath}}", "."))
	name, path, _ = strings.Cut(line, " ")
	return name, path, err
}

const childMain = `package main

import (
	"` + Path + `/child"
	plugin %q
)

func main() { child.Serve(plugin.Plugin()) }
`

// BuildChild builds the plugin in dir as a program for this machine. The package is either
// main, or exports Plugin. Go's own cache makes that quick when nothing has changed.
func BuildChild(ctx context.Context, dir, output string) error {
	name, path, err := Package(ctx, dir)
	if err != nil {
		return err
	}
	target := "."
	if name != "main" {
		target = output + ".go"
		if err := os.WriteFile(target, fmt.Appendf(nil, childMain, path), 0o600); err != nil {
			return err
		}
	}
	withC, err := Output(Command(ctx, dir, "list", "-e", "-deps", "-f", "{{if and .CgoFiles (not .Standard)}}{{.ImportPath}}{{end}}", "."))
	if err != nil {
		return err
	}
	build, err := Command(ctx, dir, "build", "-buildvcs=false", "-o", output, target)
	// The C compiler is in no sandbox, and puts any file into the program that its code names.
	if err == nil && withC != "" && os.Getenv("CGO_ENABLED") == "" {
		build.Env = append(build.Env, "CGO_ENABLED=0")
		if _, err := Output(build, nil); err != nil {
			return fmt.Errorf("%w\n%s uses cgo, which can read any of your files; if you trust it, set CGO_ENABLED=1", err, strings.Fields(withC)[0])
		}
		return nil
	}
	_, err = Output(build, err)
	if err != nil && strings.Contains(err.Error(), filepath.Base(target)+":") && name != "main" {
		return fmt.Errorf("package %s must export func Plugin() elizago.Plugin: %w", name, err)
	}
	return err
}

func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}
