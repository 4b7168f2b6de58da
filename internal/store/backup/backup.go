// Package backup copies an installation to one file, and back into either kind of database.
//
// The file is a zip archive of a SQLite data folder: the database, the uploads and the key.
package backup

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"

	"github.com/elizago/elizago/internal/platform/secret"
	"github.com/elizago/elizago/internal/store/postgres"
	"github.com/elizago/elizago/internal/store/sqlite"
	"github.com/elizago/elizago/internal/store/uploads"
)

// Place is where an installation is.
type Place struct {
	DataDir string
	// PostgresURL is empty for SQLite. Salt is SECRET_SALT.
	PostgresURL, Salt string
}

func (p Place) postgres() postgres.Config { return postgres.Config{URL: p.PostgresURL, Salt: p.Salt} }

// sealedKeyFile takes the place of [secret.KeyFile] if there is a salt, without which the backup's secrets then stay shut.
const sealedKeyFile = "secret.key.sealed"

// Write backs an installation up to a new file, which appears once it is whole. A server may be running.
func Write(ctx context.Context, from Place, path string) error {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s exists; name another file", path)
	}
	work, err := workFolder(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	out, err := os.OpenFile(filepath.Join(work, "backup"), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	archive := zip.NewWriter(out)
	if err := errors.Join(from.fill(ctx, archive, work), archive.Close(), out.Sync(), out.Close()); err != nil {
		return err
	}
	return atomic.ReplaceFile(out.Name(), path)
}

// workFolder is made beside its result, where there is room, and not among temporary files.
func workFolder(beside string) (string, error) {
	beside, err := filepath.Abs(beside)
	if err != nil {
		return "", err
	}
	return os.MkdirTemp(beside, ".elizago-backup-")
}

func (p Place) fill(ctx context.Context, archive *zip.Writer, work string) error {
	database, copyOut := filepath.Join(work, sqlite.FileName), p.copyFolder
	if p.PostgresURL != "" {
		copyOut = p.copyPostgres
	}
	key, err := copyOut(ctx, database, func(key uploads.Key) (io.Writer, error) { return archive.Create(key.Path()) })
	if err != nil {
		return err
	}
	if err := p.addKey(archive, key); err != nil {
		return err
	}
	content, err := os.Open(database)
	if err != nil {
		return err
	}
	defer content.Close()
	entry, err := archive.Create(sqlite.FileName)
	if err == nil {
		_, err = io.Copy(entry, content)
	}
	return err
}

func (p Place) copyFolder(ctx context.Context, database string, create func(uploads.Key) (io.Writer, error)) (key []byte, err error) {
	if err := sqlite.Snapshot(ctx, p.DataDir, database); err != nil {
		return nil, err
	}
	// A file is uploaded before a message names it, so those of the snapshot are all there.
	err = uploads.In(p.DataDir).Each(ctx, func(key uploads.Key, file uploads.File) error {
		entry, err := create(key)
		if err == nil {
			_, err = io.Copy(entry, file)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return os.ReadFile(filepath.Join(p.DataDir, secret.KeyFile))
}

func (p Place) copyPostgres(ctx context.Context, database string, create func(uploads.Key) (io.Writer, error)) (key []byte, err error) {
	file, err := sqlite.OpenFile(ctx, database)
	if err != nil {
		return nil, err
	}
	key, err = postgres.Export(ctx, p.postgres(), file.DB, create)
	if err == nil {
		err = file.IndexWords(ctx)
	}
	return key, errors.Join(err, file.Close())
}

func (p Place) addKey(archive *zip.Writer, key []byte) error {
	name := secret.KeyFile
	if p.Salt != "" {
		keys, err := secret.NewKeyring([]byte(p.Salt))
		if err != nil {
			return err
		}
		name, key = sealedKeyFile, keys.Seal(key, sealedKeyFile)
	}
	entry, err := archive.Create(name)
	if err == nil {
		_, err = entry.Write(key)
	}
	return err
}

// Restore makes an installation of a backup, in a place that holds none. If it fails, it can be run again.
func Restore(ctx context.Context, path string, to Place) error {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return fmt.Errorf("%s is not a backup: %w", path, err)
	}
	defer archive.Close()
	key, err := to.readKey(archive)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	final := filepath.Join(to.DataDir, sqlite.FileName)
	if _, err := os.Lstat(final); to.PostgresURL == "" && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s holds an installation already; restore into another folder with --data", to.DataDir)
	}
	if err := os.MkdirAll(to.DataDir, 0o700); err != nil {
		return err
	}
	work, err := workFolder(to.DataDir)
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)

	database := filepath.Join(work, sqlite.FileName)
	file, err := unpackDatabase(ctx, archive, database)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if to.PostgresURL != "" {
		err = unpackUploads(ctx, archive, uploads.In(work))
		if err == nil {
			err = postgres.Restore(ctx, to.postgres(), file.DB, uploads.In(work), key)
		}
		return errors.Join(err, file.Close())
	}
	if err := errors.Join(file.Close(), unpackUploads(ctx, archive, uploads.In(to.DataDir)), secret.WriteKey(to.DataDir, key)); err != nil {
		return err
	}
	return atomic.ReplaceFile(database, final)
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
