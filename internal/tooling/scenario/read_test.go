package scenario

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func readText(t *testing.T, dir, text string) ([]Scenario, error) {
	t.Helper()
	path := filepath.Join(dir, "pay.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Read(path)
}

const payment = `settings: { CODE: 007, RATE: 1.10, ON: yes }
turns:
  - user: |
      Pay Zoë
    model:
      - call: PAY
        args: { to: 0xAB, on: 2026-01-02, wei: 12345678901234567890123, country: NO, sure: True, memo: ~ }
`

func TestValuesKeepTheirSpelling(t *testing.T) {
	t.Parallel()
	scenarios, err := readText(t, t.TempDir(), payment+"---\n"+payment+"---\n")
	if err != nil || len(scenarios) != 2 {
		t.Fatalf("got %v and %v, want two scenarios", scenarios, err)
	}
	s := scenarios[1]
	got := strings.Join([]string{s.Name, s.turns[0].user, encode(s.Settings), encode(s.turns[0].answers[0].args)}, "\n")
	const want = `pay #2
Pay Zoë
{"CODE":"007","ON":"yes","RATE":"1.10"}
{"country":"NO","memo":null,"on":"2026-01-02","sure":true,"to":"0xAB","wei":12345678901234567890123}`
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestFilesAsWindowsSavesThem(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	want, _ := readText(t, dir, payment)
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(payment)
	for name, text := range map[string]string{"CRLF": strings.ReplaceAll(payment, "\n", "\r\n"), "BOM": "\uFEFF" + payment, "UTF-16": utf16} {
		if got, err := readText(t, dir, text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v and %v, want %v", name, got, err, want)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	t.Parallel()
	const turn = "turns:\n- user: Hi\n  "
	for text, want := range map[string]string{
		"# Nothing yet":                         ":1: the file has no scenario",
		"turns:\n\t- user: Hi":                  ":2: this is not YAML: found character that cannot start any token; indent with spaces",
		"turns:\n- user: Zo\xeb is here\n":      ":2: this is not YAML: invalid trailing UTF-8 octet",
		"- user: Hi":                            ":1: expected keys and values for a scenario, and found a list",
		"name: a":                               ":1: a scenario needs turns",
		"turns: []":                             ":1: a scenario needs at least one turn",
		"turns:\n- user: [Hi]":                  ":2: expected a text, and found a list",
		"turns:\n- user: ''":                    ":2: the text is empty",
		turn + "user: Ho":                       `:3: "user" is given twice`,
		turn + "expects: {}":                    `:3: unknown key "expects"; a turn takes expect, model, user`,
		turn + "model: Hi":                      ":3: expected a list",
		turn + "model: [{args: {}}]":            ":3: args belong to a call",
		turn + "model: [{say: a, error: b}]":    ":3: an answer has say, call or both",
		turn + "expect: {status: done}":         ":3: the status is completed, ignored, failed or awaiting_approval",
		turn + "expect: {reply: {}}":            ":3: this checks nothing",
		turn + "expect: {reply: }":              ":3: expected a text, and found nothing",
		turn + "expect: {reply: {matches: (}}":  ":3: error parsing regexp",
		turn + "model: [{args: &a {self: *a}}]": ":3: args are nested over 100 deep",
		strings.Repeat("#", maxFileBytes+1):     " is over the limit",
	} {
		if _, err := readText(t, t.TempDir(), text); err == nil || !strings.Contains(err.Error(), "pay.yaml"+want) {
			t.Errorf("%.60q: got %v, want %q", text, err, want)
		}
	}
}
