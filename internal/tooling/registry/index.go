package registry

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/elizago/elizago/internal/format/manifest"
	"github.com/elizago/elizago/internal/tooling/ui"
)

// Limits on an index. ElizaOS's last had 372 entries in 330 kB, five levels deep.
const (
	maxIndexBytes = 16 << 20
	maxBrackets   = 500_000
)

// Compatibility is the line of ElizaOS that a plugin is written for.
type Compatibility string

// What a registry can say about an entry, and what the binary knows better.
const (
	BuiltIn Compatibility = "built in"
	Native  Compatibility = "Go"
	V1      Compatibility = "1.x"
	Alpha   Compatibility = "2.0 alpha"
	V0Only  Compatibility = "0.x only"
	Unknown Compatibility = "unknown"
)

// Entry is one plugin. Its text is safe to print.
type Entry struct {
	Name          string        `json:"name"`
	Compatibility Compatibility `json:"compatibility"`
	Description   string        `json:"description,omitempty"`
	// Source is github:OWNER/REPO[#REF[:FOLDER]], or a git URL.
	Source string `json:"source,omitempty"`
	// NPMVersion and Branch are those for Compatibility, where the registry knows them.
	NPMVersion string   `json:"npmVersion,omitempty"`
	Branch     string   `json:"branch,omitempty"`
	Homepage   string   `json:"homepage,omitempty"`
	Topics     []string `json:"topics,omitempty"`
	Stars      int      `json:"stars,omitempty"`
	Registry   string   `json:"registry,omitempty"`
}

// generated is an entry of generated-registry.json. Any part may be null.
type generated struct {
	Git struct {
		Repo      string
		V1, Alpha struct{ Branch string }
	}
	NPM                   struct{ V1, Alpha string }
	Supports              struct{ V0, V1, Alpha bool }
	Description, Homepage string
	Topics                []string
	Stars                 int `json:"stargazers_count"`
}

func (g generated) entry() Entry {
	e := Entry{Compatibility: Unknown, Description: g.Description, Homepage: g.Homepage, Topics: g.Topics, Stars: g.Stars, Source: g.Git.Repo}
	if repository, _, _ := strings.Cut(e.Source, "#"); strings.Count(repository, "/") == 1 && !strings.Contains(repository, ":") {
		e.Source = "github:" + e.Source
	}
	switch {
	case g.Supports.V1:
		e.Compatibility, e.NPMVersion, e.Branch = V1, g.NPM.V1, g.Git.V1.Branch
	case g.Supports.Alpha:
		e.Compatibility, e.NPMVersion, e.Branch = Alpha, g.NPM.Alpha, g.Git.Alpha.Branch
	case g.Supports.V0:
		e.Compatibility = V0Only
	}
	return e
}

func parseTree(text []byte) (hujson.Value, error) {
	// The parser recurses, and has no limit of its own.
	if len(text) > maxIndexBytes || bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) > maxBrackets {
		return hujson.Value{}, fmt.Errorf("the index is over the limit of %d MiB or %d lists and objects; split it", maxIndexBytes>>20, maxBrackets)
	}
	tree, err := hujson.Parse(text)
	if err != nil {
		return tree, fmt.Errorf("the index is not JSON: %.200s", ui.Line(strings.TrimPrefix(err.Error(), "hujson: ")))
	}
	if _, ok := tree.Value.(*hujson.Object); !ok {
		return tree, errors.New(`the index must be an object, as in {"NAME": "github:OWNER/REPO"}`)
	}
	return tree, nil
}

// parse reads either format. One bad entry does not spoil the others, and is named in Skipped.
func parse(data []byte) (found listing, err error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return listing{}, err
	}
	tree, err := parseTree(append(text, '\n'))
	if err != nil {
		return listing{}, err
	}
	if inner := tree.Find("/registry"); inner != nil && inner.Value.Kind() == '{' {
		tree = *inner
	}
	tree.Standardize()
	var values map[string]json.RawMessage
	if err := json.Unmarshal(tree.Pack(), &values); err != nil {
		return listing{}, err
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		if entry, ok := parseEntry(strings.TrimSpace(name), values[name]); ok {
			found.Entries = append(found.Entries, entry)
		} else {
			found.Skipped = append(found.Skipped, name)
		}
	}
	if len(found.Entries) == 0 && len(found.Skipped) > 0 {
		return listing{}, errors.New(`the file lists no plugins; an index looks like {"NAME": "github:OWNER/REPO"}`)
	}
	return found, nil
}

func parseEntry(name string, value json.RawMessage) (Entry, bool) {
	e := Entry{Compatibility: Unknown}
	if json.Unmarshal(value, &e.Source) != nil {
		var g generated
		if json.Unmarshal(value, &g) != nil {
			return e, false
		}
		e = g.entry()
	}
	e.Name = name
	for _, text := range []*string{&e.Description, &e.Source, &e.NPMVersion, &e.Branch, &e.Homepage} {
		*text = ui.Line(*text)
	}
	for i, topic := range e.Topics {
		e.Topics[i] = ui.Line(topic)
	}
	return e, manifest.ValidName.MatchString(name) && cmp.Or(e.Source, e.NPMVersion) != ""
}

// fold gives the spellings of one name a common form.
func fold(name string) string {
	return strings.Replace(strings.ToLower(name), "@elizaos-plugins/", "@elizaos/", 1)
}

// ErrNotListed means that no entry has the name.
var ErrNotListed = errors.New("no plugin has that name")

// Index is the entries of all registries.
type Index []Entry

// Find returns the entry that a name stands for.
func (index Index) Find(name string) (Entry, error) {
	return Match(index, func(e Entry) string { return e.Name }, name)
}

// Match finds an item by its full name, in either of ElizaOS's scopes, or by a
// short one that only it has: @elizaos/plugin-pdf is also plugin-pdf and pdf.
func Match[T any](items []T, nameOf func(T) string, name string) (match T, err error) {
	var candidates []string
	for _, item := range items {
		full, wanted := fold(nameOf(item)), fold(name)
		if full == wanted {
			return item, nil
		}
		base := path.Base(full)
		if slices.Contains([]string{wanted, "plugin-" + wanted, "client-" + wanted, "adapter-" + wanted}, base) {
			match, candidates = item, append(candidates, nameOf(item))
		}
	}
	switch len(candidates) {
	case 0:
		return match, fmt.Errorf("%s: %w", name, ErrNotListed)
	case 1:
		return match, nil
	}
	return match, fmt.Errorf("%s could be any of these; give the full name:\n  %s", name, strings.Join(candidates, "\n  "))
}

// Search returns the entries that have every word, first those that have them in their name.
func (index Index) Search(query string) Index {
	hasAll := func(text string) bool {
		return !slices.ContainsFunc(strings.Fields(fold(query)), func(word string) bool { return !strings.Contains(fold(text), word) })
	}
	var byName, others Index
	for _, e := range index {
		if hasAll(e.Name) {
			byName = append(byName, e)
		} else if hasAll(e.Name + " " + e.Description + " " + strings.Join(e.Topics, " ")) {
			others = append(others, e)
		}
	}
	return append(byName, others...)
}
