package scaffold

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/elizago/elizago/internal/format/character"
	"github.com/elizago/elizago/internal/format/manifest"
	"github.com/elizago/elizago/internal/tooling/ui"
)

func create(t *testing.T, r Request) string {
	t.Helper()
	r.Path = filepath.Join(t.TempDir(), r.Path)
	path, err := Create(t.Context(), r, ui.To(io.Discard))
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func TestNamesOfAGoPlugin(t *testing.T) {
	for name, want := range map[string][2]string{
		"weather":           {"weather", "WEATHER"},
		"plugin-tide-times": {"tidetimes", "TIDE_TIMES"},
		"plugin-3d":         {"plugin3d", "PLUGIN_3D"},
		"map":               {"mapplugin", "MAP"},
		"main":              {"mainplugin", "MAIN"},
	} {
		n, err := Request{Kind: Plugin, Language: manifest.Go, Path: "some/where/" + name}.names()
		if got := [2]string{n.Package, n.Prefix}; err != nil || got != want {
			t.Errorf("%s: got %v, %v; want %v", name, got, err, want)
		}
	}
}

func TestRefusalsCreateNothing(t *testing.T) {
	for _, test := range []struct {
		request Request
		want    string
	}{
		{Request{Kind: Plugin, Path: "My Plugin"}, "lower-case"},
		{Request{Kind: Plugin, Path: strings.Repeat("a", 65)}, "up to 64"},
		{Request{Kind: Plugin, Path: "bootstrap"}, "every agent has"},
		{Request{Kind: Plugin, Path: "internal"}, "could not be imported"},
		{Request{Kind: Plugin, Path: "tides", Module: "no dot"}, "--module github.com/"},
		{Request{Kind: Project, Path: `say "hi"`}, "will not do"},
		{Request{Kind: Project, Path: "missing/support"}, "there is no folder"},
		{Request{Kind: Agent, Path: ".json"}, "will not do"},
	} {
		dir, r := t.TempDir(), test.request
		r.Path, r.Language = filepath.Join(dir, r.Path), manifest.Go
		_, err := Create(t.Context(), r, ui.To(io.Discard))
		if made, _ := os.ReadDir(dir); err == nil || !strings.Contains(err.Error(), test.want) || len(made) > 0 {
			t.Errorf("%+v: got %v and %v, want an error with %q", test.request, made, err, test.want)
		}
	}
}

func TestCharacterNeedsNoConversion(t *testing.T) {
	for name, want := range map[string]string{"ada": "Ada", "ada.json": "Ada", "émile d'Arc": "Émile d'Arc", "花子": "花子"} {
		c, notices, err := character.Load(create(t, Request{Kind: Agent, Path: name}))
		if err != nil || len(notices) > 0 || c.Name != want {
			t.Errorf("%s: got %q, %v, %v", name, c.Name, notices, err)
		}
	}
}

func TestIsPlaceholder(t *testing.T) {
	dir := create(t, Request{Kind: Plugin, Path: "tides", Language: manifest.TypeScript, NoInstall: true})
	for name, size := range map[string]image.Point{"logo.png": {400, 400}, "banner.png": {1280, 640}} {
		file, err := os.ReadFile(filepath.Join(dir, "images", name))
		if err != nil {
			t.Fatal(err)
		}
		original, err := png.Decode(bytes.NewReader(file))
		if err != nil || original.Bounds().Size() != size {
			t.Fatalf("%s is no PNG of %v: %v", name, size, err)
		}
		picture := image.NewRGBA(original.Bounds())
		draw.Draw(picture, picture.Rect, original, image.Point{}, draw.Src)
		if !IsPlaceholder(file) || !IsPlaceholder(encode(t, picture)) {
			t.Errorf("%s was not recognised", name)
		}
		picture.Set(7, 7, color.White)
		if IsPlaceholder(encode(t, picture)) || IsPlaceholder(file[:len(file)/2]) {
			t.Errorf("an edited or broken %s counts as the placeholder", name)
		}
	}
}

func encode(t *testing.T, picture image.Image) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := png.Encode(&file, picture); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}
