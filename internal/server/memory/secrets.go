package memory

import (
	"maps"
	"reflect"
	"regexp"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/platform/secret"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/server/api"
)

// masked returns a copy of a world's or a room's metadata without any value that
// is named or declared as a secret, is encrypted, or is known to the agent as one.
func masked(agent *engine.Agent, metadata api.Object) api.Object {
	if len(metadata) == 0 {
		return api.Object{}
	}
	byName := settings.Masked(elizago.Character{Extra: metadata}, agent.Plugins()...).Extra
	return mask(agent, byName, inPlainData).(api.Object)
}

// place is where in the metadata a value lies.
type place int

const (
	inPlainData place = iota
	// inSettings, an object's "value" is secret unless the object says otherwise.
	inSettings
	inSecret
)

func (p place) enter(object api.Object, key string) place {
	switch {
	case strings.EqualFold(key, "secrets"), key == "value" && !isOpen(object) && (p == inSettings || object["secret"] != nil):
		return inSecret
	case key == "settings":
		return max(p, inSettings)
	}
	return p
}

// mask changes objects and arrays in place.
func mask(agent *engine.Agent, value any, where place) any {
	switch value := value.(type) {
	case nil:
		return nil
	case api.Object:
		for key, inner := range value {
			value[key] = mask(agent, inner, where.enter(value, key))
		}
		return value
	case []any:
		for i, inner := range value {
			value[i] = mask(agent, inner, where)
		}
		return value
	case string:
		if where == inSecret || isEncrypted(agent, value) {
			return secret.Mask
		}
		return agent.Redact(value)
	}
	if where == inSecret {
		return secret.Mask
	}
	return value
}

// isOpen reports whether a setting says that its value is no secret.
func isOpen(setting api.Object) bool {
	return setting["secret"] == false || setting["secret"] == nil && setting["public"] == true
}

// looksEncrypted matches what Encrypt gives: at least a nonce, a byte and a tag, in Base64.
var looksEncrypted = regexp.MustCompile(`^[\w-]{39,}$`)

func isEncrypted(agent *engine.Agent, text string) bool {
	_, err := agent.Decrypt(text)
	return err == nil || secret.ElizaCipher.MatchString(text)
}

func settingsOf(metadata api.Object) api.Object {
	entries, _ := metadata["settings"].(api.Object)
	return entries
}

// changeMetadata applies a client's change. What comes back masked stays as it
// was, and a secret setting is encrypted, as UPDATE_SETTINGS does.
func changeMetadata(agent *engine.Agent, stored api.Object, change worldChange) api.Object {
	metadata := api.Fields(jsonx.Clone(stored))
	maps.Copy(metadata, change.Metadata)
	if len(change.Settings) > 0 {
		entries := api.Fields(settingsOf(metadata))
		for key, given := range change.Settings {
			entry, _ := entries[key].(api.Object)
			if _, whole := given.(api.Object); !whole && (entry["name"] != nil || entry["secret"] != nil) {
				entry["value"] = given
			} else {
				entries[key] = given
			}
		}
		metadata["settings"] = entries
	}
	unmask(metadata, masked(agent, stored), stored)
	for key, entry := range settingsOf(metadata) {
		setting, _ := entry.(api.Object)
		before, _ := settingsOf(stored)[key].(api.Object)
		text, _ := setting["value"].(string)
		// A secret that was there stays byte for byte, even if no key of ours opens it.
		isKept := before["secret"] == true && before["value"] == text && looksEncrypted.MatchString(text)
		if setting["secret"] == true && text != "" && !isKept && !isEncrypted(agent, text) {
			setting["value"] = agent.Encrypt(text)
		}
	}
	return metadata
}

// unmask puts the stored value wherever given has what the client was shown. It
// changes objects and arrays in place.
func unmask(given, shown, stored any) any {
	switch given := given.(type) {
	case api.Object:
		shown, _ := shown.(api.Object)
		stored, _ := stored.(api.Object)
		keepsSecret := reflect.DeepEqual(given["value"], shown["value"]) && !reflect.DeepEqual(shown["value"], stored["value"])
		for key, inner := range given {
			given[key] = unmask(inner, shown[key], stored[key])
		}
		// Or a client could read a secret by sending it back with "secret": false.
		if keepsSecret && !isOpen(stored) && isOpen(given) {
			given["secret"] = true
		}
	case []any:
		shown, _ := shown.([]any)
		stored, _ := stored.([]any)
		for i := range min(len(given), len(shown), len(stored)) {
			given[i] = unmask(given[i], shown[i], stored[i])
		}
	case string:
		if shown == given {
			return stored
		}
	}
	return given
}
