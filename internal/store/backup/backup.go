// Package backup copies an installation to one file, and back into either kind of database.
//
// The file is a zip archive of a SQLite data folder: the database, the key, the uploads and what plugins keep.
package backup

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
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
// It returns what the operator should know.
func Write(ctx context.Context, from Place, path string) (notes []string, err error) {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s exists; name another file", path)
	}
	work, err := workFolder(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(work)
	out, err := os.OpenFile(filepath.Join(work, "backup"), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	archive := zip.NewWriter(out)
	notes, err = from.fill(ctx, archive, work)
	if err := errors.Join(err, archive.Close(), out.Sync(), out.Close()); err != nil {
		return nil, err
	}
	return notes, atomic.ReplaceFile(out.Name(), path)
}

// workFolder is made beside its result, where there is room, and not among temporary files.
func workFolder(beside string) (string, error) {
	beside, err := filepath.Abs(beside)
	if err != nil {
		return "", err
	}
	return os.MkdirTemp(beside, ".elizago-backup-")
}

func (p Place) fill(ctx context.Context, archive *zip.Writer, work string) (notes []string, err error) {
	database, copyOut := filepath.Join(work, sqlite.FileName), p.copyFolder
	if p.PostgresURL != "" {
		copyOut = p.copyPostgres
	}
	key, err := copyOut(ctx, database, func(key uploads.Key) (io.Writer, error) { return archive.Create(key.Path()) })
	if err != nil {
		return nil, err
	}
	// The folder of a deleted agent may linger on a node that was down.
	agents, err := sqlite.AgentIDs(database)
	if err != nil {
		return nil, err
	}
	for _, agent := range agents {
		homes, err := homesOf(p.DataDir, agent)
		for i := 0; i < len(homes) && err == nil; i++ {
			var more []string
			more, err = addHome(ctx, archive, p.DataDir, homes[i], work)
			notes = append(notes, more...)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := p.addKey(archive, key); err != nil {
		return nil, err
	}
	entry, err := archive.Create(sqlite.FileName)
	if err != nil {
		return nil, err
	}
	return notes, copyFile(entry, database)
}

func (p Place) copyFolder(ctx context.Context, database string, create func(uploads.Key) (io.Writer, error)) (key []byte, err error) {
	// A copy does no harm to a later format, whose keys cannot be checked.
	if err := sqlite.CheckFolder(ctx, p.DataDir, p.Salt); err != nil && !errors.Is(err, sqlite.ErrNewerFormat) {
		return nil, err
	}
	if err := sqlite.Snapshot(ctx, p.DataDir, database); err != nil {
		return nil, err
	}
	// A file is uploaded before a message names it, so those of the snapshot are all there.
	err = p.copyUploads(ctx, create, func(uploads.Key) bool { return true })
	if err != nil {
		return nil, err
	}
	return secret.ReadKey(p.DataDir)
}

// copyUploads copies the chosen files of the data folder.
func (p Place) copyUploads(ctx context.Context, create func(uploads.Key) (io.Writer, error), chosen func(uploads.Key) bool) error {
	return uploads.In(p.DataDir).Each(ctx, func(key uploads.Key, file uploads.File) error {
		if !chosen(key) {
			return nil
		}
		entry, err := create(key)
		if err == nil {
			_, err = io.Copy(entry, file)
		}
		return err
	})
}

func (p Place) copyPostgres(ctx context.Context, database string, create func(uploads.Key) (io.Writer, error)) (key []byte, err error) {
	file, err := sqlite.OpenFile(ctx, database)
	if err != nil {
		return nil, err
	}
	exported := map[uploads.Key]bool{}
	key, err = postgres.Export(ctx, p.postgres(), file.DB, func(key uploads.Key) (io.Writer, error) {
		exported[key] = true
		return create(key)
	})
	if err == nil { // Plugins write these on their node.
		err = p.copyUploads(ctx, create, func(key uploads.Key) bool { return key.Area == uploads.Generated && !exported[key] })
	}
	return key, errors.Join(err, file.Close())
}

func (p Place) addKey(archive *zip.Writer, key []byte) error {
	name := secret.KeyFile
	if !secret.IsBlank([]byte(p.Salt)) {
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
