package backup

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/natefinch/atomic"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/platform/disk"
	"github.com/elizago/elizago/internal/platform/secret"
	"github.com/elizago/elizago/internal/store/postgres"
	"github.com/elizago/elizago/internal/store/sqlite"
	"github.com/elizago/elizago/internal/store/uploads"
)

// Restore makes an installation of a backup, in a place that holds none. If it fails, it can be run again.
// It returns what the operator should know.
func Restore(ctx context.Context, path string, to Place) (notes []string, err error) {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return nil, fmt.Errorf("%s is not a backup: %w", path, err)
	}
	defer archive.Close()
	key, err := to.readKey(archive)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if err := to.checkVacant(key); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(to.DataDir, 0o700); err != nil {
		return nil, err
	}
	work, err := workFolder(to.DataDir)
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(work)

	database := filepath.Join(work, sqlite.FileName)
	file, err := unpackDatabase(ctx, archive, database)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	defer file.Close()
	if err := errors.Join(file.CheckKeys(ctx, to.Salt, key), file.MarkRestored(ctx), unpackHomes(archive, work)); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	// The database comes last: until it is there, the place holds no installation.
	var moves disk.UndoLog
	notes, err = moveHomes(work, to.DataDir, &moves)
	if err == nil && to.PostgresURL != "" {
		err = to.fillPostgres(ctx, archive, file, key, work)
	} else if err == nil {
		err = to.fillFolder(ctx, archive, file, key, database)
	}
	if err != nil {
		return nil, errors.Join(err, moves.Undo())
	}
	return notes, nil
}

// checkVacant refuses a data folder that has a database, or the key of another. Postgres is asked when it is filled.
func (p Place) checkVacant(key []byte) error {
	if p.PostgresURL != "" {
		return nil
	}
	for _, name := range []string{sqlite.FileName, sqlite.FileName + "-wal"} {
		if info, err := os.Lstat(filepath.Join(p.DataDir, name)); err == nil && info.Size() > 0 {
			return fmt.Errorf("%s holds an installation already; restore into another folder with --data", p.DataDir)
		}
	}
	present, err := secret.ReadKey(p.DataDir)
	if present != nil && !bytes.Equal(bytes.TrimSpace(present), bytes.TrimSpace(key)) {
		return fmt.Errorf("%s holds the %s of another installation; restore into another folder with --data", p.DataDir, secret.KeyFile)
	}
	return err
}

func (p Place) fillPostgres(ctx context.Context, archive *zip.ReadCloser, file sqlite.File, key []byte, work string) error {
	if err := unpackUploads(ctx, archive, uploads.In(work)); err != nil {
		return err
	}
	return postgres.Restore(ctx, p.postgres(), file.DB, uploads.In(work), key)
}

func (p Place) fillFolder(ctx context.Context, archive *zip.ReadCloser, file sqlite.File, key []byte, database string) error {
	if err := errors.Join(file.Close(), unpackUploads(ctx, archive, uploads.In(p.DataDir)), secret.WriteKey(p.DataDir, key)); err != nil {
		return err
	}
	return atomic.ReplaceFile(database, filepath.Join(p.DataDir, sqlite.FileName))
}

func (p Place) readKey(archive fs.FS) ([]byte, error) {
	sealed, err := fs.ReadFile(archive, sealedKeyFile)
	if errors.Is(err, fs.ErrNotExist) {
		key, err := fs.ReadFile(archive, secret.KeyFile)
		if err != nil {
			err = fmt.Errorf("it is not a backup: %w", err)
		}
		return key, err
	} else if err != nil {
		return nil, err
	}
	keys, err := secret.NewKeyring([]byte(p.Salt))
	if err != nil {
		return nil, err
	}
	key, err := keys.Open(sealed, sealedKeyFile)
	if err != nil {
		return nil, errors.New("its secrets are encrypted with a SECRET_SALT; set the one with which it was made")
	}
	return key, nil
}

