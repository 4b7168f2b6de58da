// Package registry reads and edits lists of plugins. A registry is a file in one
// of ElizaOS's two index formats, at a URL, in a folder or in a git repository.
package registry

import (
	"strings"

	"github.com/elizago/elizago/internal/platform/settings"
)

// Setting lists the registries, with commas between them.
const Setting = "ELIZAGO_REGISTRY"

// Configured returns the registries that the setting names. There is no default.
func Configured(env settings.Environment) []string {
	var places []string
	for place := range strings.SplitSeq(env[Setting], ",") {
		if place := strings.TrimSpace(place); place != "" {
			places = append(places, place)
		}
	}
	return places
}
