// Package build makes an elizago binary with Go plugins linked in, and runs a
// TypeScript plugin's own build.
package build

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"

	"github.com/elizago/elizago/internal/platform/gotool"
)

// These match the compiler's complaints: about a package that is no plugin, and a file's relative name.
var (
	wrongShape  = regexp.MustCompile(`linked\.go:.*(plugin\d+\.Plugin|is a program)`)
	outsideFile = regexp.MustCompile(`(?m)^\.\.[/\\][^:\n]+`)
)

// Binary is an elizago to be built, for the GOOS and GOARCH of the environment.
type Binary struct {
	Plugins []Plugin
	// Version is what its version command prints.
	Version string
	// Output is a file, or a folder to put elizago in, as for go build -o.
	Output string
}

// Build compiles cmd/elizago in a module of its own, with one more file that adds the plugins.
func (b Binary) Build(ctx context.Context) error {
	output, err := filepath.Abs(b.Output)
	if err != nil {
		return err
	}
	if os.IsPathSeparator(b.Output[len(b.Output)-1]) {
		output += string(filepath.Separator)
	}
	dir, err := os.MkdirTemp("", "elizago-build-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := b.writeModule(dir); err != nil {
		return err
	}
	run := func(args ...string) error {
		_, err := gotool.Output(gotool.Bare(ctx, dir, "off", args...))
		return err
	}
	var queries []string
	for _, plugin := range b.Plugins {
		if plugin.Local == nil {
			queries = append(queries, plugin.Path+"@"+plugin.Version)
		}
	}
	if len(queries) > 0 {
		if err := run(append([]string{"get"}, queries...)...); err != nil {
			return err
		}
	}
	if err := run("build", "-mod=mod", "-buildvcs=false", "-o", output, "."); err != nil {
		return explain(err, dir)
	}
	return nil
}

// explain rewrites go's complaint for somebody who has never seen dir, where it ran.
func explain(err error, dir string) error {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	text := outsideFile.ReplaceAllStringFunc(err.Error(), func(name string) string { return filepath.Join(dir, name) })
	if wrongShape.MatchString(text) {
		text += "\nEach plugin's package must export func Plugin() elizago.Plugin"
	}
	return errors.New(text)
}

func (b Binary) writeModule(dir string) error {
	sdk, err := gotool.Dir()
	if err != nil {
		return err
	}
	goMod, sums, err := b.requirements(sdk)
	if err != nil {
		return err
	}
	return errors.Join(
		os.CopyFS(dir, os.DirFS(filepath.Join(sdk, "cmd", "elizago"))),
		os.WriteFile(filepath.Join(dir, "go.mod"), goMod, 0o600),
		os.WriteFile(filepath.Join(dir, "go.sum"), sums, 0o600),
		os.WriteFile(filepath.Join(dir, "linked.go"), b.linked(), 0o600),
	)
}

// requirements returns go.mod and go.sum. A local plugin brings its sums and its replacements.
func (b Binary) requirements(sdk string) (goMod, sums []byte, err error) {
	file, sums := &modfile.File{}, gotool.Sums()
	errs := []error{file.AddModuleStmt("elizago"), file.AddGoStmt(gotool.GoVersion())}
	folders := map[string]string{}
	for _, plugin := range b.Plugins {
		if plugin.Local == nil {
			continue
		}
		if other, taken := folders[plugin.Local.Path()]; taken && other != plugin.Local.Dir {
			return nil, nil, fmt.Errorf("%s and %s are both the module %s; leave one out, or rename it in its go.mod", other, plugin.Local.Dir, plugin.Local.Path())
		}
		folders[plugin.Local.Path()] = plugin.Local.Dir
		own, _ := os.ReadFile(filepath.Join(plugin.Local.Dir, "go.sum")) // Go looks up what is missing.
		sums = slices.Concat(sums, []byte("\n"), own)
		for _, r := range plugin.Local.File.Replace {
			target := r.New.Path
			if r.New.Version == "" && !filepath.IsAbs(target) {
				target = filepath.Join(plugin.Local.Dir, target)
			}
			errs = append(errs, file.AddReplace(r.Old.Path, r.Old.Version, target, r.New.Version))
		}
	}
	if folders[gotool.Path] == "" { // Otherwise it is a plugin in Elizago's own checkout.
		folders[gotool.Path] = sdk
	}
	for path, folder := range folders {
		_, major, _ := module.SplitPathVersion(path)
		version := module.ZeroPseudoVersion(module.PathMajorPrefix(major))
		if own := module.CanonicalVersion(b.Version); path == gotool.Path && own != "" && own != gotool.Version {
			// What plugins require would otherwise outrank a pseudo-version.
			version, errs = own, append(errs, file.AddExclude(path, gotool.Version))
		}
		errs = append(errs, file.AddRequire(path, version), file.AddReplace(path, "", folder, ""))
	}
	file.Cleanup()
	return modfile.Format(file.Syntax), sums, errors.Join(errs...)
}

// linked is the file that adds to the list in cmd/elizago.
func (b Binary) linked() []byte {
	var imports, calls bytes.Buffer
	for i, plugin := range b.Plugins {
		if slices.ContainsFunc(b.Plugins[:i], func(earlier Plugin) bool { return earlier.Path == plugin.Path }) {
			continue
		}
		fmt.Fprintf(&imports, "import plugin%d %q\n", i, plugin.Path)
		fmt.Fprintf(&calls, "\tplugins = append(plugins, plugin%d.Plugin())\n", i)
	}
	return fmt.Appendf(nil, "package main\n\n%s\nfunc init() {\n%s}\n", &imports, &calls)
}
