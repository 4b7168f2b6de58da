// Package watch says when files are worth another look.
//
// It does not say what has changed. So it does not matter how an editor saves, whether
// a folder was filled before it could be watched, or whether events were lost.
package watch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	// A burst of changes ends when there has been none for quiet, or at the latest after patience.
	quiet, patience = 250 * time.Millisecond, 5 * time.Second
	// maxFolders leaves some of the system's watches to other programs.
	maxFolders = 10_000
)

// Watcher serves for one look and the wait after it. Tell it of each path before reading that, so
// that no change falls between the two. It is for one goroutine, and takes nothing from the system until it is told of one.
type Watcher struct {
	// Counts reports whether a write to a file of this name, in a watched folder, matters.
	Counts func(name string) bool

	events *fsnotify.Watcher
	// paths is true for a folder whose entries matter, and false for a path that matters only itself.
	paths   map[string]bool
	watched map[string]bool
	err     error
}

// Folder watches the entries of a folder.
func (w *Watcher) Folder(folder string) {
	w.note(folder, true)
	w.add(folder)
}

// Path watches for a file or a folder to be written, replaced, removed or made.
func (w *Watcher) Path(path string) {
	// If its folder is missing too, the first sign is that one's coming.
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		w.note(path, false)
		if !w.add(filepath.Dir(path)) {
			return
		}
	}
}

func (w *Watcher) note(path string, isFolder bool) {
	if w.paths == nil {
		w.paths, w.watched = map[string]bool{}, map[string]bool{}
	}
	w.paths[path] = w.paths[path] || isFolder
}

func (w *Watcher) add(folder string) (missing bool) {
	if w.events == nil && w.err == nil {
		w.events, w.err = fsnotify.NewWatcher()
	}
	if w.err != nil || w.watched[folder] {
		return false
	}
	err := w.events.Add(folder)
	switch w.watched[folder] = err == nil; {
	case len(w.watched) > maxFolders:
		w.err = fmt.Errorf("there are over %d folders", maxFolders)
	case err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission):
		w.err = err
	}
	if w.err != nil {
		w.Close() // The agent may need the descriptors that it holds.
	}
	return errors.Is(err, fs.ErrNotExist)
}

// Err says why nothing is being watched, as when the system has run out of watches.
func (w *Watcher) Err() error { return w.err }

// Close releases the system's watches.
func (w *Watcher) Close() {
	if w.events != nil {
		_ = w.events.Close() // Nothing was written that could be lost.
		w.events = nil
	}
}

// Wait returns once a burst of changes has ended, or ctx has.
func (w *Watcher) Wait(ctx context.Context) {
	if !w.next(ctx) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for more := true; more; {
		lull, cancel := context.WithTimeout(ctx, quiet)
		more = w.next(lull)
		cancel()
	}
}

// next reports whether a change came before ctx ended.
func (w *Watcher) next(ctx context.Context) bool {
	if w.events == nil {
		<-ctx.Done()
	}
	for ctx.Err() == nil {
		select {
		case event := <-w.events.Events:
			if w.matters(event) {
				return true
			}
		case <-w.events.Errors: // Events were lost.
			return true
		case <-ctx.Done():
		}
	}
	return false
}

func (w *Watcher) matters(event fsnotify.Event) bool {
	name := filepath.Base(event.Name)
	_, named := w.paths[event.Name]
	// Kubernetes changes the files of a volume by replacing the link "..data".
	return named || strings.HasPrefix(name, "..") || w.paths[filepath.Dir(event.Name)] && (event.Op != fsnotify.Write || w.Counts(name))
}
