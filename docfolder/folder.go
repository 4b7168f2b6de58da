// Package docfolder finds the documents in a folder, and says why it passes over the rest: what is
// no document, what is a tool's by-product, and what may hold a secret.
//
// The knowledge plugin and the command "elizago knowledge add" both choose by it.
package docfolder

import (
	"errors"
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
)

// Entry is a file to read, unless PassedOver or Err is set. Then it may be a folder too.
type Entry struct {
	// Name starts with the name that the walk was given, and has forward slashes.
	Name string
	// Path is absolute, and has no links in it.
	Path string
	Info fs.FileInfo
	// PassedOver is the reason to leave it out. Its content may give one more: see [Screen].
	PassedOver string
	Err        error
}

// Walker follows links, and yields nothing twice. Its zero value is ready for use.
type Walker struct {
	// Opening, if set, is told of each folder before that is read.
	Opening func(path string)

	visited map[string]bool
}

// Walk yields what is in a folder, at any depth. Given a file it yields just that, whatever its name.
func (w *Walker) Walk(name, root string) iter.Seq[Entry] {
	if w.visited == nil {
		w.visited = map[string]bool{}
	}
	return func(yield func(Entry) bool) {
		entry := resolve(name, root)
		if entry.Err == nil && entry.Info.IsDir() && isData(entry.Path) {
			entry.PassedOver = reasonData
		} else if entry.Err == nil && !entry.Info.IsDir() && !entry.Info.Mode().IsRegular() {
			entry.Err = errors.New("it is neither a file nor a folder")
		}
		w.visit(entry, yield)
	}
}

// visit reports whether to go on.
func (w *Walker) visit(entry Entry, yield func(Entry) bool) bool {
	if w.visited[entry.Path] {
		return true
	}
	if entry.Err != nil || entry.PassedOver != "" {
		return yield(entry)
	}
	w.visited[entry.Path] = true
	if !entry.Info.IsDir() {
		return yield(entry)
	}
	if w.Opening != nil {
		w.Opening(entry.Path)
	}
	children, err := os.ReadDir(entry.Path)
	if entry.Err = err; err != nil {
		return yield(entry)
	}
	for _, child := range children {
		if !w.visit(judge(entry, child), yield) {
			return false
		}
	}
	return true
}

// judge goes by the name of a link, and by that of its target.
func judge(parent Entry, child fs.DirEntry) Entry {
	entry := Entry{Name: path.Join(parent.Name, child.Name()), Path: filepath.Join(parent.Path, child.Name())}
	written := entry.Path
	if entry.PassedOver = byName(written); entry.PassedOver != "" {
		return entry
	}
	if child.Type()&fs.ModeSymlink == 0 {
		entry.Info, entry.Err = child.Info()
	} else if entry = resolve(entry.Name, written); entry.Err == nil {
		entry.PassedOver = byName(entry.Path)
	}
	if entry.Err == nil && entry.PassedOver == "" {
		entry.PassedOver = byKind(written, entry.Info)
	}
	return entry
}

func resolve(name, file string) Entry {
	entry := Entry{Name: name}
	if entry.Path, entry.Err = filepath.Abs(file); entry.Err != nil {
		return entry
	}
	if target, err := filepath.EvalSymlinks(entry.Path); err == nil {
		entry.Path = target
	}
	entry.Info, entry.Err = os.Stat(entry.Path)
	return entry
}
