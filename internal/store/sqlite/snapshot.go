package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/elizago/elizago"
	"github.com/elizago/elizago/internal/store/sqlstore"
)

// Snapshot writes the database in dir, as it is at one moment, to a new file, whose path is absolute.
// A server may be using it. The file holds no trace of what has been deleted.
func Snapshot(ctx context.Context, dir, path string) error {
	source, err := filepath.Abs(filepath.Join(dir, FileName))
	if err != nil {
		return err
	}
	draft := path + ".draft"
	defer os.Remove(draft)
	if info, err := os.Stat(source); err != nil || info.Size() == 0 {
		return fmt.Errorf("%s has no database; name the data folder with --data, or set POSTGRES_URL", dir)
	}
	live, err := openPool(source, 1)
	if err != nil {
		return err
	}
	if err := errors.Join(vacuumInto(ctx, live.db, draft), live.db.Close()); err != nil {
		return err
	}
	copied, err := openPool(draft, 1, "journal_mode(OFF)", "synchronous(OFF)")
	if err != nil {
		return err
	}
	// A word index only marks what is deleted, until its parts are merged. That leaves free pages, which a second copy lacks.
	indexes, err := all(copied, sqlstore.ScanValue[string], `SELECT name FROM sqlite_schema WHERE sql LIKE 'CREATE VIRTUAL TABLE % USING fts5 %'`)
	for _, index := range indexes {
		if err == nil {
			_, err = copied.db.ExecContext(ctx, `INSERT INTO `+index+` (`+index+`) VALUES ('optimize')`) //nolint:gosec // The name is ours.
		}
	}
	if err == nil {
		err = vacuumInto(ctx, copied.db, path)
	}
	return errors.Join(err, copied.db.Close())
}

func vacuumInto(ctx context.Context, db *sql.DB, path string) error {
	_, err := db.ExecContext(ctx, `VACUUM INTO ?`, path)
	return err
}

// AgentIDs lists the agents of a database file.
func AgentIDs(path string) (ids []elizago.ID, err error) {
	err = readOnly(path, func(db *sql.DB) (err error) {
		ids, err = all(poolOf(db, 1), sqlstore.ScanValue[elizago.ID], `SELECT id FROM agents`)
		return err
	})
	return ids, err
}
