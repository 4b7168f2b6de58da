package uploads

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/elizago/elizago"
)

// Folder is the [Store] of one data folder.
type Folder struct {
	dir   string
	space space
}

// In returns the store of a data folder, and touches nothing. Any number may read
// and delete there, but only one may [Folder.Put].
func In(dataDir string) *Folder { return &Folder{dir: dataDir} }

// Open finds nothing but a plain file within its owner's folder.
func (s *Folder) Open(_ context.Context, key Key) (File, error) {
	folder, err := s.folder(key.Area, key.Owner)
	if err != nil || !isPlainName(key.Name) {
		return File{}, elizago.ErrNotFound
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return File{}, orNotFound(err)
	}
	defer root.Close()
	info, err := root.Lstat(key.Name)
	if err != nil {
		return File{}, orNotFound(err)
	} else if !info.Mode().IsRegular() {
		return File{}, elizago.ErrNotFound
	}
	file, err := root.Open(key.Name)
	if err != nil {
		return File{}, orNotFound(err)
	}
	return File{file, info.ModTime()}, nil
}

func orNotFound(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return elizago.ErrNotFound
	}
	return err
}

// Delete implements [Store].
func (s *Folder) Delete(_ context.Context, owner elizago.ID, areas ...Area) error {
	for _, area := range areas {
		folder, err := s.folder(area, owner)
		if err == nil {
			err = os.RemoveAll(folder)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Each visits the files, and passes over those that are deleted meanwhile.
func (s *Folder) Each(ctx context.Context, visit func(Key, File) error) error {
	return fs.WalkDir(os.DirFS(s.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		leadsToArea := func(area Area) bool {
			return name == "." || strings.HasPrefix(name, string(area)) || strings.HasPrefix(string(area), name)
		}
		if err == nil && entry.IsDir() && !slices.ContainsFunc(areas, leadsToArea) {
			return fs.SkipDir
		}
		key, ok := KeyOf(Route + name)
		if err != nil || !ok {
			return err
		}
		file, err := s.Open(ctx, key)
		if err == nil {
			return errors.Join(visit(key, file), file.Close())
		} else if errors.Is(err, elizago.ErrNotFound) {
			return nil
		}
		return err
	})
}

func (s *Folder) folder(area Area, owner elizago.ID) (string, error) {
	id, err := elizago.ParseID(string(owner))
	if err != nil {
		return "", fmt.Errorf("the owner of a file: %w", err)
	}
	return filepath.Join(s.dir, string(area), string(id)), nil
}
