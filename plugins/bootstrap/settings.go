package bootstrap

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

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
		configuring := len(settings) > 0 && askersRole(ctx, turn, world) == elizago.RoleOwner && inPrivate(ctx, turn)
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

const (
	maxSettingValue = 8192
	// minDistinctSecret is the length from which a secret is not mistaken for other text.
	minDistinctSecret = 6
)

type settingArgs struct {
	Key   string `json:"key"`
	Value string `json:"value" jsonschema:"exactly as given; empty clears it"`
}

var (
	errNotPrivate = errors.New("settings are changed in private; write to the agent directly")
	errNoSettings = errors.New("this world declares no settings that this person may change here; an owner changes them in private")
)

// updateSettings gives the whole answer itself, so that the model has no occasion to repeat a secret.
func updateSettings() elizago.Action {
	const name = "UPDATE_SETTINGS"
	action := elizago.NewAction(name, "Save the value of one listed setting.", func(ctx context.Context, turn *elizago.Turn, args settingArgs) (elizago.Result, error) {
		confirmation, err := saveSetting(ctx, turn, args)
		if err != nil {
			return elizago.Result{}, err
		}
		// Naming the action keeps the model's thought, which may quote the value, off the reply.
		_, err = turn.Reply(ctx, elizago.Content{Text: confirmation, Actions: []string{name}})
		return elizago.Result{Text: confirmation}, err
	})
	action.Similes = []string{"UPDATE_SETTING", "SAVE_SETTING", "SET_CONFIGURATION", "CONFIGURE"}
	action.SuppressInitialMessage, action.Transient, action.Verbatim = true, true, []string{"value"}
	action.Validate = func(ctx context.Context, turn *elizago.Turn) error {
		if shown, _ := turn.State.Providers[settingsProvider.Name].Data["settings"].(map[string]worldSetting); len(shown) == 0 {
			return errNoSettings
		}
		if !inPrivate(ctx, turn) {
			return errNotPrivate
		}
		_, err := ownedWorld(ctx, turn)
		return err
	}
	return action
}

func saveSetting(ctx context.Context, turn *elizago.Turn, args settingArgs) (confirmation string, err error) {
	world, err := ownedWorld(ctx, turn)
	if err != nil {
		return "", err
	}
	setting, err := findSetting(declaredSettings(world), args.Key)
	if err != nil {
		return "", err
	}
	value, err := storableValue(ctx, turn, setting, strings.TrimSpace(args.Value))
	if err != nil {
		return "", err
	}
	err = editOwnedWorld(ctx, turn, func(world *elizago.World) error {
		settings := declaredSettings(*world)
		if !slices.ContainsFunc(settings, func(s worldSetting) bool { return s.Key == setting.Key && s.Secret == setting.Secret }) {
			return fmt.Errorf("%s was declared anew just now; give its value again", setting.Key)
		}
		if err := checkDependencies(setting, settings); err != nil && value != nil {
			return err
		}
		// In place, which keeps the keys that only the declaring plugin knows.
		world.Metadata["settings"].(map[string]any)[setting.Key].(map[string]any)["value"] = value
		confirmation = join(" ", "Updated "+setting.Name+".", describeMissing(*world))
		return nil
	})
	return confirmation, err
}

func findSetting(settings []worldSetting, key string) (worldSetting, error) {
	at := slices.IndexFunc(settings, func(s worldSetting) bool { return s.Key == key })
	if at < 0 {
		at = slices.IndexFunc(settings, func(s worldSetting) bool { return isAmong(key, []string{s.Key, s.Name}) })
	}
	if at < 0 {
		keys := describeEach(first(settings, maxWorldSettings), func(s worldSetting) string { return s.Key })
		return worldSetting{}, fmt.Errorf("this world has no setting %.64q; it has %s", key, strings.Join(keys, ", "))
	}
	return settings[at], nil
}

// storableValue returns nil, a boolean or a string. A secret is masked in the
// conversation first, in case the update is then refused.
func storableValue(ctx context.Context, turn *elizago.Turn, setting worldSetting, text string) (any, error) {
	_, isSwitch := setting.Value.(bool)
	switch {
	case text == "":
		return nil, nil
	case len(text) > maxSettingValue:
		return nil, fmt.Errorf("the value has %d bytes; shorten it to %d", len(text), maxSettingValue)
	case setting.Secret:
		return turn.Runtime.Encrypt(text), maskSecret(ctx, turn, text)
	case isSwitch:
		on, err := strconv.ParseBool(text)
		if err != nil {
			return nil, fmt.Errorf("%s is a switch; give true or false", setting.Key)
		}
		return on, nil
	}
	return text, nil
}

// maskSecret covers the recent messages too, as the owner may have given the
// secret in one and confirmed it in the next.
func maskSecret(ctx context.Context, turn *elizago.Turn, secret string) error {
	w, err := readWindow(ctx, turn)
	if err != nil {
		return err
	}
	var masked []elizago.Memory
	for _, message := range w.messages {
		content := &message.Content
		if opaque := opaqueOf(message); bytes.Contains(opaque, []byte(secret)) { // The model's reasoning quotes it.
			message.Metadata = maps.Clone(message.Metadata)
			delete(message.Metadata, elizago.MetadataOpaque)
			masked = append(masked, message)
		}
		if strings.Contains(content.Text+content.Thought, secret) && (len(secret) >= minDistinctSecret || message.ID == turn.Message.ID) {
			content.Text, content.Thought = strings.ReplaceAll(content.Text, secret, maskedSecret), strings.ReplaceAll(content.Thought, secret, maskedSecret)
			masked = append(masked, message)
		}
	}
	return turn.Runtime.Store().PutMemories(ctx, masked...)
}

func checkDependencies(setting worldSetting, settings []worldSetting) error {
	for _, other := range settings {
		if !other.isSet() && slices.Contains(setting.DependsOn, other.Key) {
			return fmt.Errorf("%s depends on %s; set that first", setting.Key, other.Key)
		}
	}
	return nil
}

func describeMissing(world elizago.World) string {
	missing := slices.DeleteFunc(declaredSettings(world), func(s worldSetting) bool { return !s.isMissing() })
	return sentence("Still needed:", describeEach(first(missing, maxWorldSettings), func(s worldSetting) string { return s.Name }))
}
