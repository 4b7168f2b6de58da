package sqlite

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/elizago/elizago/internal/platform/secret"
	"github.com/elizago/elizago/internal/store"
	"github.com/elizago/elizago/internal/store/sqlstore"
)

// FileName is that of the database in a data folder.
const FileName = "elizago.db"

// File is a database that nothing else uses, for copying whole tables.
type File struct{ *sql.DB }

// OpenFile creates a database, or checks one and brings it up to date. The path is absolute.
func OpenFile(ctx context.Context, path string) (File, error) {
	p, err := openPool(path, 1)
	if err != nil {
		return File{}, err
	}
	var verdict string
	err = migrate(ctx, p.db)
	if err == nil {
		err = p.db.QueryRowContext(ctx, `PRAGMA integrity_check(1)`).Scan(&verdict)
	}
	if err == nil && verdict != "ok" {
		err = fmt.Errorf("the database is damaged: %s", verdict)
	}
	if err != nil {
		return File{}, errors.Join(err, p.db.Close())
	}
	return File{p.db}, nil
}

// MarkRestored sets [store.Restored].
func (f File) MarkRestored(ctx context.Context) error {
	_, err := f.ExecContext(ctx, `REPLACE INTO cache (agent, key, doc) VALUES (0, ?, 'true')`, store.Restored)
	return err
}

//go:embed migrations/*.sql
var migrations embed.FS

// migrate applies the migrations that the database lacks, each in a transaction.
// The format's version is the number of migrations applied.
func migrate(ctx context.Context, db *sql.DB) error {
	version, err := readFormat(ctx, db)
	if err != nil {
		return err
	}
	if _, err := db.ExecContext(ctx, "PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	for names := migrationNames(); version < len(names); version++ {
		script, err := migrations.ReadFile(names[version])
		if err != nil {
			return err
		}
		// On failure Open closes the connection, which rolls the transaction back.
		if _, err := db.ExecContext(ctx, fmt.Sprintf("BEGIN; %s; PRAGMA user_version = %d; COMMIT", script, version+1)); err != nil {
			return fmt.Errorf("applying %s: %w", names[version], err)
		}
	}
	return nil
}

func migrationNames() []string {
	names, _ := fs.Glob(migrations, "migrations/*.sql") // The pattern is valid.
	return names
}

// ErrNewerFormat ends the error for a database that a later release has written.
var ErrNewerFormat = errors.New("upgrade Elizago")

// readFormat returns the database's version, unless it is newer than the migrations.
func readFormat(ctx context.Context, db *sql.DB) (version int, err error) {
	err = db.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version)
	if newest := len(migrationNames()); err == nil && version > newest {
		err = fmt.Errorf("it has format %d, and this release reads up to %d; %w", version, newest, ErrNewerFormat)
	}
	return version, err
}

// Examine finds out whether [Open] would work, and whether the keys open the agents.
// It leaves the data as it is, and a server may be using it.
func Examine(ctx context.Context, dir, salt string) (store.Examination, error) {
	path := filepath.Join(dir, FileName)
	if err := checkWritable(dir); err != nil {
		return store.Examination{}, err
	}
	if err := CheckFolder(ctx, dir, salt); err != nil {
		return store.Examination{}, err
	}
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return store.Examination{Summary: "SQLite; the first start will create " + path}, nil
	}
	found := store.Examination{Summary: "SQLite, in " + path}
	if err == nil {
		err = errors.Join(file.Close(), readOnly(path, func(db *sql.DB) (err error) {
			found.Agents, err = examineFile(ctx, db)
			return err
		}))
	}
	if err != nil && !errors.Is(err, errNoData) {
		return store.Examination{}, fmt.Errorf("%s: %w", path, err)
	}
	key, _ := secret.ReadKey(dir) // CheckFolder has read it.
	found.Keys, err = secret.NewKeyring([]byte(salt), key)
	return found, err
}

// checkWritable tries dir, or else the nearest folder above it that exists.
func checkWritable(dir string) error {
	probe, err := os.CreateTemp(dir, ".probe-")
	if parent := filepath.Dir(dir); errors.Is(err, fs.ErrNotExist) && parent != dir {
		return checkWritable(parent)
	} else if err != nil {
		return fmt.Errorf("no file can be made in %s: %w", dir, errors.Unwrap(err))
	}
	if _, err = probe.Write(make([]byte, store.ProbeBytes)); errors.Is(err, syscall.ENOSPC) {
		err = store.ErrDiskFull
	}
	return errors.Join(err, probe.Close(), os.Remove(probe.Name()))
}

func examineFile(ctx context.Context, db *sql.DB) ([]store.Agent, error) {
	var verdict string
	if err := db.QueryRowContext(ctx, `PRAGMA quick_check(1)`).Scan(&verdict); err != nil {
		return nil, err
	} else if verdict != "ok" {
		return nil, fmt.Errorf("it is damaged (%s); restore a backup", verdict)
	}
	if version, err := readFormat(ctx, db); err != nil || version == 0 {
		return nil, err
	}
	return sqlstore.ReadAgents(ctx, poolOf(db, 1))
}
