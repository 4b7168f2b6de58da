package migrate

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/elizago/elizago/internal/platform/disk"
	"github.com/elizago/elizago/internal/tooling/migrate/project"
)

// What happens to a file.
const (
	created  = "created"
	modified = "modified"
	removed  = "removed"
)

// A Change is that of one file.
type Change struct {
	File   string `json:"file"`
	Action string `json:"action"`

	before, after string
	mode          fs.FileMode
}

// changesOf compares a plan with the folder.
func changesOf(dir string, plan project.Plan) ([]Change, error) {
	changes := []Change{}
	names := slices.AppendSeq(slices.Clone(plan.Removed), maps.Keys(plan.Files))
	for _, name := range slices.Sorted(slices.Values(names)) {
		after, stays := plan.Files[name]
		info, err := os.Lstat(filepath.Join(dir, name))
		if errors.Is(err, fs.ErrNotExist) {
			changes = append(changes, Change{File: name, Action: created, after: after})
			continue
		} else if err != nil {
			return nil, err
		}
		before, err := os.ReadFile(filepath.Join(dir, name))
		change := Change{File: name, Action: modified, before: string(before), after: after, mode: info.Mode().Perm()}
		switch {
		case err != nil:
			return nil, err
		case !stays:
			change.Action = removed
		case change.before == after:
			continue
		case !info.Mode().IsRegular():
			return nil, fmt.Errorf("%s has to change, but is a link; put a copy in its place, and migrate again", name)
		}
		changes = append(changes, change)
	}
	return changes, nil
}

// unifiedDiff returns a patch for git apply, or patch -p1.
func unifiedDiff(changes []Change) string {
	var patch strings.Builder
	for _, c := range changes {
		from, to := "a/"+c.File, "b/"+c.File
		switch c.Action {
		case created:
			from = "/dev/null"
		case removed:
			to = "/dev/null"
		}
		_, hunks, _ := strings.Cut(string(diff.Diff(from, []byte(c.before), to, []byte(c.after))), "\n")
		patch.WriteString(hunks)
	}
	return patch.String()
}

const backupFolder = ".before-migrate"

// A transaction moves files, and can move them back.
type transaction struct {
	dir string
	// backup takes the originals, and until their turn the new files.
	backup string
	disk.UndoLog
}

// writeAll makes all changes and then calls last, or leaves the folder as it was.
// If it is to keep the originals, it returns their folder.
func writeAll(dir string, changes []Change, keep bool, last func() error) (backup string, err error) {
	t := transaction{dir: dir}
	if err := t.begin(); err != nil {
		return "", fmt.Errorf("%w; nothing was changed", err)
	}
	err = t.apply(changes)
	if err == nil {
		err = last()
	}
	if err != nil {
		if failed := t.Undo(); failed != nil {
			return "", fmt.Errorf("%w\nThe originals could not be put back, and are in %s: %w", err, t.backup, failed)
		}
		return "", errors.Join(fmt.Errorf("%w; nothing was changed", err), os.RemoveAll(t.backup))
	}
	if !keep && os.RemoveAll(t.backup) == nil {
		return "", nil
	}
	return t.backup, nil
}

// begin makes a folder that git ignores, as the originals may hold secrets. It never reuses one.
func (t *transaction) begin() error {
	t.backup = filepath.Join(t.dir, backupFolder)
	for n := 2; ; n++ {
		if err := os.Mkdir(t.backup, 0o700); err == nil {
			return os.WriteFile(filepath.Join(t.backup, ".gitignore"), []byte("*\n"), 0o600)
		} else if !errors.Is(err, fs.ErrExist) {
			return err
		}
		t.backup = filepath.Join(t.dir, backupFolder+"-"+strconv.Itoa(n))
	}
}

// apply writes every new text before it touches the first file, so that only renames are left to fail.
func (t *transaction) apply(changes []Change) error {
	staged := func(i int) string { return filepath.Join(t.backup, ".new-"+strconv.Itoa(i)) }
	for i, c := range changes {
		if err := stage(staged(i), c); err != nil {
			return err
		}
	}
	for i, c := range changes {
		file := filepath.Join(t.dir, c.File)
		if c.Action != created {
			original := filepath.Join(t.backup, c.File)
			if err := os.MkdirAll(filepath.Dir(original), 0o700); err != nil {
				return err
			}
			if err := t.Move(file, original); err != nil {
				return err
			}
		}
		if c.Action != removed {
			if err := t.Move(staged(i), file); err != nil {
				return err
			}
		}
	}
	return nil
}

func stage(path string, c Change) error {
	if c.Action == removed {
		return nil
	}
	if err := os.WriteFile(path, []byte(c.after), 0o666); err != nil || c.Action == created { //nolint:gosec // A new source is as open as the umask says.
		return err
	}
	return os.Chmod(path, c.mode)
}
