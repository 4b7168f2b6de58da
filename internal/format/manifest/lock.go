package manifest

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/elizago/elizago/internal/format/character"
	"github.com/elizago/elizago/internal/platform/disk"
)

const (
	// LockName is that of the file, in a project's folder.
	LockName = "elizago.lock"
	// StoreDir is the folder beside it that holds what is installed.
	StoreDir = ".elizago-plugins"

	lockFormat = 1
	maxBytes   = 32 << 20
)

// ValidName matches the names that a plugin can be installed under.
var ValidName = regexp.MustCompile(`^(@\w[\w.-]{0,100}/)?\w[\w.-]{0,200}$`)

// Kind is a way to get a plugin.
type Kind string

// The kinds. A Path is used where it lies, so nothing holds it to its checksum. A Copy is one of a folder.
const (
	NPM     Kind = "npm"
	Tarball Kind = "tarball"
	Git     Kind = "git"
	Module  Kind = "module"
	Path    Kind = "path"
	Copy    Kind = "copy"
)

// Origin is where a plugin and its updates come from.
type Origin struct {
	Kind   Kind   `json:"kind"`
	Source string `json:"source"`
	// Follows is a range, tag or branch. Without it, the latest release is meant.
	Follows string `json:"follows,omitempty"`
	// Folder is the plugin's within a repository.
	Folder string `json:"folder,omitempty"`
}

// Pin is one entry of a lock: a plugin, and all that it takes to get the same files again.
type Pin struct {
	Name     string   `json:"name"`
	Version  string   `json:"version,omitempty"`
	Language Language `json:"language,omitempty"`
	Origin
	// Revision is the npm version, module version or commit that was fetched.
	Revision string `json:"revision,omitempty"`
	Checksum string `json:"checksum,omitempty"`
	// Core is the version of @elizaos/core that it gets.
	Core string `json:"core,omitempty"`
	// Scripts says that its install scripts were run.
	Scripts   bool              `json:"scripts,omitempty"`
	Overrides map[string]string `json:"overrides,omitempty"`
	// Allowed has the paths that it asked for, if the operator agreed.
	Allowed Paths `json:"allowed,omitzero"`
	// Packages is that part of a package-lock.json, for its dependencies.
	Packages map[string]json.RawMessage `json:"packages,omitempty"`
}

// Home is the plugin's own folder in the store. Its name changes with what is
// pinned, so replacing the lock switches versions in one step.
func (p Pin) Home(project string) string {
	p.Origin, p.Allowed = Origin{Folder: p.Folder}, Paths{}
	pinned, _ := json.Marshal(p) // It was read from JSON.
	return filepath.Join(project, StoreDir, fmt.Sprintf("%s-%.6x", path.Base(p.Name), sha256.Sum256(pinned)))
}

// Code is the folder with the plugin's files, given its home.
func (p Pin) Code(home string) string {
	return filepath.Join(home, "source", path.Base(p.Name), p.Folder)
}

// Runnable is the folder or program to load, given its home.
func (p Pin) Runnable(home string) string {
	if p.Language == Go {
		return filepath.Join(home, path.Base(p.Name)+".exe")
	}
	return p.Code(home)
}

// Location is the folder or program to load, given the project's folder.
func (p Pin) Location(project string) string {
	if p.Kind == Path {
		return disk.From(project, p.Source)
	}
	return p.Runnable(p.Home(project))
}

// Lock is elizago.lock, which pins the plugins of a project.
type Lock struct {
	Format  int   `json:"format"`
	Plugins []Pin `json:"plugins"`
}

// ReadLock returns a folder's lock. One that is missing is empty.
func ReadLock(dir string) (Lock, error) {
	file, err := os.Open(filepath.Join(dir, LockName))
	if errors.Is(err, fs.ErrNotExist) {
		return Lock{}, nil
	} else if err != nil {
		return Lock{}, err
	}
	defer file.Close()
	var f Lock
	data, err := io.ReadAll(transform.NewReader(io.LimitReader(file, maxBytes+1), unicode.BOMOverride(transform.Nop)))
	if err == nil {
		err = f.decode(data)
	}
	if err != nil {
		return Lock{}, fmt.Errorf("%s: %w; restore it from version control, or delete it and add the plugins again", file.Name(), err)
	}
	return f, nil
}

func (f *Lock) decode(data []byte) error {
	switch err := json.Unmarshal(data, f); {
	case len(data) > maxBytes:
		return fmt.Errorf("it is over the limit of %d MiB", maxBytes>>20)
	case err != nil && bytes.Contains(data, []byte("\n<<<<<<<")):
		return errors.New("it has a merge conflict")
	case err != nil:
		return err
	case f.Format != lockFormat:
		return fmt.Errorf("it has format %d, and this Elizago reads %d", f.Format, lockFormat)
	}
	for i, p := range f.Plugins {
		switch {
		case !ValidName.MatchString(p.Name) || p.Folder != "" && !filepath.IsLocal(p.Folder):
			return fmt.Errorf("%.100q has an invalid name or folder", p.Name)
		case p.Source == "" || !slices.Contains([]Kind{NPM, Tarball, Git, Module, Path, Copy}, p.Kind):
			return fmt.Errorf("%s has no source of a known kind", p.Name)
		case p.Kind != Path && (p.Checksum == "" || p.Language != Go && p.Language != TypeScript):
			return fmt.Errorf("%s lacks a checksum or a language", p.Name)
		case slices.IndexFunc(f.Plugins, named(p.Name)) != i:
			return fmt.Errorf("%s is listed twice", p.Name)
		}
	}
	return nil
}

func named(name string) func(Pin) bool {
	return func(p Pin) bool { return character.SamePlugin(p.Name, name) }
}

// Find returns the entry with a name.
func (f Lock) Find(name string) (Pin, bool) {
	if at := slices.IndexFunc(f.Plugins, named(name)); at >= 0 {
		return f.Plugins[at], true
	}
	return Pin{}, false
}

// Remove drops the entry with a name.
func (f *Lock) Remove(name string) {
	f.Plugins = slices.DeleteFunc(slices.Clone(f.Plugins), named(name))
}

// Set adds or replaces an entry.
func (f *Lock) Set(p Pin) {
	f.Remove(p.Name)
	f.Plugins = append(f.Plugins, p)
	slices.SortFunc(f.Plugins, func(a, b Pin) int { return strings.Compare(a.Name, b.Name) })
}

// Encode returns the text of the file.
func (f Lock) Encode() ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(Lock{Format: lockFormat, Plugins: append([]Pin{}, f.Plugins...)})
	return text.Bytes(), err
}
