package watch

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/fsnotify/fsnotify"
)

func TestWhatMatters(t *testing.T) {
	dir := t.TempDir()
	w := &Watcher{Counts: func(name string) bool { return filepath.Ext(name) == ".md" }}
	defer w.Close()
	if err := os.Mkdir(filepath.Join(dir, "docs"), 0o700); err != nil {
		t.Fatal(err)
	}
	w.Folder(filepath.Join(dir, "docs"))
	w.Path(filepath.Join(dir, "missing", "NOTES"))
	for event, want := range map[fsnotify.Event]bool{
		{Name: "docs/a.md", Op: fsnotify.Write}: true, {Name: "docs/a.db", Op: fsnotify.Write}: false, {Name: "docs/new", Op: fsnotify.Create}: true,
		{Name: "missing", Op: fsnotify.Create}: true, {Name: "other.md", Op: fsnotify.Create}: false, {Name: "..data", Op: fsnotify.Create}: true,
	} {
		if event.Name = filepath.Join(dir, event.Name); w.matters(event) != want {
			t.Errorf("%v should matter: %v", event, want)
		}
	}
}

func TestRunningOutOfWatches(t *testing.T) {
	dir, w := t.TempDir(), &Watcher{}
	w.Folder(dir)
	for i := range maxFolders {
		w.Folder(filepath.Join(dir, fmt.Sprint(i)))
	}
	if w.Err() == nil || w.events != nil {
		t.Errorf("it still watches, with the error %v", w.Err())
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	w.Wait(ctx)
}
