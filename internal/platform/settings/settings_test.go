package settings

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/platform/secret"
)

func TestPrecedence(t *testing.T) {
	character := elizago.Character{
		Name:    "Ada Byron",
		Secrets: map[string]string{"A": "secret", "EMPTY": ""},
		Settings: map[string]any{
			"secrets": map[string]any{"A": "nested", "B": "nested"},
			"A":       "setting", "B": "setting", "C": "setting", "D": "setting", "OFF": false, "ZERO": 0.0,
			"example": map[string]any{"enableFeatureX": "true"},
		},
	}
	env := Environment{"A": "env", "ADA_BYRON_C": "own", "D": "env", "E": "env", "EMPTY": "env", "OFF": "true", "CHARACTER.ADA_BYRON.G": "false"}
	s := New(character, env, elizago.Plugin{Parameters: []elizago.Parameter{{Name: "E", Default: "default"}, {Name: "F", Default: "default"}}})
	for name, want := range map[string]any{
		"A": "secret", "B": "nested", "C": "own", "D": "setting", "E": "env", "F": "default", "G": false,
		"EMPTY": "env", "OFF": false, "ZERO": 0.0, "NONE": nil, "secrets": nil,
		"example": map[string]any{"enableFeatureX": "true"}, "example.enableFeatureX": true, "example.none.deeper": nil,
	} {
		if got := s.Get(name).Value; !cmp.Equal(got, want) {
			t.Errorf("%s = %#v, want %#v", name, got, want)
		}
	}
}

func TestSecretsAreFoundWhereverTheyAreKept(t *testing.T) {
	character := elizago.Character{
		Name:    "Ada",
		Secrets: map[string]string{"ANY": "hidden-1"},
		Settings: map[string]any{
			"secrets": map[string]any{"OTHER": "hidden-2"}, "WALLET": "hidden-3", "model": "visible-1",
			"mcp": map[string]any{"servers": []any{map[string]any{"apiKey": "hidden-4", "url": "https://me:hidden-5@example.com"}}},
		},
	}
	plugin := elizago.Plugin{Parameters: []elizago.Parameter{{Name: "WALLET", Sensitive: true}}}
	var redactor secret.Redactor
	New(character, Environment{"BOT_TOKEN": "hidden-6", "HOME": "visible-2"}, plugin).Teach(&redactor)
	shown, _ := json.Marshal(Masked(character, plugin))
	for _, text := range []string{string(shown), redactor.Text("hidden-1 hidden-2 hidden-3 hidden-4 hidden-5 hidden-6 visible-1")} {
		if strings.Contains(text, "hidden") || !strings.Contains(text, "visible-1") {
			t.Errorf("got %s", text)
		}
	}
	if character.Secrets["ANY"] != "hidden-1" || character.Settings["WALLET"] != "hidden-3" {
		t.Error("masking changed the original")
	}
}

func TestExportWithholdsWhatIsNotTheAgents(t *testing.T) {
	env := Environment{
		"ELIZA_SERVER_AUTH_TOKEN": "x", "SECRET_SALT": "x", "BOB_KEY": "x", "CHARACTER.CY.KEY": "x",
		"ELIZA_KEY": "own", "SHARED": "true",
	}
	eliza := New(elizago.Character{Name: "Eliza", Settings: map[string]any{"mood": "calm"}}, env)
	all, own := eliza.Export(New(elizago.Character{Name: "Bob"}, nil))
	if diff := cmp.Diff(map[string]any{"KEY": "own", "mood": "calm"}, own); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(map[string]any{"KEY": "own", "mood": "calm", "ELIZA_KEY": "own", "SHARED": true}, all); diff != "" {
		t.Error(diff)
	}
}
