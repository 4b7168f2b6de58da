package character

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/elizago/elizago"
)

func checkRoundTrip(t *testing.T, first elizago.Character) {
	t.Helper()
	normal, err := json.Marshal(first)
	if err != nil {
		t.Fatal(err)
	}
	second, _, err := Parse(normal)
	if err != nil {
		t.Fatalf("%s is refused: %v", normal, err)
	}
	if diff := cmp.Diff(first, second); diff != "" {
		t.Fatalf("%s reads differently (-first +second):\n%s", normal, diff)
	}
}

// A shape generates the JSON values that one field may hold.
type shape = *rapid.Generator[any]

func oneOf(values ...any) shape { return rapid.SampledFrom(values) }

func listOf(item shape) shape { return rapid.SliceOfN(item, 0, 3).AsAny() }

func mapOf(member shape) shape {
	return rapid.MapOfN(rapid.SampledFrom([]string{"a", "B", "", "<é>"}), member, 0, 3).AsAny()
}

// objectOf generates objects in which each key is there, or null.
func objectOf(members ...member) shape {
	return rapid.Custom(func(t *rapid.T) any {
		object := map[string]any{}
		for _, member := range members {
			object[member.key] = rapid.OneOf(member.shape, member.shape, oneOf(nil)).Draw(t, member.key)
		}
		return object
	})
}

type member struct {
	key   string
	shape shape
}

// validFiles generates characters of every dialect, all but the name.
func validFiles() shape {
	text := rapid.String().AsAny()
	texts := rapid.OneOf(text, listOf(text))
	scalar := rapid.OneOf(text, rapid.Bool().AsAny(), rapid.Int64().AsAny(), rapid.Float64().AsAny(), oneOf(nil))
	data := rapid.OneOf(scalar, listOf(scalar), mapOf(listOf(scalar)))
	content := objectOf(
		member{"text", text}, member{"thought", text}, member{"action", text}, member{"actions", texts}, member{"Text", data},
		member{"attachments", listOf(objectOf(member{"url", text}))},
		member{"mentionContext", objectOf(member{"isReply", oneOf(true, false)})},
	)
	example := objectOf(member{"name", text}, member{"user", text}, member{"content", rapid.OneOf(text, content)})
	knowledge := rapid.OneOf(text, oneOf(
		map[string]any{"path": "a.md", "shared": true},
		map[string]any{"directory": "docs"},
		map[string]any{"url": "https://example.com/sitemap.xml"},
		map[string]any{"id": "1", "path": "b.md", "content": "b"},
	))
	return objectOf(
		member{"id", oneOf("", "5C3CB098-D52D-0B3F-A7E9-7B7FBA960C4C")},
		member{"system", text}, member{"bio", texts}, member{"lore", texts}, member{"topics", texts},
		member{"style", objectOf(member{"all", texts}, member{"post", texts})},
		member{"messageExamples", listOf(listOf(example))},
		member{"knowledge", rapid.OneOf(knowledge, listOf(knowledge))},
		member{"templates", mapOf(oneOf("", "{{a}}"))},
		member{"plugins", listOf(oneOf("openai", " a", "@elizaos/plugin-discord", "@elizaos-plugins/client-discord"))},
		member{"modelProvider", oneOf("openai", "Google", "heurist")},
		member{"clients", listOf(oneOf("direct", "discord", "lens"))},
		member{"settings", objectOf(member{"a", data}, member{"secrets", mapOf(scalar)})},
		member{"secrets", mapOf(scalar)},
		member{"Bio", data}, member{"other", data},
	)
}

func TestTheNormalFormReadsBackTheSame(t *testing.T) {
	files := validFiles()
	for seed := range 1000 {
		file := files.Example(seed).(map[string]any)
		file["name"] = "Ada"
		source, err := json.Marshal(file)
		if err != nil {
			t.Fatal(err)
		}
		character, _, err := Parse(source)
		if err != nil {
			t.Fatalf("seed %d: %s is refused: %v", seed, source, err)
		}
		checkRoundTrip(t, character)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(readText(f, keeperFile))
	f.Add(named(`"knowledge": {"documents": ["a"]}, "settings": {"a": [1e400, -0, {"": null}]}`))
	f.Add("\xff\xfe{\x00}\x00")
	f.Fuzz(func(t *testing.T, source string) {
		character, notices, err := Parse([]byte(source))
		switch invalid, ok := errors.AsType[*Error](err); {
		case err == nil:
			checkRoundTrip(t, character)
		case !ok || len(invalid.Problems) == 0:
			t.Fatalf("an error without problems: %v", err)
		default:
			notices = append(notices, invalid.Problems...)
		}
		for _, notice := range notices {
			if notice.Line < 1 || notice.Column < 1 || strings.Contains(notice.String(), "\n") {
				t.Errorf("not one line with a place: %q", notice)
			}
		}
	})
}
