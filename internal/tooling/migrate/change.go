package migrate

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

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
