package cli

import (
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/fleet/catalog"
	"github.com/elizago/elizago/plugins/bootstrap"
	"github.com/elizago/elizago/plugins/standard"
)

func newCatalog(linked []elizago.Plugin) catalog.Catalog {
	return catalog.Catalog{First: bootstrap.Plugin(), Linked: slices.Concat(linked, standard.Plugins())}
}

// defaultCharacter is the agent when no file is given. It goes on no platform unasked.
func defaultCharacter(available catalog.Catalog) elizago.Character {
	character := elizago.Character{
		Name:   "Eliza",
		System: "You are Eliza, a helpful assistant. Be brief and honest, and say so when you do not know.",
	}
	for _, plugin := range available.OfKind(elizago.PluginGeneral) {
		character.Plugins = append(character.Plugins, plugin.Name)
	}
	return character
}
