package registry

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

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
