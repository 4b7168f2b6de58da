package access

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/elizago/elizago/internal/format/character"
	"github.com/elizago/elizago/internal/format/envfile"
	"github.com/elizago/elizago/internal/format/manifest"
	"github.com/elizago/elizago/internal/platform/disk"
	"github.com/elizago/elizago/internal/platform/secret"
)

const (
	defaultDataDir = ".elizago"
	databaseName   = "elizago.db"
	charactersDir  = "characters"
	// maxCharacter is the size of the largest character file that can be loaded.
	maxCharacter = 8 << 20
)

// isSecret reports whether a path is the operator's alone: a .env file, a character, the lock, or any
// installation's data or backup. The names cover the copies and drafts that editors leave beside them.
func isSecret(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	switch {
	case strings.HasPrefix(name, envfile.Name), strings.HasSuffix(name, envfile.Name), name == defaultDataDir,
		strings.HasPrefix(name, secret.KeyFile), strings.HasPrefix(name, databaseName), strings.HasPrefix(name, manifest.LockName),
		strings.Contains(name, "character.json"),
		strings.Contains(name, ".json") && filepath.Base(filepath.Dir(path)) == charactersDir:
		return true
	}
	switch info, err := os.Lstat(path); {
	case err != nil:
		return false
	case info.IsDir():
		return disk.Exists(path, databaseName)
	case !info.Mode().IsRegular():
		return false
	case strings.Contains(name, ".json") && !strings.HasPrefix(name, "package"):
		return info.Size() <= maxCharacter && isCharacter(path)
	}
	return strings.Contains(name, ".zip") && isBackup(path)
}

// isCharacter finds those that no command has named, and that may hold secrets all the same.
func isCharacter(path string) bool {
	data, _ := os.ReadFile(path) // What we cannot read, no child can.
	text := bytes.ReplaceAll(data, []byte{0}, nil)
	has := func(key string) bool { return bytes.Contains(text, []byte(`"`+key+`"`)) }
	if !has("name") || !slices.ContainsFunc([]string{"secrets", "settings", "bio", "system"}, has) {
		return false
	}
	c, _, err := character.Parse(data)
	if err != nil {
		return has("secrets")
	}
	return len(c.Secrets)+len(c.Settings)+len(c.Bio)+len(c.System) > 0
}

func isBackup(path string) bool {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return false
	}
	defer archive.Close()
	return slices.ContainsFunc(archive.File, func(file *zip.File) bool { return file.Name == databaseName })
}

// isPrivate also leaves out hidden files, as .git and .npmrc hold credentials.
func isPrivate(path string) bool {
	return strings.HasPrefix(filepath.Base(path), ".") || isSecret(path)
}

// isRestricted leaves out what not every user may read, which matters when the server runs as root.
func isRestricted(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode().Perm()&0o004 == 0 || strings.HasSuffix(path, envfile.Name)
}
