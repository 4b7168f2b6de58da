// Package disk says what is at a path. Links are followed, and what cannot be reached counts as absent.
package disk

import (
	"os"
	"path/filepath"
)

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
