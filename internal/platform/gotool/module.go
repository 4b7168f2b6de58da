package gotool

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"go/version"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/elizago/elizago/internal/platform/disk"
	"github.com/elizago/elizago/internal/platform/source"
)

// Module is a Go module on disk.
type Module struct {
	Dir  string
	File *modfile.File
}

// FindModule returns the module that dir is in.
func FindModule(dir string) (Module, error) {
	dir, err := realPath(dir)
	if err != nil {
		return Module{}, err
	}
	root := dir
	for ; !disk.Exists(root, "go.mod"); root = filepath.Dir(root) {
		if root == filepath.Dir(root) {
			return Module{}, fmt.Errorf("%s has no go.mod; make a plugin with elizago create", dir)
		}
	}
	path := filepath.Join(root, "go.mod")
	data, err := os.ReadFile(path)
	if err != nil {
		return Module{}, err
	}
	file, err := modfile.Parse(path, data, nil)
	if err == nil && file.Module == nil {
		err = fmt.Errorf("%s has no module line", path)
	}
	return Module{Dir: root, File: file}, err
}

// Path is the module's name.
func (m Module) Path() string { return m.File.Module.Mod.Path }

func (m Module) needsSDK() bool {
	return slices.ContainsFunc(m.File.Require, func(r *modfile.Require) bool { return r.Mod.Path == Path })
}

// GoVersion is the oldest Go that builds Elizago, such as 1.26.0.
func GoVersion() string {
	data, _ := source.Parts["."].ReadFile("go.mod") // The compiler has read it too.
	file, _ := modfile.ParseLax("go.mod", data, nil)
	return file.Go.Version
}

// Sums is Elizago's go.sum. With it, go needs no network for what is in its module cache.
func Sums() []byte {
	data, _ := source.Parts["."].ReadFile("go.sum") // It is embedded by name.
	return data
}

const workspaceHeader = "// Written by elizago, for this machine alone. Delete this line to keep your edits.\n"

// workspace is a go.work that joins the module, found at use, to Elizago's source.
func (m Module) workspace(use string) ([]byte, error) {
	sdk, err := Dir()
	if err != nil {
		return nil, err
	}
	language := GoVersion()
	if m.File.Go != nil && version.Compare("go"+m.File.Go.Version, "go"+language) > 0 {
		language = m.File.Go.Version
	}
	return fmt.Appendf(nil, "%s\ngo %s\n\nuse %s\n\nreplace %s => %s\n", workspaceHeader, language, modfile.AutoQuote(use), Path, modfile.AutoQuote(sdk)), nil
}

// privateWorkspace returns the path of a go.work in the user's cache.
func (m Module) privateWorkspace() (string, error) {
	content, err := m.workspace(m.Dir)
	if err != nil {
		return "", err
	}
	sum := sha256.Sum256(content)
	path, err := cachePath("work", sum[:])
	if err != nil {
		return "", err
	}
	return path + ".work", writeWorkspace(path+".work", content)
}

// ShareWorkspace writes the go.work that makes the author's own go command and editor work.
// It holds a path of this machine, so it is written only where .gitignore names it.
func (m Module) ShareWorkspace() error {
	ignored, _ := os.ReadFile(filepath.Join(m.Dir, ".gitignore")) // Without one, nothing is ignored.
	isWorkspace := func(line string) bool { return strings.Trim(line, "/*") == "go.work" }
	if !m.needsSDK() || !slices.ContainsFunc(strings.Fields(string(ignored)), isWorkspace) {
		return nil
	}
	content, err := m.workspace(".")
	if err != nil {
		return err
	}
	return writeWorkspace(filepath.Join(m.Dir, "go.work"), content)
}

// writeWorkspace leaves alone a file that is current, or that somebody else wrote.
func writeWorkspace(path string, content []byte) error {
	old, err := os.ReadFile(path)
	if !errors.Is(err, fs.ErrNotExist) && (bytes.Equal(old, content) || !bytes.HasPrefix(old, []byte(workspaceHeader))) {
		return err
	}
	if err := disk.Replace(path+".sum", Sums(), 0o644); err != nil {
		return err
	}
	return disk.Replace(path, content, 0o644)
}

// Tidy is go get with the queries, if there are any, and then go mod tidy. Neither of
// those knows workspaces, so they work on a copy of go.mod that replaces Elizago's module.
func (m Module) Tidy(ctx context.Context, queries []string) error {
	sdk, err := Dir()
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "elizago-tidy-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	draft := Module{Dir: scratch, File: m.File}
	// A replacement of the author's own stays, and so does the module that is Elizago.
	borrow := m.Path() != Path && !slices.ContainsFunc(m.File.Replace, func(r *modfile.Replace) bool { return r.Old.Path == Path })
	if borrow {
		if !m.needsSDK() {
			m.File.AddNewRequire(Path, Version, false)
		}
		if err := m.File.AddReplace(Path, "", sdk, ""); err != nil {
			return err
		}
	}
	sums, _ := os.ReadFile(filepath.Join(m.Dir, "go.sum")) // A new plugin has none.
	if err := draft.save(slices.Concat(Sums(), sums)); err != nil {
		return err
	}

	copied := "-modfile=" + filepath.Join(scratch, "go.mod")
	if len(queries) > 0 {
		if _, err := Output(Bare(ctx, m.Dir, "off", append([]string{"get", copied, "--"}, queries...)...)); err != nil {
			return err
		}
	}
	if _, err := Output(Bare(ctx, m.Dir, "off", "mod", "tidy", copied)); err != nil {
		return err
	}

	tidied, err := FindModule(scratch)
	if err != nil {
		return err
	}
	m.File = tidied.File
	sums, err = os.ReadFile(filepath.Join(scratch, "go.sum"))
	if borrow {
		err = errors.Join(err, m.File.DropReplace(Path, ""))
	}
	if err != nil {
		return err
	}
	return errors.Join(m.save(sums), m.ShareWorkspace())
}

// save writes go.mod and go.sum.
func (m Module) save(sums []byte) error {
	m.File.Cleanup()
	goMod := modfile.Format(m.File.Syntax)
	return errors.Join(disk.Replace(filepath.Join(m.Dir, "go.sum"), sums, 0o644), disk.Replace(filepath.Join(m.Dir, "go.mod"), goMod, 0o644))
}
