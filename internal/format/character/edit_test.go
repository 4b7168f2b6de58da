package character

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestEditsKeepTheFormatting(t *testing.T) {
	utf16 := func(text string) string {
		text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		return text
	}
	forms := []func(string) string{
		strings.Clone, strings.NewReplacer("\n", "\r\n").Replace, strings.NewReplacer("\n", "\r").Replace, utf16,
		func(text string) string { return "\uFEFF" + text },
	}
	for _, test := range []struct{ before, added, removed string }{
		{before: `"plugins": []`, added: `"plugins": ["new"]`},
		{before: `"plugins": ["a"], "bio": "\u00e9"`, added: `"plugins": ["a", "new"], "bio": "\u00e9"`},
		{before: "\"plugins\": [\n\t\"a\"\n]", added: "\"plugins\": [\n\t\"a\",\n\t\"new\"\n]"},
		{before: "\"plugins\": [\n  \"a\", // Why.\n]", added: "\"plugins\": [\n  \"a\", // Why.\n  \"new\",\n]"},
		{before: "\"plugins\": [\n  \"a\" /* , */\n  // \"b\"\n]", added: "\"plugins\": [\n  \"a\", /* , */\n  // \"b\"\n  \"new\"\n]"},
		{`"plugins": null`, `"plugins": ["new"]`, `"plugins": []`},
		{"\n  \"bio\": \"b\" // Why.\n", "\n  \"bio\": \"b\", // Why.\n  \"plugins\": [\"new\"]\n", "\n  \"bio\": \"b\", // Why.\n  \"plugins\": []\n"},
		{`"plugins": ["@elizaos-plugins/plugin-new", "a", "new"]`, `"plugins": ["@elizaos-plugins/plugin-new", "a", "new"]`, `"plugins": ["a"]`},
	} {
		if test.removed == "" {
			test.removed = test.before
		}
		for _, form := range forms {
			file := func(fields string) string { return form(`{"name": "Ada", ` + fields + "}") }
			added, err := AddPlugin([]byte(file(test.before)), "new")
			if err != nil || string(added) != file(test.added) {
				t.Fatalf("adding to %q gave %q, %v", file(test.before), added, err)
			}
			if removed, err := RemovePlugin(added, "new"); err != nil || string(removed) != file(test.removed) {
				t.Fatalf("removing from %q gave %q, %v", added, removed, err)
			}
		}
	}
}

func TestABrokenCharacterIsNotEdited(t *testing.T) {
	for _, text := range []string{"", "{}", "[]", `{"name": "Ada"`, `{"name": "Ada", "plugins": {}}`} {
		if edited, err := AddPlugin([]byte(text), "new"); err == nil {
			t.Errorf("%q became %q", text, edited)
		}
	}
}
