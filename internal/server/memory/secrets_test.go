package memory

import (
	"log/slog"
	"reflect"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/engine"
	"github.com/elizago/elizago/internal/server/api"
)

// The API never shows what is stored, so this looks from the inside.
func TestSecretsAreEncryptedAndSurviveBeingSentBackMasked(t *testing.T) {
	data, err := engine.OpenInstallation(t.Context(), t.TempDir(), nil)
	if err != nil {
		t.Fatal(err)
	}
	defer data.Close()
	agent, err := engine.Start(t.Context(), engine.Config{Character: elizago.Character{Name: "Ada"}, Installation: data, Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = agent.Stop(t.Context()) }()

	stored := changeMetadata(agent, nil, worldChange{
		Metadata: api.Object{"secrets": []any{1.0, "two"}, "db": "postgres://u:hush@db/x"},
		Settings: api.Object{"WALLET": api.Object{"secret": true, "value": "hush"}},
	})
	if plain, err := agent.Decrypt(settingsOf(stored)["WALLET"].(api.Object)["value"].(string)); plain != "hush" {
		t.Errorf("%v decrypts to %q, %v", stored, plain, err)
	}
	if again := changeMetadata(agent, stored, worldChange{Metadata: masked(agent, stored)}); !reflect.DeepEqual(again, stored) {
		t.Errorf("%v became %v", stored, again)
	}

	foreign := api.Object{"settings": api.Object{"WALLET": api.Object{"secret": true, "value": data.Encrypt("another agent", "hush")}}}
	if again := changeMetadata(agent, foreign, worldChange{Metadata: masked(agent, foreign)}); !reflect.DeepEqual(again, foreign) {
		t.Errorf("%v, which cannot be decrypted, became %v", foreign, again)
	}
}
