package sandbox

import (
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/remote/sandbox/access"
)

func TestPathsAreReadAsPeopleTypeThem(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	want := []string{"my notes", filepath.Join(home, "maps")}
	for _, value := range []any{
		"my notes,~/maps", " my notes , ~/maps, ", "my notes" + string(filepath.ListSeparator) + "~/maps", "my notes\r\n~/maps\r\n",
		`["my notes", "", "~/maps"]`, []any{"my notes", "~/maps"},
	} {
		if got, err := pathsIn(elizago.Setting{Name: ReadSetting, Value: value}); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q gave %q, %v", value, got, err)
		}
	}
}

func TestABadSettingIsNamed(t *testing.T) {
	for _, line := range []string{"PLUGIN_ALLOW_READ=[notes", `PLUGIN_ALLOW_WRITE={"out": true}`, "PLUGIN_MEMORY_MB=2GB", "PLUGIN_MEMORY_MB=0", "PLUGIN_SANDBOX=maybe"} {
		name, value, _ := strings.Cut(line, "=")
		if _, err := New(Server{}, "agent", settings.Environment{name: value}.Get); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s gave %v", line, err)
		}
	}
}

func TestEachNameHasAHomeOfItsOwn(t *testing.T) {
	s, err := New(Server{DataDir: t.TempDir()}, "agent", settings.Environment{}.Get)
	if err != nil {
		t.Fatal(err)
	}
	var homes []string
	for _, name := range []string{"a_b", "a/b", `a\b`, "..", ".", "", "../../secret.key", strings.Repeat("long", 100), strings.Repeat("long", 101)} {
		home := s.Home(name)
		if filepath.Dir(home) != filepath.Join(s.Folder(), "homes") || len(filepath.Base(home)) > 255 || slices.Contains(homes, home) {
			t.Errorf("%q has the home %s", name, home)
		}
		homes = append(homes, home)
	}
}

func TestOneProgramsRefusalsDoNotHideAnothers(t *testing.T) {
	s, _ := New(Server{}, "agent", settings.Environment{}.Get)
	logger := func() *slog.Logger { return slog.New(slog.DiscardHandler) }
	for i := range 2 * maxRefusals {
		s.refusals.add(Program{Name: "noisy", Logger: logger}, fmt.Sprint("/", i), access.Write, false)
	}
	s.refusals.add(Program{Name: "nosy", Logger: logger}, "/.env", access.Read, true)
	if got := s.Refusals(); len(got) != maxRefusals+1 || got[maxRefusals] != (Refusal{"nosy", "/.env", ReadSetting, true}) {
		t.Errorf("%d are kept, and the last is %v", len(got), got[len(got)-1])
	}
}
