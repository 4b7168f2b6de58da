package uploads

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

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

// List implements [Store].
func (s *Folder) List(_ context.Context, area Area, owner elizago.ID) (keys []Key, err error) {
	folder, err := s.folder(area, owner)
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		keys = append(keys, Key{area, owner, entry.Name()})
	}
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return keys, err
}

// Remove implements [Store].
func (s *Folder) Remove(_ context.Context, key Key) error {
	folder, err := s.folder(key.Area, key.Owner)
	if err != nil || !isPlainName(key.Name) {
		return err
	}
	return os.RemoveAll(filepath.Join(folder, key.Name))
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

// arriving holds the files that are not yet whole.
const arriving = "uploads/.arriving"

// Put implements [Store].
func (s *Folder) Put(_ context.Context, key Key, content io.Reader, capacity int64) (size int64, err error) {
	owner, err := elizago.ParseID(string(key.Owner))
	if err != nil {
		return 0, err
	}
	root, err := os.OpenRoot(s.dir)
	if err != nil {
		return 0, err
	}
	defer root.Close()
	claim, err := s.space.open(root, capacity)
	if err != nil {
		return 0, err
	}
	defer func() { claim.close(err == nil) }()

	partial := path.Join(arriving, key.Name)
	defer root.Remove(partial) //nolint:errcheck // After a success it is gone already.
	size, err = write(root, partial, io.TeeReader(content, claim))
	if err != nil {
		return 0, err
	}
	return size, publish(root, partial, path.Join(string(key.Area), string(owner), key.Name))
}

func write(root *os.Root, name string, content io.Reader) (int64, error) {
	if err := root.MkdirAll(path.Dir(name), 0o700); err != nil {
		return 0, err
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return 0, err
	}
	size, err := io.Copy(file, content)
	if err == nil {
		err = file.Sync()
	}
	return size, errors.Join(err, file.Close())
}

// publish moves a file into place, and syncs each folder that may be new.
func publish(root *os.Root, from, to string) error {
	if err := root.MkdirAll(path.Dir(to), 0o700); err != nil {
		return err
	}
	// Windows cannot sync a folder.
	if err := root.Rename(from, to); err != nil || runtime.GOOS == "windows" {
		return err
	}
	for name := to; name != "."; {
		name = path.Dir(name)
		folder, err := root.Open(name)
		if err == nil {
			err = errors.Join(folder.Sync(), folder.Close())
		}
		if err != nil {
			return errors.Join(err, root.Remove(to))
		}
	}
	return nil
}

// space counts bytes. Deleting does not update it, so it measures again before it refuses.
type space struct {
	mu               sync.Mutex
	measured         bool
	stored, arriving int64
}

// claim is the share of one upload. It grows with what is written to it.
type claim struct {
	space          *space
	root           *os.Root
	capacity, size int64
}

func (s *space) open(root *os.Root, capacity int64) (*claim, error) {
	c := &claim{space: s, root: root, capacity: capacity}
	return c, c.grow(Overhead)
}

func (c *claim) Write(data []byte) (int, error) { return len(data), c.grow(int64(len(data))) }

func (c *claim) grow(bytes int64) error {
	s := c.space
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.measured {
		// Only a crash leaves anything here.
		if err := c.root.RemoveAll(arriving); err != nil {
			return err
		}
	}
	fits := func() bool { return s.stored+s.arriving+bytes <= c.capacity }
	if !s.measured || !fits() {
		stored, err := measure(c.root)
		if err != nil {
			return err
		}
		s.stored, s.measured = stored, true
	}
	if !fits() {
		return ErrFull
	}
	s.arriving += bytes
	c.size += bytes
	return nil
}

func (c *claim) close(kept bool) {
	c.space.mu.Lock()
	defer c.space.mu.Unlock()
	c.space.arriving -= c.size
	if kept {
		c.space.stored += c.size
	}
}

func measure(root *os.Root) (total int64, err error) {
	err = fs.WalkDir(root.FS(), "uploads", func(name string, entry fs.DirEntry, err error) error {
		if name == arriving {
			return fs.SkipDir
		}
		if err == nil && !entry.IsDir() {
			var info fs.FileInfo
			info, err = entry.Info()
			if err == nil {
				total += info.Size() + Overhead
			}
		}
		if errors.Is(err, fs.ErrNotExist) { // Not made yet, or deleted meanwhile.
			return nil
		}
		return err
	})
	return total, err
}
