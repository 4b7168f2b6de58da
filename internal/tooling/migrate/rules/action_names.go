package rules

import (
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
)

// bootstrapActions are those that every agent has in 1.x.
var bootstrapActions = strings.Fields(`REPLY IGNORE NONE FOLLOW_ROOM UNFOLLOW_ROOM MUTE_ROOM UNMUTE_ROOM
	SEND_MESSAGE UPDATE_CONTACT CHOOSE_OPTION UPDATE_ROLE UPDATE_SETTINGS GENERATE_IMAGE`)

// actionNames reports a name that is taken. It does not choose another, as characters and examples use it.
func actionNames(f *code.File) {
	for _, action := range f.Actions() {
		name := action.Get("name")
		if name.Is("string") && slices.Contains(bootstrapActions, strings.Trim(name.Text(), `"'`)) {
			f.Advise(name, "give it another name, also in its examples", "bootstrap has an action %s too, and of two with one name only the first is loaded", name.Text())
		}
	}
}
