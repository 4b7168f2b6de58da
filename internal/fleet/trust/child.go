package trust

import (
	"slices"

	"github.com/elizago/elizago"
)

// Child judges what a plugin in a sandbox changes about its agent. No setting lifts this.
type Child struct{}

// Steers reports whether a setting names a file, a program or an address. The server
// would reach any address as itself, its own API included.
func (Child) Steers(name string, value any) bool {
	return slices.ContainsFunc(leavesOf(elizago.Character{Settings: map[string]any{name: value}}), func(l leaf) bool {
		return l.danger() != "" || l.isAddress()
	})
}

// WithoutFiles returns a character without the knowledge files that before does not name.
func (Child) WithoutFiles(c, before elizago.Character) elizago.Character {
	c.Knowledge = slices.DeleteFunc(slices.Clone(c.Knowledge), func(entry elizago.Knowledge) bool {
		return entry.Path+entry.Directory != "" && !slices.Contains(before.Knowledge, entry)
	})
	c.Knowledge = asText(c.Knowledge, before.Knowledge)
	return c
}
