package watch

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestWait(t *testing.T) {
	t.Parallel()
	root := t.TempDir()
	at := func(name string) string { return filepath.Join(root, name) }
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	// Each file appears whole, so that it is reported once.
	save := func(name, text string) {
		t.Helper()
		check(os.MkdirAll(filepath.Dir(at(name)), 0o700))
		check(os.WriteFile(at("draft"), []byte(text), 0o600))
		check(os.Rename(at("draft"), at(name)))
	}
	save("plugin/old.go", "1")
	save("elsewhere/settings", "1")
	check(os.Symlink(at("elsewhere/settings"), at(".env")))
	w, err := New(func() Targets {
		return Targets{Trees: []string{at("plugin"), at("later")}, Files: []string{at(".env")}, Except: at("plugin/data")}
	})
	check(err)
	defer w.Close()
	want := func(name string) {
		t.Helper()
		if changed, err := w.Wait(t.Context()); err != nil || !slices.Contains(changed, at(name)) || name != ".env" && len(changed) > 1 {
			t.Fatalf("got %v and %v, want %s", changed, err, name)
		}
	}

	for _, name := range []string{"a_test.go", "a.test.ts", "dev.log", "go.work.sum", ".a.go", ".git/a.json", "node_modules/a.js", "dist/a.js", "data/a.json"} {
		save("plugin/"+name, "ignored")
	}
	check(os.WriteFile(at("plugin/old.go"), []byte("12"), 0o600))
	want("plugin/old.go")
	save("plugin/new/deep/index.ts", "1")
	want("plugin/new/deep/index.ts")
	save("plugin/new/deep/index.ts", "12")
	want("plugin/new/deep/index.ts")
	check(os.RemoveAll(at("plugin/new")))
	want("plugin/new/deep/index.ts")
	save("later/a.go", "1")
	want("later/a.go")
	save("elsewhere/settings", "12")
	want(".env")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := w.Wait(ctx); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled wait gave %v", err)
	}
}
