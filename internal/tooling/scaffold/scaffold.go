// Package scaffold makes a new plugin, project or character from templates.
package scaffold

import (
	"bytes"
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"go/token"
	"image/png"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"text/template"
	"unicode"
	"unicode/utf8"

	"golang.org/x/mod/module"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/fleet/catalog"
	"github.com/elizago/elizago/internal/format/manifest"
	"github.com/elizago/elizago/internal/platform/gotool"
	"github.com/elizago/elizago/internal/tooling/build"
	"github.com/elizago/elizago/internal/tooling/ui"
)

//go:embed all:templates
var templates embed.FS

// Kind is what to make.
type Kind string

// The kinds, as --type names them.
const (
	Plugin  Kind = "plugin"
	Project Kind = "project"
	Agent   Kind = "agent"
)

// Request describes what to make.
type Request struct {
	Kind Kind
	// Path is the new folder, or for an agent the new file. Its last element is the name.
	Path string

	// The rest is for plugins.
	Language  manifest.Language
	Module    string
	NoInstall bool
	// Catalog has the names that a plugin cannot take.
	Catalog catalog.Catalog
}

// Check reports a name that will not do, or that is taken.
func (r Request) Check() error {
	if _, err := r.names(); err != nil {
		return err
	}
	if _, err := os.Lstat(r.target()); err == nil {
		return explain(r.target(), fs.ErrExist)
	}
	return nil
}

func (r Request) target() string {
	if r.Kind == Agent {
		return strings.TrimSuffix(filepath.Clean(r.Path), ".json") + ".json"
	}
	return filepath.Clean(r.Path)
}

// Create makes all of it or nothing, and returns its path. It replaces nothing.
func Create(ctx context.Context, r Request, out *ui.UI) (string, error) {
	n, err := r.names()
	if err != nil {
		return "", err
	}
	path := r.target()
	if r.Kind == Agent {
		return path, explain(path, render("templates/project/character.json.tmpl", path, n))
	}
	if err := os.Mkdir(path, 0o755); err != nil { //nolint:gosec // Source code, as the umask allows.
		return "", explain(path, err)
	}
	if err := r.fill(ctx, path, n, out); err != nil {
		return "", errors.Join(err, os.RemoveAll(path))
	}
	return path, nil
}

func explain(path string, err error) error {
	switch {
	case errors.Is(err, fs.ErrExist):
		return fmt.Errorf("%s exists already; choose another name", path)
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("there is no folder %s; make it first", filepath.Dir(path))
	}
	return err
}

func (r Request) fill(ctx context.Context, dir string, n names, out *ui.UI) error {
	if r.Kind == Project {
		return renderFolder("project", dir, n)
	}
	if err := errors.Join(renderFolder("plugin", dir, n), renderFolder(string(r.Language), dir, n), writeImages(dir)); err != nil {
		return err
	}
	if r.Language == manifest.Go {
		module, err := gotool.FindModule(dir)
		if err != nil {
			return err
		}
		return module.ShareWorkspace()
	}
	if r.NoInstall {
		return nil
	}
	err := out.Step("Installing dependencies", func() error { return build.InstallPackages(ctx, dir) })
	if err == nil {
		err = out.Step("Building", func() error { return build.TypeScript(ctx, dir) })
	}
	if err != nil {
		return fmt.Errorf("%w\nNothing was created; --no-install skips this step", err)
	}
	return nil
}

func renderFolder(folder, dir string, n names) error {
	root := "templates/" + folder
	return fs.WalkDir(templates, root, func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(dir, strings.TrimSuffix(strings.TrimPrefix(name, root), ".tmpl"))
		if err != nil {
			return err
		} else if entry.IsDir() {
			return os.MkdirAll(path, 0o755) //nolint:gosec // Source code, as the umask allows.
		}
		return render(name, path, n)
	})
}

