// Package watch waits for source files to change.
//
// An event of the system only prompts a fresh look at the files. So it does not matter
// how an editor saves, or whether a folder was filled before it could be watched.
package watch

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fsnotify/fsnotify"
)

const (
	// A burst of writes ends when there has been none for quiet, or at the latest after patience.
	quiet    = 100 * time.Millisecond
	patience = 2 * time.Second
	// maxFolders keeps a home folder from using up the system's watches.
	maxFolders = 5000
)

// sourceExtensions leaves out what a running plugin or a redirected log would write.
var sourceExtensions = strings.Fields(".go .mod .sum .ts .tsx .mts .cts .js .jsx .mjs .cjs .json .md .html .css .tmpl .sql")

// Targets are absolute paths, which need not exist.
type Targets struct {
	// Trees are folders whose source files count, at any depth.
	Trees []string
	Files []string
	// Except is a folder to leave out of the trees.
	Except string
}

// Watcher is for one goroutine.
type Watcher struct {
	events  *fsnotify.Watcher
	targets func() Targets
	current Targets
	seen    map[string]stamp
}

type stamp struct{ size, modified int64 }

// New notes how the files are now. It asks for the targets at every look.
func New(targets func() Targets) (*Watcher, error) {
	events, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, fmt.Errorf("watching files: %w", err)
	}
	w := &Watcher{events: events, targets: targets}
	if _, err := w.look(); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

// Close releases the system's watches.
func (w *Watcher) Close() error { return w.events.Close() }

// Wait returns the files that have been changed, added or removed since it last returned.
func (w *Watcher) Wait(ctx context.Context) ([]string, error) {
	var settled, overdue <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case event := <-w.events.Events:
			if event.Op == fsnotify.Write && !isSource(filepath.Base(event.Name)) && !slices.Contains(w.current.Files, event.Name) {
				continue
			}
		case <-w.events.Errors: // Events were lost, which a look makes up for.
		case <-overdue:
			settled, overdue = time.After(0), nil
			continue
		case <-settled:
			if changed, err := w.look(); err != nil || len(changed) > 0 {
				return changed, err
			}
			settled, overdue = nil, nil
			continue
		}
		if settled == nil {
			overdue = time.After(patience)
		}
		if overdue != nil {
			settled = time.After(quiet)
		}
	}
}

func isSource(name string) bool {
	isTest := strings.HasSuffix(name, "_test.go") || strings.Contains(name, ".test.")
	isByproduct := strings.HasPrefix(name, ".") || name == "go.work.sum"
	return !isTest && !isByproduct && slices.Contains(sourceExtensions, filepath.Ext(name))
}

// look watches each folder before it reads it, so that no write falls between the two.
func (w *Watcher) look() (changed []string, err error) {
	w.current = w.targets()
	files, folders := map[string]stamp{}, 0
	note := func(path string) {
		if info, err := os.Stat(path); err == nil {
			files[path] = stamp{info.Size(), info.ModTime().UnixNano()}
		}
	}
	for _, path := range slices.Clone(w.current.Files) {
		if target, err := filepath.EvalSymlinks(path); err == nil && target != path {
			w.current.Files = append(w.current.Files, target)
		}
	}
	for _, path := range slices.Concat(w.current.Files, w.current.Trees) {
		err = errors.Join(err, w.add(filepath.Dir(path))) // The parent sees it being replaced.
	}
	for _, path := range w.current.Files {
		note(path)
	}
	for _, tree := range w.current.Trees {
		err = errors.Join(err, filepath.WalkDir(tree, func(path string, entry fs.DirEntry, unreadable error) error {
			switch {
			case unreadable != nil:
			case !entry.IsDir():
				if isSource(entry.Name()) {
					note(path)
				}
			case path != tree && (path == w.current.Except || entry.Name()[0] == '.' || entry.Name() == "node_modules" || entry.Name() == "dist"):
				return fs.SkipDir
			case folders == maxFolders:
				return fmt.Errorf("%s has over %d folders to watch; give the plugin a folder of its own", tree, maxFolders)
			default:
				folders++
				return w.add(path)
			}
			return nil
		}))
	}
	either := maps.Clone(files)
	maps.Copy(either, w.seen)
	changed = slices.DeleteFunc(slices.Sorted(maps.Keys(either)), func(path string) bool { return files[path] == w.seen[path] })
	w.seen = files
	return changed, err
}

func (w *Watcher) add(folder string) error {
	if err := w.events.Add(folder); err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("watching %s: %w; raise the system's limit on watches or open files", folder, err)
	}
	return nil
}
