package sqlite

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/platform/secret"
	"github.com/elizago/elizago/internal/store"
	"github.com/elizago/elizago/internal/store/sqlstore"
)

// FileName is that of the database in a data folder.
const FileName = "elizago.db"

// Snapshot writes the database in dir, as it is at one moment, to a new file. A server may be using it.
func Snapshot(ctx context.Context, dir, path string) error {
	source, err := filepath.Abs(filepath.Join(dir, FileName))
	if err != nil {
		return err
	}
	if _, err := os.Stat(source); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s has no database; name the data folder with --data, or set POSTGRES_URL", dir)
	}
	live, err := openPool(source, 1)
	if err != nil {
		return err
	}
	_, err = live.db.ExecContext(ctx, `VACUUM INTO ?`, path)
	return errors.Join(err, live.db.Close())
}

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

// IndexWords fills the word indexes of memories that were copied in.
func (f File) IndexWords(ctx context.Context) error {
	tx, err := f.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // After a commit it does nothing.
	rows, err := tx.QueryContext(ctx, `SELECT seq, tbl, text FROM memories`)
	if err != nil {
		return err
	}
	defer rows.Close()
	for err == nil && rows.Next() {
		var (
			seq   int64
			table elizago.Table
			text  string
		)
		err = rows.Scan(&seq, &table, &text)
		if err == nil {
			_, err = tx.ExecContext(ctx, `INSERT INTO `+wordIndex(table)+` (rowid, words) VALUES (?, ?)`, seq, sqlstore.SpaceOutWords(text)) //nolint:gosec // The name is ours.
		}
	}
	err = errors.Join(err, rows.Err())
	if err == nil {
		_, err = tx.ExecContext(ctx, `UPDATE message_words_cursor SET seq = (SELECT coalesce(max(seq), 0) FROM memories)`)
	}
	if err != nil {
		return err
	}
	return tx.Commit()
}

//go:embed migrations/*.sql
var migrations embed.FS

// migrate applies the migrations that the database lacks, each in a transaction.
// The format's version is the number of migrations applied.
func migrate(ctx context.Context, db *sql.DB) error {
	version, names, err := readFormat(ctx, db)
	if err != nil {
		return err
	}
	if _, err := db.ExecContext(ctx, "PRAGMA journal_mode = WAL"); err != nil {
		return err
	}
	for ; version < len(names); version++ {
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

// readFormat returns the database's version and the names of all migrations, unless it is newer than they are.
func readFormat(ctx context.Context, db *sql.DB) (version int, names []string, err error) {
	names, _ = fs.Glob(migrations, "migrations/*.sql") // The pattern is valid.
	err = db.QueryRowContext(ctx, "PRAGMA user_version").Scan(&version)
	if err == nil && version > len(names) {
		err = fmt.Errorf("it has format %d, and this release reads up to %d; upgrade Elizago", version, len(names))
	}
	return version, names, err
}

// Examine finds out whether [Open] would work, and whether the keys open the agents.
// It leaves the data as it is, and a server may be using it.
func Examine(ctx context.Context, dir, salt string) (store.Examination, error) {
	path := filepath.Join(dir, FileName)
	if err := checkWritable(dir); err != nil {
		return store.Examination{}, err
	}
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return store.Examination{Summary: "SQLite; the first start will create " + path}, nil
	}
	if err == nil {
		err = errors.Join(file.Close(), examineFile(ctx, dir, salt))
	}
	if err != nil {
		return store.Examination{}, fmt.Errorf("%s: %w", path, err)
	}
	return store.Examination{Summary: "SQLite, in " + path}, nil
}

// checkWritable tries dir, or else the nearest folder above it that exists.
func checkWritable(dir string) error {
	probe, err := os.CreateTemp(dir, ".probe-")
	if parent := filepath.Dir(dir); errors.Is(err, fs.ErrNotExist) && parent != dir {
		return checkWritable(parent)
	} else if err != nil {
		return fmt.Errorf("no file can be made in %s: %w", dir, errors.Unwrap(err))
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}

func examineFile(ctx context.Context, dir, salt string) error {
	path, err := filepath.Abs(filepath.Join(dir, FileName))
	if err != nil {
		return err
	}
	query := url.Values{"mode": {"ro"}, "_pragma": {"busy_timeout(10000)"}}
	// Without a log nobody has it open, and a reader would leave one behind.
	if _, err := os.Stat(path + "-wal"); err != nil {
		query.Set("immutable", "1")
	}
	db, err := sql.Open("sqlite", fileURI(path, query))
	if err != nil {
		return err
	}
	defer db.Close()
	version, _, err := readFormat(ctx, db)
	if err != nil || version == 0 {
		return err
	}
	var verdict string
	if err := db.QueryRowContext(ctx, `PRAGMA quick_check(1)`).Scan(&verdict); err != nil {
		return err
	} else if verdict != "ok" {
		return fmt.Errorf("it is damaged (%s); restore a backup", verdict)
	}
	return examineKeys(ctx, db, dir, salt)
}

func examineKeys(ctx context.Context, db *sql.DB, dir, salt string) error {
	stored, err := os.ReadFile(filepath.Join(dir, secret.KeyFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	keys, err := secret.NewKeyring([]byte(salt), stored)
	if err != nil {
		return err
	}
	rows, err := db.QueryContext(ctx, `SELECT id, character FROM agents`)
	if err != nil {
		return err
	}
	defer rows.Close()
	for err == nil && rows.Next() {
		var agent store.Agent
		err = rows.Scan(&agent.ID, &agent.SealedCharacter)
		if err == nil {
			_, err = keys.Open(agent.SealedCharacter, string(agent.ID))
		}
	}
	return errors.Join(err, rows.Err())
}