func writeImages(dir string) error {
	if err := os.Mkdir(filepath.Join(dir, "images"), 0o755); err != nil { //nolint:gosec // As the umask allows.
		return err
	}
	for name, size := range imageSizes {
		var file bytes.Buffer
		if err := errors.Join(png.Encode(&file, placeholder(size)), writeNew(filepath.Join(dir, name), file.Bytes())); err != nil {
			return err
		}
	}
	return nil
}

func writeNew(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644) //nolint:gosec // As the umask allows.
	if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err := errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

// render fills in a template, as a new file at path.
func render(name, path string, n names) error {
	page, err := template.New(filepath.Base(name)).Funcs(template.FuncMap{
		"newID":      elizago.NewID,
		"sdk":        func() string { return gotool.Path },
		"sdkVersion": func() string { return gotool.Version },
		"goVersion":  gotool.GoVersion,
	}).ParseFS(templates, name, "templates/agentconfig.tmpl")
	if err != nil {
		return err
	}
	var text bytes.Buffer
	if err := page.Execute(&text, n); err != nil {
		return err
	}
	return writeNew(path, text.Bytes())
}

// ModulePrefix goes before the name of a Go plugin that is given no module path.
const ModulePrefix = "example.com/"

const maxName = 64

// names are what the templates fill in. They hold nothing that JSON, YAML or code would quote.
type names struct {
	Name string
	// Agent is a character's name.
	Agent string
	// Prefix begins a plugin's settings.
	Prefix string

	IsGo                        bool
	Module, Package, Repository string
}

func (r Request) names() (names, error) {
	n := names{Name: filepath.Base(r.Path), IsGo: r.Language == manifest.Go}
	// The first pattern suits npm, a module path, a Go package and a variable alike.
	pattern, rule := `^[a-z][a-z0-9]*([-_][a-z0-9]+)*$`, "lower-case letters, digits and hyphens, as in my-plugin"
	if r.Kind != Plugin {
		n.Name = strings.TrimSuffix(n.Name, ".json")
		pattern, rule = `^[\pL\pN][\pL\pM\pN '._-]*$`, "letters, digits, spaces and hyphens"
	}
	if !regexp.MustCompile(pattern).MatchString(n.Name) || utf8.RuneCountInString(n.Name) > maxName {
		return n, fmt.Errorf("%q will not do as a name; use up to %d %s", n.Name, maxName, rule)
	}
	if r.Kind == Plugin && r.Catalog.AlwaysLoads(n.Name) {
		return n, fmt.Errorf("every agent has a plugin called %s; choose another name", n.Name)
	}
	first, size := utf8.DecodeRuneInString(n.Name)
	n.Agent = string(unicode.ToUpper(first)) + n.Name[size:]

	short := strings.TrimPrefix(n.Name, "plugin-")
	if !unicode.IsLetter(rune(short[0])) {
		short = n.Name
	}
	n.Prefix = strings.ToUpper(strings.ReplaceAll(short, "-", "_"))
	if r.Kind != Plugin || !n.IsGo {
		return n, nil
	}

	n.Package = strings.NewReplacer("-", "", "_", "").Replace(short)
	if token.IsKeyword(n.Package) || slices.Contains([]string{"main", "init", "documentation"}, n.Package) {
		n.Package += "plugin"
	}
	n.Module = cmp.Or(r.Module, ModulePrefix+n.Name)
	if err := module.CheckPath(n.Module); err != nil {
		return n, fmt.Errorf("%w; give one such as --module github.com/you/my-plugin", err)
	}
	parts := strings.Split(n.Module, "/")
	if slices.Contains(parts, "internal") || slices.Contains(parts, "vendor") || n.Module == gotool.Path {
		return n, fmt.Errorf("a module called %s could not be imported; choose another with --module", n.Module)
	}
	if parts[0] == "github.com" && len(parts) == 3 {
		n.Repository = "https://" + n.Module
	}
	return n, nil
}
