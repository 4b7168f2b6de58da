// Package disk says what is at a path, and replaces files. Links are followed, and what cannot be reached counts as absent.
package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// From returns an absolute path as it is, and joins any other to dir.
func From(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// Exists reports whether there is a file or a folder at the joined path.
func Exists(path ...string) bool {
	_, err := os.Stat(filepath.Join(path...))
	return err == nil
}

// IsFolder reports whether there is a folder at the path.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// HasGoFiles reports whether there is Go source in the folder itself.
func HasGoFiles(dir string) bool {
	names, _ := fs.Glob(os.DirFS(dir), "*.go") // The pattern is valid.
	return len(names) > 0
}

// Replace writes a file in one step, so that no reader and no crash finds half of it.
func Replace(path string, content []byte, mode fs.FileMode) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	draft, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(content)
	if err := errors.Join(err, draft.Chmod(mode), draft.Sync(), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}

// An UndoLog has a step to take back each change to files.
type UndoLog []func() error

// Move renames a file or a folder, and notes the way back.
func (l *UndoLog) Move(from, to string) error {
	err := os.Rename(from, to)
	if err == nil {
		*l = append(*l, func() error { return os.Rename(to, from) })
	}
	return err
}

// Undo takes the changes back, the last one first. It goes on after a failure.
func (l *UndoLog) Undo() (err error) {
	for _, step := range slices.Backward(*l) {
		err = errors.Join(err, step())
	}
	return err
}
