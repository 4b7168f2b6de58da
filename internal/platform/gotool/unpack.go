package gotool

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/elizago/elizago/internal/platform/disk"
	"github.com/elizago/elizago/internal/platform/source"
)

// Dir returns a folder with the source of this binary. It is unpacked on first use.
func Dir() (string, error) {
	if _, ok := source.Parts["internal"]; !ok {
		return "", fmt.Errorf("this program does not carry Elizago's source; import _ %q", Path+"/internal")
	}
	sum := sha256.New()
	for _, folder := range slices.Sorted(maps.Keys(source.Parts)) {
		part := source.Parts[folder]
		err := fs.WalkDir(part, ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			data, err := part.ReadFile(name)
			fmt.Fprintf(sum, "%s %d\n%s", filepath.Join(folder, name), len(data), data)
			return err
		})
		if err != nil {
			return "", err
		}
	}
	dir, err := cachePath("sdk", sum.Sum(nil))
	if err != nil || disk.Exists(dir, "go.mod") {
		return dir, err
	}
	if err := unpack(dir); err != nil {
		return "", fmt.Errorf("unpacking Elizago's source into %s: %w", dir, err)
	}
	return dir, nil
}

// unpack fills dir in one step, so that nobody ever sees half of it.
func unpack(dir string) error {
	draft, err := os.MkdirTemp(filepath.Dir(dir), ".draft-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(draft)
	for folder, part := range source.Parts {
		if err := os.CopyFS(filepath.Join(draft, folder), part); err != nil {
			return err
		}
	}
	// Another process may have been quicker, with the same files.
	if err := os.Rename(draft, dir); err != nil && !disk.Exists(dir, "go.mod") {
		return fmt.Errorf("%w; delete that folder, and try again", err)
	}
	return nil
}

// cachePath names an entry of the user's cache by a hash. Its parent exists.
func cachePath(kind string, sum []byte) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("building Go plugins needs a cache folder: %w", err)
	}
	parent := filepath.Join(cache, "elizago", kind)
	return filepath.Join(parent, fmt.Sprintf("%x", sum[:10])), os.MkdirAll(parent, 0o750)
}
