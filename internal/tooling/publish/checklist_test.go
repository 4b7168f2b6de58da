package publish

import (
	"bytes"
	"context"
	"errors"
	"image"
	"image/jpeg"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/elizago/elizago/internal/format/manifest"
	"github.com/elizago/elizago/internal/tooling/scaffold"
	"github.com/elizago/elizago/internal/tooling/ui"
)

func TestChecklistStopsPublishing(t *testing.T) {
	t.Parallel()
	for want, spoil := range map[string]func(*author){
		`"name" is "a b"`:               func(a *author) { a.editManifest("plugin-tide", "a b") },
		`"version" is "1.0"`:            func(a *author) { a.editManifest("1.0.0", "1.0") },
		`"description" is missing`:      func(a *author) { a.editManifest("Tells the tides", " ") },
		"plugin.json has none":          func(a *author) { a.editManifest("agentConfig", "other") },
		`"pluginType" is "elizaos"`:     func(a *author) { a.editManifest(":plugin:1.0.0", "") },
		`"pluginParameters" is missing`: func(a *author) { a.editManifest("pluginParameters", "other") },
		`TIDE_PORT has no "descr`:       func(a *author) { a.editManifest("Where", "") },
		"there is no Go file":           func(a *author) { a.remove("plugin.go") },
		"go.mod is missing":             func(a *author) { a.remove("go.mod") },
		"with ../sea, which other":      func(a *author) { a.write("go.mod", "module m\nreplace example.com/sea => ../sea\n") },
		"src/index.ts is missing":       func(a *author) { a.remove("plugin.json"); a.write("package.json", manifestText) },
		"logo.png is missing":           func(a *author) { a.remove("images") },
		"logo.png is 400x399":           func(a *author) { a.write("images/logo.png", picture(400, 399)) },
		"resize it to 1280x640":         func(a *author) { a.write("images/banner.png", picture(640, 1280)) },
		"neither a PNG nor a JPEG":      func(a *author) { a.write("images/logo.png", "<svg/>") },
		"logo.png is damaged":           func(a *author) { a.write("images/logo.png", picture(400, 400)[:60]) },
		"has 501 KB":                    func(a *author) { a.write("images/logo.png", strings.Repeat("x", 500<<10+1)) },
		"README.md is missing or empty": func(a *author) { a.write("README.md", "\n") },
		"git ignores images/logo.png":   func(a *author) { a.write(".gitignore", ".env\n*.png\n") },
		"node_modules would be":         func(a *author) { a.write("node_modules/a/index.js", "") },
		".env is a private file":        func(a *author) { a.remove(".gitignore") },
		"1 of 2 tests failed": func(a *author) {
			a.Test = func(context.Context) (string, error) { return "", errors.New("1 of 2 tests failed") }
		},
	} {
		t.Run(want, func(t *testing.T) {
			a := newAuthor(t)
			spoil(a)
			a.fails(want)
			if a.github.Repository("author/plugin-tide") != nil {
				t.Error("it was published")
			}
		})
	}
}

func TestChecklistShowsEveryFault(t *testing.T) {
	a := newAuthor(t)
	a.remove("images")
	a.remove("README.md")
	a.fails("the checklist fails at: Logo, Banner, README")
}

func TestWarningsDoNotStopPublishing(t *testing.T) {
	a := newAuthor(t)
	var err error
	a.Dir, err = scaffold.Create(t.Context(), scaffold.Request{Kind: scaffold.Plugin, Path: filepath.Join(a.Dir, "plugin-new"), Language: manifest.TypeScript, NoInstall: true}, ui.To(io.Discard))
	a.check(err)
	a.write("README.md", "It greets.")
	var photo bytes.Buffer
	a.check(jpeg.Encode(&photo, image.NewGray(image.Rect(0, 0, 1280, 640)), nil))
	a.remove("images/banner.png")
	a.write("images/banner.jpg", photo.String())
	a.succeeds("images/logo.png is still the placeholder", "✓ Banner", "does not mention the setting NEW_GREETING", "Published plugin-new 0.1.0")
}
