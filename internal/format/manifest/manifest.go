// Package manifest reads the files that describe plugins. A plugin's own is package.json for TypeScript,
// or plugin.json, which has the same keys, for Go. A project's is elizago.lock, which pins those that it has installed.
package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/elizago/elizago"
)

// Language is what a plugin is written in.
type Language string

// The languages, as --lang names them.
const (
	Go         Language = "go"
	TypeScript Language = "ts"
)

// File names the manifest of a plugin in this language.
func (l Language) File() string {
	if l == Go {
		return "plugin.json"
	}
	return "package.json"
}

// ErrNone means that a folder has no manifest.
var ErrNone = errors.New("it has no plugin.json and no package.json; make a plugin with elizago create")

// Manifest describes a plugin.
type Manifest struct {
	Dir      string   `json:"-"`
	Language Language `json:"-"`

	Name        string     `json:"name"`
	Version     string     `json:"version"`
	Description string     `json:"description"`
	Repository  Repository `json:"repository"`
	// AgentConfig is nil if the manifest has none.
	AgentConfig *AgentConfig `json:"agentConfig"`
}

// Repository is a URL, which npm also lets stand in an object.
type Repository string

// UnmarshalJSON reads either form.
func (r *Repository) UnmarshalJSON(data []byte) error {
	var object struct{ URL string }
	if json.Unmarshal(data, &object) == nil {
		*r = Repository(object.URL)
		return nil
	}
	return json.Unmarshal(data, (*string)(r))
}

// AgentConfig is ElizaOS's part of a manifest.
type AgentConfig struct {
	PluginType string `json:"pluginType"`
	// Paths is Elizago's addition: what the plugin asks to reach beyond its sandbox.
	Paths      Paths `json:"paths"`
	Parameters map[string]struct {
		Description  string `json:"description"`
		Required     bool   `json:"required"`
		Sensitive    bool   `json:"sensitive"`
		Default      any    `json:"default"`
		DefaultValue any    `json:"defaultValue"`
	} `json:"pluginParameters"`
}

// Paths are files and folders. They start at the working folder, or with ~ at the user's home.
type Paths struct {
	Read  []string `json:"read,omitempty"`
	Write []string `json:"write,omitempty"`
}

// Read returns the manifest of a folder.
func Read(dir string) (Manifest, error) {
	for _, language := range []Language{Go, TypeScript} {
		m := Manifest{Dir: dir, Language: language}
		if err := Decode(dir, language, &m); !errors.Is(err, fs.ErrNotExist) {
			return m, err
		}
	}
	return Manifest{}, fmt.Errorf("%s: %w", dir, ErrNone)
}

// Decode reads a folder's manifest into a struct of the keys that the caller needs.
func Decode(dir string, language Language, keys any) error {
	path := filepath.Join(dir, language.File())
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), keys); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// Paths returns what the manifest asks to reach.
func (m Manifest) Paths() Paths {
	if m.AgentConfig == nil {
		return Paths{}
	}
	return m.AgentConfig.Paths
}

// Parameters lists the settings that the manifest declares, by name.
func (m Manifest) Parameters() []elizago.Parameter {
	if m.AgentConfig == nil {
		return nil
	}
	var parameters []elizago.Parameter
	for _, name := range slices.Sorted(maps.Keys(m.AgentConfig.Parameters)) {
		p := m.AgentConfig.Parameters[name]
		standard := elizago.Setting{Value: p.Default}
		if p.Default == nil {
			standard.Value = p.DefaultValue
		}
		parameters = append(parameters, elizago.Parameter{Name: name, Description: p.Description, Required: p.Required, Sensitive: p.Sensitive, Default: standard.String()})
	}
	return parameters
}
