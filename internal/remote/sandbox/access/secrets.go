package access

import (
	"archive/zip"
	"bytes"
	"os"
	"path/filepath"
	"regexp"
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
	// minBackup is less than an empty installation's tables take, packed.
	minBackup = 2 << 10
)

// templates list a project's variables without their values, and are committed.
var templates = []string{".env.example", ".env.sample", ".env.template", ".env.dist"}

// isSecret reports whether a path is the operator's alone: a .env file, a character, the lock, or any
// installation's data or backup. The names cover the copies and drafts that editors leave beside them.
func isSecret(path string) bool {
	name := strings.ToLower(filepath.Base(path))
	switch {
	case slices.Contains(templates, name):
		return false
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
	case strings.Contains(name, ".json") && !strings.HasPrefix(name, "package") && info.Size() <= maxCharacter && isCharacter(path):
		return true
	default:
		return info.Size() >= minBackup && isBackup(path, info.Size())
	}
}

// IsOperators reports whether a path is a secret or lies in one, so that no plugin's request can open it.
func IsOperators(path string) bool {
	return (&builder{Site: Site{Project: Real(".")}}).isHidden(Real(path))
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
	// A person's record may have a name and a bio too.
	return len(c.Secrets)+len(c.Settings)+len(c.System) > 0 || len(c.Bio) > 0 && len(c.Plugins)+len(c.Topics)+len(c.Adjectives)+len(c.MessageExamples) > 0
}

func isBackup(path string, size int64) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var start [2]byte // Looking for an archive's end would cost every other file much more.
	if _, err := file.Read(start[:]); err != nil || string(start[:]) != "PK" {
		return false
	}
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return false
	}
	return slices.ContainsFunc(archive.File, func(file *zip.File) bool { return file.Name == databaseName })
}

var (
	logins = []string{".ssh", ".aws", ".gnupg", ".netrc", ".pypirc", ".git-credentials"}
	// npmLogin matches the keys under which npm and Yarn keep a login.
	npmLogin = regexp.MustCompile(`_auth|_password|npmAuth`)
)

// staysClosed reports whether a path does not come with the grant of its folder: a secret, or another program's
// login. The hidden files of a user's home are all such, or else are run by that user.
func (s Site) staysClosed(path string) bool {
	name := filepath.Base(path)
	if name == ".npmrc" || name == ".yarnrc.yml" {
		if text, _ := os.ReadFile(path); npmLogin.Match(text) { // What we cannot read, no child can.
			return true
		}
	}
	return slices.Contains(logins, name) || filepath.Dir(path) == s.Home && name[0] == '.' || isSecret(path)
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
