package character

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/elizago/elizago"
)

const keeperFile = "testdata/keeper.0x.json"

func keeper() elizago.Character {
	return elizago.Character{
		ID:     "5c3cb098-d52d-0b3f-a7e9-7b7fba960c4c",
		Name:   "Maren",
		Bio:    []string{"Keeps a lighthouse, and its café.", "Rowed out to the Skarv light at nineteen."},
		Topics: []string{"tides", "fog"},
		Style:  elizago.Style{All: []string{"Be brief."}},
		MessageExamples: [][]elizago.Example{{
			{Name: "{{user1}}", Content: elizago.Content{Text: "When is high water?"}},
			{Name: "Maren", Content: elizago.Content{Text: "At six.", Actions: []string{"READ_TIDES"}, Extra: map[string]any{"mood": "calm"}}},
		}},
		Knowledge: []elizago.Knowledge{
			{Text: "The lamp turns once in twelve seconds. See https://example.com/lamp"},
			{Path: "charts/skarv.md", Shared: true},
			{Directory: "logs"},
			{Text: "Sound the horn in fog."},
		},
		Templates: map[string]string{"replyTemplate": "{{#if fog}}Speak up.{{/if}}"},
		Plugins:   []string{"./plugins/tides", "@elizaos/plugin-anthropic", "@elizaos/plugin-discord"},
		Settings:  map[string]any{"voice": map[string]any{"pitch": 0.8}, "DISCORD_CHANNEL_ID": "1234567890123456789"},
		Secrets:   map[string]string{"TIDE_KEY": "not-a-real-key", "TIDE_PORT": "8080"},
		Extra:     map[string]any{"people": []any{"Ola"}},
	}
}

const keeperNotices = `6:3: modelProvider: read as the plugin @elizaos/plugin-anthropic
7:15: clients[0]: needs no plugin, as the server is built in
7:25: clients[1]: read as the plugin @elizaos/plugin-discord
9:3: lore: added to the end of bio
15:9: messageExamples[0][0].user: "user" is read as "name", here and below
16:58: messageExamples[0][1].content.action: "action" is read as "actions", here and below
23:5: knowledge[3]: an entry with "content" is read as that text alone, here and below
28:5: settings.DISCORD_CHANNEL_ID: this number is too large to hold exactly, so it is kept as text; put it in quotes
`

func readText(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func lines(notices []Notice) string {
	var text strings.Builder
	for _, notice := range notices {
		text.WriteString(notice.String() + "\n")
	}
	return text.String()
}

func TestLoad(t *testing.T) {
	want := keeper()
	want.Dir, _ = filepath.Abs("testdata")
	got, _, err := Load(keeperFile)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("character (-want +got):\n%s", diff)
	}
}

func TestLoadNamesTheFileOnEveryLine(t *testing.T) {
	t.Chdir(t.TempDir())
	if _, _, err := Load("ada.json"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
	if err := os.WriteFile("ada.json", []byte("{\n  \"bio\": [\"é\", 2],\n  \"Name\": \"Ada\"\n}"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, notices, err := Load("ada.json")
	const want = `ada.json:1:1: name: the character has no name; add one, such as "name": "Ada"
ada.json:2:16: bio[1]: expected text, found a number; write one string in double quotes`
	if _, ok := errors.AsType[*Error](err); !ok || err.Error() != want {
		t.Errorf("got:\n%v\nwant:\n%s", err, want)
	}
	if len(notices) != 1 || notices[0].Field != "Name" {
		t.Errorf("the notice that explains the error is missing: %v", notices)
	}
}

func TestWaysOfSavingAFile(t *testing.T) {
	source := readText(t, keeperFile)
	utf16 := func(order unicode.Endianness) string {
		encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(source)
		if err != nil {
			t.Fatal(err)
		}
		return encoded
	}
	for name, saved := range map[string]string{
		"plain":                    source,
		"BOM":                      "\ufeff" + source,
		"CRLF":                     strings.ReplaceAll(source, "\n", "\r\n"),
		"CR":                       strings.ReplaceAll(source, "\n", "\r"),
		"UTF-16LE":                 utf16(unicode.LittleEndian),
		"UTF-16BE":                 utf16(unicode.BigEndian),
		"escapes":                  strings.ReplaceAll(source, "é", `\u00e9`),
		"comment on the last line": source + "// The end",
	} {
		t.Run(name, func(t *testing.T) {
			got, notices, err := Parse([]byte(saved))
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(keeper(), got) + cmp.Diff(keeperNotices, lines(notices)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

// The manual's examples are a 1.x file, a 0.x file, its notices and its result.
func TestManual(t *testing.T) {
	blocks := regexp.MustCompile("(?s)```(?:json|jsonc|text)\n(.*?)```").FindAllStringSubmatch(readText(t, "../../../docs/characters.md"), -1)
	if len(blocks) != 4 {
		t.Fatalf("the manual has %d examples, and this test knows 4", len(blocks))
	}
	current, older, olderNotices, converted := blocks[0][1], blocks[1][1], blocks[2][1], blocks[3][1]

	if _, notices, err := Parse([]byte(current)); err != nil || notices != nil {
		t.Errorf("the first example gave %v, %v", notices, err)
	}
	got, notices, err := Parse([]byte(older))
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(unmarshal(t, converted), got) + cmp.Diff(olderNotices, lines(notices)); diff != "" {
		t.Errorf("(-manual +got):\n%s", diff)
	}
}
