package bootstrap

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/plugins/bootstrap/internal/lookup"
)

const (
	maxWorldSettings = 50
	maskedSecret     = "[redacted]"
)

// worldSetting is an entry of a world's "settings" metadata, in ElizaOS's layout.
type worldSetting struct {
	Key              string `json:"-"`
	Name             string `json:"name"`
	Description      string `json:"description"`
	UsageDescription string `json:"usageDescription"`
	// Value is nil until it is set, and then a string or a boolean.
	Value     any      `json:"value"`
	Required  bool     `json:"required"`
	Public    bool     `json:"public"`
	Secret    bool     `json:"secret"`
	DependsOn []string `json:"dependsOn,omitempty"`
}

var settingsProvider = elizago.Provider{
	Name:        "SETTINGS",
	Description: "The settings of this world",
	Stable:      true,
	Get: func(ctx context.Context, turn *elizago.Turn) (elizago.ProviderResult, error) {
		world, err := worldOf(ctx, turn)
		if err != nil {
			return elizago.ProviderResult{}, err
		}
		settings := declaredSettings(world)
		configuring := turn.Room.Type.Direct() && world.Role(turn.Message.EntityID) == elizago.RoleOwner
		if !configuring {
			settings = slices.DeleteFunc(settings, func(s worldSetting) bool { return !s.Public || s.Secret || !s.isSet() })
		}
		shown, lines := map[string]worldSetting{}, []string{}
		for _, setting := range first(settings, maxWorldSettings) {
			if setting.Secret && setting.isSet() {
				setting.Value = maskedSecret
			}
			shown[setting.Key], lines = setting, append(lines, setting.describe())
		}
		text := section("Settings", bullets(lines))
		if slices.ContainsFunc(settings, worldSetting.isMissing) {
			text += "\nAsk for the required ones that are not set, and save each answer with UPDATE_SETTINGS."
		}
		return elizago.ProviderResult{Text: text, Values: map[string]any{"settings": text}, Data: map[string]any{"settings": shown}}, nil
	},
}

// declaredSettings sorts them by key. Plugins keep other things in the same
// object, so an entry without a name is not a setting.
func declaredSettings(world elizago.World) []worldSetting {
	entries, _ := world.Metadata["settings"].(map[string]any)
	var settings []worldSetting
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		if setting, err := lookup.Decode[worldSetting](entries[key]); err == nil && setting.Name != "" {
			setting.Key = key
			settings = append(settings, setting)
		}
	}
	return settings
}

func (s worldSetting) isSet() bool     { return s.Value != nil }
func (s worldSetting) isMissing() bool { return s.Required && !s.isSet() }

func (s worldSetting) describe() string {
	state := "not set"
	if s.isSet() {
		state = fmt.Sprintf("%.256q", fmt.Sprint(s.Value))
	} else if s.Required {
		state = "required, not set"
	}
	return oneLine(fmt.Sprintf("%s (%s): %s. %s %s", s.Key, s.Name, state, s.Description, s.UsageDescription))
}
