package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/elizago/elizago"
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
