package character

import (
	"strings"
	"unicode"
)

var (
	topLevelKeys = []string{
		"id", "name", "username", "system", "bio", "lore", "adjectives", "topics", "style", "messageExamples",
		"postExamples", "knowledge", "templates", "plugins", "modelProvider", "clients", "settings", "secrets",
	}
	contentKeys = []string{"text", "thought", "action", "actions", "source", "inReplyTo", "mentionContext", "attachments"}
)

// retiredKeys changed what an agent does in 0.x. Each has its remedy.
var retiredKeys = map[string]string{
	"extends":               "copy the other character's fields into this file",
	"modelEndpointOverride": "use the model plugin's own setting, such as OPENAI_BASE_URL",
}

// extra keeps the unknown keys of the top level.
func (r *reader) extra(root *value) map[string]any {
	for _, member := range root.entries() {
		if remedy, ok := retiredKeys[member.key]; ok {
			r.note(member, "this 0.x key has no effect; %s", remedy)
		}
	}
	r.noteNearMisses(root, topLevelKeys...)
	return r.keepRest(root)
}

// noteNearMisses points out the remaining members that look like a known key.
func (r *reader) noteNearMisses(object *value, known ...string) {
	for _, member := range object.entries() {
		spelling := letters(member.key)
		for _, key := range known {
			if withinOneEdit(spelling, letters(key)) {
				r.note(member, "this key is kept, but is not read as %q; if you meant that, rename it", key)
				break
			}
		}
	}
}

// IsMisspeltSecrets reports whether an unknown key may have been meant as "secrets".
func IsMisspeltSecrets(key string) bool { return withinOneEdit(letters(key), "secrets") }

// letters removes the differences of case and punctuation from a key.
func letters(key string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, key)
}

// withinOneEdit reports whether a and b differ by no more than one letter
// added, removed or changed, or by two neighbours swapped.
func withinOneEdit(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	swapped := len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
	return swapped || len(a) <= 1 && len(b) <= 1
}
