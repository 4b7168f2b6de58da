package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"

	"github.com/elizago/elizago/internal/platform/secret"
	"github.com/elizago/elizago/internal/store"
)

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
