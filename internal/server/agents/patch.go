package agents

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/format/character"
	"github.com/elizago/elizago/internal/format/jsonx"
	"github.com/elizago/elizago/internal/platform/secret"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/server/api"
)

// badCharacter is what is wrong with a character, in words for the client.
type badCharacter string

func (b badCharacter) Error() string { return string(b) }

// patch is the fields that a request gives a character, in any of its dialects.
type patch api.Object

func newPatch(fields map[string]json.RawMessage) patch {
	p := patch{}
	for name, doc := range fields {
		p[name] = jsonx.Decode(doc)
	}
	// Clients send back all that they were shown.
	for name := range (detail{}).state() {
		delete(p, name)
	}
	return p
}

// Has implements fleet.Edit.
func (p patch) Has(value string) bool { return holds(api.Object(p), value) }

func holds(value any, text string) (found bool) {
	switch value := value.(type) {
	case api.Object:
		for _, inner := range value {
			found = found || holds(inner, text)
		}
	case []any:
		for _, inner := range value {
			found = found || holds(inner, text)
		}
	default:
		found = value == text
	}
	return found
}

// Apply implements fleet.Edit. Settings and secrets are merged, and other fields replaced.
func (p patch) Apply(current elizago.Character) (elizago.Character, error) {
	doc, err := jsonx.Marshal(current)
	if err != nil {
		return current, err
	}
	fields, changes := jsonx.Decode(doc).(api.Object), jsonx.Clone(p)
	if current.Name == "" {
		delete(fields, "name")
	}
	gatherSecrets(changes, current.Secrets)
	for name, value := range changes {
		value, err = unmask(name, value, fields[name])
		if err != nil {
			return current, err
		}
		if name == "settings" || name == "secrets" {
			value = merge(fields[name], value)
		}
		fields[name] = value
		if value == nil {
			delete(fields, name)
		}
	}
	changed, err := parse(fields)
	if err == nil && current.ID != "" && changed.ID != "" && changed.ID != current.ID {
		err = badCharacter("id: an agent's id cannot change; leave it out")
	}
	return changed, err
}

// gatherSecrets moves settings.secrets to the top level, where they are kept. A client
// that is shown both sends both back, so a value that it changed wins over one that it did not.
func gatherSecrets(changes api.Object, current map[string]string) {
	plain, _ := changes["settings"].(api.Object)
	nested, given := plain["secrets"]
	moved, isObject := nested.(api.Object)
	top, topIsObject := changes["secrets"].(api.Object)
	if given && nested == nil {
		moved = api.Object{}
		for name := range current {
			moved[name] = nil
		}
	} else if !isObject || !topIsObject && changes["secrets"] != nil {
		return // There are none, or the character's reader will say what is wrong.
	}
	maps.DeleteFunc(top, func(name string, value any) bool {
		_, twice := moved[name]
		return twice && (value == secret.Mask || value == "")
	})
	maps.Copy(moved, top)
	if len(moved) > 0 {
		changes["secrets"] = moved
	}
	delete(plain, "secrets")
}

// unmask puts back the stored values for the masks that the client was shown. It changes value in place.
func unmask(path string, value, stored any) (_ any, err error) {
	switch value := value.(type) {
	case api.Object:
		stored, _ := stored.(api.Object)
		for name, inner := range value {
			value[name], err = unmask(path+"."+name, inner, stored[name])
			if err != nil {
				return nil, err
			}
		}
	case []any:
		stored, _ := stored.([]any)
		// In a list of another length, nothing tells which value a mask stood for.
		if len(stored) != len(value) {
			stored = make([]any, len(value))
		}
		for i := range value {
			value[i], err = unmask(fmt.Sprintf("%s[%d]", path, i), value[i], stored[i])
			if err != nil {
				return nil, err
			}
		}
	case string:
		text, _ := stored.(string)
		if stored != nil && (value == secret.Mask || value == settings.MaskedURL(text)) && value != "" {
			return stored, nil
		}
		if value == secret.Mask {
			return nil, badCharacter(fmt.Sprintf("%s: %s stands for a value that is not stored here; send the value, or leave it out", path, secret.Mask))
		}
	}
	return value, nil
}

// merge is ElizaOS's: objects merge at any depth, null removes a key, and an object that is emptied so goes too.
func merge(stored, change any) any {
	changes, isObject := change.(api.Object)
	if !isObject {
		return change
	}
	merged, _ := stored.(api.Object)
	merged = api.Fields(merged)
	for name, value := range changes {
		merged[name] = merge(merged[name], value)
		if merged[name] == nil {
			delete(merged, name)
		}
	}
	if len(merged) == 0 && len(changes) > 0 {
		return nil
	}
	return merged
}

// parse leaves out lines and columns, which would be those of a text that the client never saw.
func parse(fields api.Object) (elizago.Character, error) {
	doc, err := jsonx.Marshal(fields)
	if err != nil {
		return elizago.Character{}, err
	}
	c, _, err := character.Parse(doc)
	if invalid, ok := errors.AsType[*character.Error](err); ok {
		lines := api.Map(invalid.Problems, func(p character.Notice) string { return strings.TrimPrefix(p.Field+": "+p.Message, ": ") })
		return c, badCharacter(strings.Join(lines, "\n"))
	}
	return c, err
}
