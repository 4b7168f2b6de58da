package character

import (
	"encoding/json"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/elizago/elizago"
)

// named makes a character file of some members.
func named(members string) string {
	if members == "" {
		return `{"name": "Ada"}`
	}
	return `{"name": "Ada", ` + members + "}"
}

// unmarshal reads the normal form without the code under test.
func unmarshal(t *testing.T, normal string) elizago.Character {
	t.Helper()
	var character elizago.Character
	if err := json.Unmarshal([]byte(normal), &character); err != nil {
		t.Fatal(err)
	}
	return character
}

func noticedFields(notices []Notice) []string {
	var fields []string
	for _, notice := range notices {
		fields = append(fields, notice.Field)
	}
	return fields
}

func TestDialects(t *testing.T) {
	for name, test := range map[string]struct {
		members, want string
		noticed       []string
	}{
		"only a name": {},
		"nulls and blanks": {
			members: `"id": "", "bio": null, "lore": [], "topics": [null, " "], "style": {"all": null}, "messageExamples": [[], null],
				"knowledge": {}, "templates": {"a": ""}, "modelProvider": "", "clients": [""], "plugins": [""],
				"settings": {"a": null, "secrets": {}}, "secrets": {"b": null}, "other": null`,
		},
		"one string for a list": {
			members: `"bio": "a", "topics": "b, c", "style": {"chat": "d"}, "plugins": " e ", "knowledge": "f"`,
			want:    `"bio": ["a"], "topics": ["b, c"], "style": {"chat": ["d"]}, "plugins": ["e"], "knowledge": ["f"]`,
		},
		"lore without bio": {`"lore": "a"`, `"bio": ["a"]`, []string{"lore"}},
		"repeated keys": {
			`"bio": "a", "settings": {"x": {"y": 1, "y": 2}}, "b\u0069o": "b"`,
			`"bio": ["b"], "settings": {"x": {"y": 2}}`, []string{"settings.x.y", "bio"},
		},
		"unknown keys": {
			members: `"nft": {"tags": [null, 1, true]}, "$schema": "x"`,
			want:    `"nft": {"tags": [null, 1, true]}, "$schema": "x"`,
		},
		"near misses": {
			`"messageExample": [], "post_examples": [], "tpoics": [], "settings": {"Secrets": 1}`,
			`"messageExample": [], "post_examples": [], "tpoics": [], "settings": {"Secrets": 1}`,
			[]string{"messageExample", "post_examples", "tpoics", "settings.Secrets"},
		},
		"retired keys": {`"extends": ["a.json"]`, `"extends": ["a.json"]`, []string{"extends"}},
		"unknown keys without a home": {
			`"style": {"in chat": ["a"]}, "knowledge": [{"path": "b", "title": "c"}]`,
			`"knowledge": [{"path": "b"}]`, []string{`style["in chat"]`, "knowledge[0].title"},
		},

		"speakers": {
			`"messageExamples": [[{"name": "a", "user": "b"}, {"text": "c"}]]`,
			`"messageExamples": [[{"name": "a"}, {}]]`,
			[]string{"messageExamples[0][0].user", "messageExamples[0][1]", "messageExamples[0][1].text"},
		},
		"action beside actions": {
			`"messageExamples": [[{"name": "a", "content": {"actions": ["X"], "action": " Y"}}, {"name": "b", "content": {"actions": "X", "action": "X"}}]]`,
			`"messageExamples": [[{"name": "a", "content": {"actions": ["X", "Y"]}}, {"name": "b", "content": {"actions": ["X"]}}]]`,
			[]string{"messageExamples[0][0].content.action"},
		},
		"attachments": {
			`"messageExamples": [[{"name": "a", "content": {"attachments": [{"url": "u", "size": 1}], "mentionContext": {"isReply": true}}}]]`,
			`"messageExamples": [[{"name": "a", "content": {"attachments": [{"url": "u"}], "mentionContext": {"isReply": true}}}]]`,
			[]string{"messageExamples[0][0].content.attachments[0].size"},
		},

		"one knowledge object":  {members: `"knowledge": {"directory": "a", "shared": true}`, want: `"knowledge": [{"directory": "a", "shared": true}]`},
		"knowledge as a memory": {`"knowledge": [{"id": "1", "content": {"text": "a"}}]`, `"knowledge": ["a"]`, []string{"knowledge[0]"}},
		"knowledge with a path and no content": {
			members: `"knowledge": [{"id": "1", "path": "a", "content": ""}]`, want: `"knowledge": [{"path": "a"}]`,
		},
		"knowledge on the web": {
			members: `"knowledge": [{"url": "https://a.example"}, {"path": "https://b.example"}]`,
			want:    `"knowledge": [{"url": "https://a.example"}, {"url": "https://b.example"}]`,
		},
		"knowledge that says where it came from": {
			`"knowledge": [{"path": "a", "url": "b"}]`, `"knowledge": [{"path": "a"}]`, []string{"knowledge[0].url"},
		},
		"generated knowledge": {
			`"knowledge": {"documents": ["a. b."], "chunks": ["a.", "b."]}`, `"knowledge": ["a. b."]`, []string{"knowledge.documents"},
		},

		"provider and clients in any case": {
			`"clients": "Telegram", "modelProvider": " GOOGLE"`,
			`"plugins": ["@elizaos/plugin-google-genai", "@elizaos/plugin-telegram"]`, []string{"clients", "modelProvider"},
		},
		"provider and client without a plugin": {`"modelProvider": "heurist", "clients": ["lens"]`, "", []string{"modelProvider", "clients[0]"}},
		"plugins under other names": {
			`"plugins": ["npm:@elizaos/plugin-openai", "discord", "discord"], "modelProvider": "openai", "clients": ["discord"]`,
			`"plugins": ["npm:@elizaos/plugin-openai", "discord"]`, []string{"plugins[2]", "modelProvider", "clients[0]"},
		},
		"clients as packages": {
			`"plugins": ["@elizaos-plugins/client-discord", "@elizaos/client-lens"], "clients": ["@elizaos/client-discord"]`,
			`"plugins": ["@elizaos/plugin-discord", "@elizaos/client-lens"]`, []string{"plugins[0]", "clients[0]"},
		},

		"secrets in both places": {
			`"settings": {"secrets": {"A": "inner", "B": "inner", "C": "", "D": "same", "E": ""}}, "secrets": {"A": "outer", "B": "", "C": "outer", "D": "same"}`,
			`"secrets": {"A": "outer", "B": "inner", "C": "outer", "D": "same", "E": ""}`, []string{"settings.secrets.A"},
		},
		"secrets that are not text": {
			members: `"secrets": {"A": 1234567890123456789, "B": false, "C": 1.50}`,
			want:    `"secrets": {"A": "1234567890123456789", "B": "false", "C": "1.50"}`,
		},
		"large numbers": {
			`"settings": {"ids": [9007199254740991, 9007199254740993, -1e999]}`,
			`"settings": {"ids": [9007199254740991, "9007199254740993", "-1e999"]}`, []string{"settings.ids[1]", "settings.ids[2]"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, notices, err := Parse([]byte(named(test.members)))
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(unmarshal(t, named(test.want)), got); diff != "" {
				t.Errorf("character (-want +got):\n%s", diff)
			}
			if !cmp.Equal(test.noticed, noticedFields(notices)) {
				t.Errorf("want notices for %q, got:\n%s", test.noticed, lines(notices))
			}
		})
	}
}

func TestSpaceAroundANameIsKept(t *testing.T) {
	got, notices, err := Parse([]byte(`{"name": "Ada "}`))
	if err != nil || got.Name != "Ada " || len(notices) != 1 {
		t.Errorf("got %q, %v, %v; want the name as written, and a notice", got.Name, notices, err)
	}
}
