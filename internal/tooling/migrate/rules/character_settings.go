package rules

import (
	"slices"

	"github.com/elizago/elizago/internal/tooling/migrate/code"
)

// typedSettings had types of their own in a character's settings.
var typedSettings = []string{"imageSettings", "voice", "chains", "transcription", "model", "embeddingModel"}

// characterSettings reads from a character's settings what 0.x had at its top, and gives back the types that 1.x lacks.
func characterSettings(f *code.File) {
	for _, name := range []string{"clientConfig", "twitterProfile", "instagramProfile", "nft"} {
		for _, member := range f.Members(code.Character, name) {
			if member.IsTarget() {
				f.Block(member, "keep it in the character's settings", "a character no longer has %s", name)
			} else {
				f.Wrap(member.Field("object"), f.Compat("settingsOf"))
			}
		}
	}
	for _, settings := range f.Members(code.Character, "settings") {
		if _, name := settings.Parent.Member(); slices.Contains(typedSettings, name) && !settings.Parent.IsTarget() {
			f.Replace(settings, f.Compat("settingsOf")+"(", settings.Field("object"), ")")
		}
	}
}
