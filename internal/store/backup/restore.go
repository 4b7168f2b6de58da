package backup

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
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
