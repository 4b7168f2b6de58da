package settings_test

import (
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/platform/settings"
)

func TestOverruleWinsOverEverySource(t *testing.T) {
	env := settings.Environment{"WORD": "environment", "ADA_WORD": "prefixed"}
	character := elizago.Character{
		Name: "Ada", Secrets: map[string]string{"WORD": "secret"},
		Settings: map[string]any{"WORD": "setting", "secrets": map[string]any{"WORD": "inner", "OTHER": "kept"}},
	}
	overruledEnv, overruled := settings.Overrule(env, character, map[string]string{"WORD": "mine"})
	after, before := settings.New(overruled, overruledEnv), settings.New(character, env)
	if word, other := after.Get("WORD").String(), after.Get("OTHER").String(); word != "mine" || other != "kept" {
		t.Errorf("got %s and %s, want mine and kept", word, other)
	}
	if before.Get("WORD").String() != "secret" || len(env) != 2 {
		t.Error("the originals have changed")
	}
}