func unpackDatabase(ctx context.Context, archive fs.FS, path string) (sqlite.File, error) {
	content, err := archive.Open(sqlite.FileName)
	if err != nil {
		return sqlite.File{}, err
	}
	defer content.Close()
	if err := atomic.WriteFile(path, content); err != nil {
		return sqlite.File{}, err
	}
	return sqlite.OpenFile(ctx, path)
}

func unpackUploads(ctx context.Context, archive *zip.ReadCloser, folder *uploads.Folder) error {
	for _, entry := range archive.File {
		key, ok := uploads.KeyOf(uploads.Route + entry.Name)
		if !ok {
			continue
		}
		content, err := entry.Open()
		if err == nil {
			_, err = folder.Put(ctx, key, content, math.MaxInt64)
			err = errors.Join(err, content.Close())
		}
		if err != nil {
			return fmt.Errorf("%s: %w", entry.Name, err)
		}
	}
	return nil
}

// unpackHomes writes the archive's plugins folder into work. Links come last, so that no file is written through one.
func unpackHomes(archive *zip.ReadCloser, work string) error {
	dir := filepath.Join(work, pluginsFolder)
	if err := os.Mkdir(dir, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, links := range []bool{false, true} {
		for _, entry := range archive.File {
			name, ok := strings.CutPrefix(entry.Name, pluginsFolder+"/")
			if !ok || links != (entry.Mode().Type() == fs.ModeSymlink) {
				continue
			}
			if err := unpackEntry(root, path.Clean(name), entry); err != nil {
				return fmt.Errorf("%q: %w", entry.Name, err)
			}
		}
	}
	return nil
}

// maxLinkTarget is the longest path that Linux has.
const maxLinkTarget = 4096

func unpackEntry(root *os.Root, name string, entry *zip.File) error {
	if entry.Mode().IsDir() {
		return root.MkdirAll(name, 0o700)
	}
	content, err := entry.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	if entry.Mode().Type() == fs.ModeSymlink {
		target, err := io.ReadAll(io.LimitReader(content, maxLinkTarget))
		if err != nil {
			return err
		} else if !isWithinHome(root, name) {
			return errors.New("it is a link that is in no plugin's own folder")
		}
		return root.Symlink(string(target), name)
	}
	if err := root.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	file, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600|entry.Mode()&0o100)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content) //nolint:gosec // The reader ends at the size that the archive declares.
	return errors.Join(err, file.Sync(), file.Close(), root.Chtimes(name, entry.Modified, entry.Modified))
}

// isWithinHome reports whether a path in the plugins folder lies in a home, by way of real folders. A home
// that was itself a link would give its child whatever the link names.
func isWithinHome(root *os.Root, name string) bool {
	parts := strings.Split(name, "/")
	for i := 1; i < len(parts); i++ {
		if info, err := root.Lstat(path.Join(parts[:i]...)); err != nil || !info.IsDir() {
			return false
		}
	}
	return len(parts) > 3 || len(parts) == 3 && parts[1] != homesFolder
}

// moveHomes brings the homes from work to the data folder. One that has files there already is left as it is.
func moveHomes(work, dataDir string, moves *disk.UndoLog) (notes []string, err error) {
	agents, err := os.ReadDir(filepath.Join(work, pluginsFolder))
	if err != nil {
		return nil, err
	}
	for _, agent := range agents {
		homes, err := homesOf(work, elizago.ID(agent.Name()))
		if err != nil {
			return nil, err
		}
		for _, home := range homes {
			target := filepath.Join(dataDir, home)
			if disk.IsFolder(target) {
				_ = os.Remove(target) // That works only if it is empty.
			}
			if disk.Exists(target) {
				notes = append(notes, target+" is there already, and was left as it is")
			} else if err := errors.Join(os.MkdirAll(filepath.Dir(target), 0o700), moves.Move(filepath.Join(work, home), target)); err != nil {
				return nil, err
			}
		}
	}
	return notes, nil
}
