package install

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/sumdb/dirhash"

	"github.com/elizago/elizago/internal/platform/disk"
)

// Limits on a plugin's own files.
const (
	maxFiles = 50_000
	maxBytes = 1 << 30
)

type budget struct{ files, bytes int64 }

func (b *budget) spend(size int64) error {
	b.files, b.bytes = b.files+1, b.bytes+size
	if b.files > maxFiles || size > maxBytes || b.bytes > maxBytes {
		return fmt.Errorf("it is over the limit of %d files or %d MiB; name the plugin's own folder or package", maxFiles, maxBytes>>20)
	}
	return nil
}

// unpack extracts an npm package without its outer folder. Like npm, it passes over links.
func unpack(archive io.Reader, dir string) error {
	plain, err := gzip.NewReader(archive)
	if err != nil {
		return err
	}
	var spent budget
	for entries := tar.NewReader(plain); ; {
		header, err := entries.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := spent.spend(header.Size); err != nil {
			return err
		}
		_, name, _ := strings.Cut(header.Name, "/")
		if header.Typeflag != tar.TypeReg || name == "" {
			continue
		} else if !filepath.IsLocal(name) {
			return fmt.Errorf("the package has a file outside its folder, %.200q", header.Name)
		}
		if err := create(filepath.Join(dir, name), header.FileInfo().Mode(), entries); err != nil {
			return err
		}
	}
}

//nolint:gosec // A service's user may have to read the store.
func create(path string, mode fs.FileMode, content io.Reader) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o644|mode&0o111)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

// ownFiles lists a plugin's files, without what is hidden, installed or for one machine.
func ownFiles(dir string) (names []string, err error) {
	var spent budget
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		foreign := strings.HasPrefix(entry.Name(), ".") || slices.Contains([]string{"node_modules", "go.work", "go.work.sum"}, entry.Name())
		if foreign && entry.IsDir() {
			return fs.SkipDir
		} else if foreign || !entry.Type().IsRegular() {
			return nil
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		names = append(names, name)
		return spent.spend(info.Size())
	})
	return names, err
}

// checksum hashes a file, or a folder's own files, as go.sum does.
func checksum(path string) (sum string, err error) {
	dir, names := filepath.Dir(path), []string{filepath.Base(path)}
	if disk.IsFolder(path) {
		dir = path
		names, err = ownFiles(dir)
		if err != nil {
			return "", err
		}
	}
	return dirhash.Hash1(names, func(name string) (io.ReadCloser, error) { return os.Open(filepath.Join(dir, name)) })
}

func copyFolder(from, to string) error {
	if !disk.IsFolder(from) {
		return fmt.Errorf("%s is no folder, and so cannot be copied", from)
	}
	names, err := ownFiles(from)
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := copyFile(filepath.Join(from, name), filepath.Join(to, name)); err != nil {
			return err
		}
	}
	return nil
}

func copyFile(from, to string) error {
	file, err := os.Open(from)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	return create(to, info.Mode(), file)
}
