package loader

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/platform/settings"
	"github.com/elizago/elizago/internal/remote/sandbox"
	"github.com/elizago/elizago/plugintest"
)

// startMedia runs testdata/media.mjs beside Go models of the same types.
func startMedia(t *testing.T) (elizago.Plugin, elizago.Runtime) {
	t.Helper()
	if _, err := exec.LookPath("node"); err != nil && os.Getenv("CI") == "" {
		t.Skip("install Node to run this test")
	}
	children, err := Load(t.Context(), Request{
		Character: elizago.Character{Name: "Tester"}, Required: []string{"./testdata/media.mjs"},
		Env: settings.Environment{"PATH": os.Getenv("PATH")}, Server: sandbox.Server{DataDir: t.TempDir()}, Logger: slog.New(slog.DiscardHandler),
	})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(children.Close)

	echo := func(_ context.Context, _ elizago.Runtime, request elizago.ModelRequest) (elizago.ModelResponse, error) {
		return elizago.ModelResponse{Text: "heard " + string(request.Media.Data), Media: []elizago.Media{{Type: "image/png", Data: []byte(request.Prompt)}}}, nil
	}
	inGo := elizago.Plugin{Name: "go", Models: []elizago.Model{
		{Type: elizago.Image, Handler: echo}, {Type: elizago.ImageDescription, Handler: echo}, {Type: elizago.Transcription, Handler: echo},
	}}
	return children.Plugins[0], plugintest.New(t, children.Plugins[0], plugintest.WithPlugins(inGo)).Runtime
}

func TestEveryTestOfAPluginRuns(t *testing.T) {
	plugin, rt := startMedia(t)
	got := map[string]string{}
	for _, test := range plugin.Tests {
		got[test.Name] = fmt.Sprint(test.Run(t.Context(), rt))
	}
	want := map[string]string{"media: runs": "<nil>", "media: runs #2": "as it should", "media: calls Go's models": "<nil>"}
	if !maps.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMediaReachesAPluginsModels(t *testing.T) {
	_, rt := startMedia(t)
	request := elizago.ModelRequest{
		Provider: "media", Prompt: "cat", Media: elizago.Media{Type: "image/png", Data: []byte("hi")}, Options: map[string]any{"size": "big"},
	}
	for modelType, want := range map[elizago.ModelType]elizago.ModelResponse{
		elizago.Image:            {Media: []elizago.Media{{Type: "image/png", Data: []byte("cat big")}}},
		elizago.ImageDescription: {Text: "cat data:image/png;base64,aGk="},
		elizago.Transcription:    {Text: "true hi"},
	} {
		if got, err := rt.UseModel(t.Context(), modelType, request); err != nil || got.Text != want.Text || !reflect.DeepEqual(got.Media, want.Media) {
			t.Errorf("%s: got %+v, %v, want %+v", modelType, got, err, want)
		}
	}
}

func TestOverridesAreTheTestedOnes(t *testing.T) {
	for name, known := range overrides {
		data, err := os.ReadFile(filepath.Join("../../../e2e/compat/testdata", "core-"+known.pins["@elizaos/core"], "package.json"))
		if err != nil {
			t.Fatal(err)
		}
		var tested struct{ Dependencies, Overrides map[string]string }
		if err := json.Unmarshal(data, &tested); err != nil {
			t.Fatal(err)
		}
		if got := tested.Dependencies[name]; got != known.version {
			t.Errorf("%s is tested at %q, not %s", name, got, known.version)
		}
		for pinned, version := range known.pins {
			if got := tested.Overrides[pinned]; got != version {
				t.Errorf("%s is tested with %s at %q, not %s", name, pinned, got, version)
			}
		}
	}
}
