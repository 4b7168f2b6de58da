package gotool

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/mod/modfile"
)

// Tidy is go get with the queries, if there are any, and then go mod tidy. Neither of
// those knows workspaces, so they work on a copy of go.mod that replaces Elizago's module.
func (m Module) Tidy(ctx context.Context, queries []string) error {
	sdk, err := Dir()
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "elizago-tidy-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	draft := Module{Dir: scratch, File: m.File}
	// A replacement of the author's own stays, and so does the module that is Elizago.
	borrow := m.Path() != Path && !slices.ContainsFunc(m.File.Replace, func(r *modfile.Replace) bool { return r.Old.Path == Path })
	if borrow {
		if !m.needsSDK() {
			m.File.AddNewRequire(Path, Version, false)
		}
		if err := m.File.AddReplace(Path, "", sdk, ""); err != nil {
			return err
		}
	}
	sums, _ := os.ReadFile(filepath.Join(m.Dir, "go.sum")) // A new plugin has none.
	if err := draft.save(slices.Concat(Sums(), sums)); err != nil {
		return err
	}

	copied := "-modfile=" + filepath.Join(scratch, "go.mod")
	if len(queries) > 0 {
		if _, err := Output(Bare(ctx, m.Dir, "off", append([]string{"get", copied, "--"}, queries...)...)); err != nil {
			return err
		}
	}
	if _, err := Output(Bare(ctx, m.Dir, "off", "mod", "tidy", copied)); err != nil {
		return err
	}

	tidied, err := FindModule(scratch)
	if err != nil {
		return err
	}
	m.File = tidied.File
	sums, err = os.ReadFile(filepath.Join(scratch, "go.sum"))
	if borrow {
		err = errors.Join(err, m.File.DropReplace(Path, ""))
	}
	if err != nil {
		return err
	}
	return errors.Join(m.save(sums), m.ShareWorkspace())
}

// save writes go.mod and go.sum.
func (m Module) save(sums []byte) error {
	m.File.Cleanup()
	goMod, err := m.File.Format()
	if err != nil {
		return err
	}
	return errors.Join(replaceFile(filepath.Join(m.Dir, "go.sum"), sums), replaceFile(filepath.Join(m.Dir, "go.mod"), goMod))
}
