package postgres

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"

	"github.com/jackc/pgx/v5"

	"github.com/elizago/elizago/internal/store/uploads"
)

// Export copies the installation, as it is at one moment, into an empty SQLite file of the current
// format, and writes each upload to what create returns. It changes nothing, and nodes may be running.
// It returns the key of the data folder that the installation came from, if any.
func Export(ctx context.Context, config Config, file *sql.DB, create func(uploads.Key) (io.Writer, error)) (key []byte, err error) {
	conn, err := config.connect(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx)
	if _, err := conn.Exec(ctx, `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY`); err != nil {
		return nil, err
	}
	var version int
	if err := conn.QueryRow(ctx, `SELECT version FROM format`).Scan(&version); err != nil {
		return nil, fmt.Errorf("the database of POSTGRES_URL holds no installation: %w", err)
	}
	if current := len(migrationNames()); version != current {
		return nil, fmt.Errorf("the database has format %d, and this release writes %d; back it up with the release that runs on it", version, current)
	}
	key, err = readEarlierKey(ctx, conn, config.Salt)
	if err != nil {
		return nil, err
	}
	for _, t := range tables {
		if err := t.export(ctx, conn, file); err != nil {
			return nil, fmt.Errorf("copying %s: %w", t.name, err)
		}
	}
	return key, exportUploads(ctx, conn, create)
}

func (t table) export(ctx context.Context, conn *pgx.Conn, file *sql.DB) error {
	tx, err := file.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback() //nolint:errcheck // After a commit it does nothing.
	insert, err := tx.PrepareContext(ctx, t.plainInsert())
	if err != nil {
		return err
	}
	rows, _ := conn.Query(ctx, t.selectFromHere())
	defer rows.Close()
	for err == nil && rows.Next() {
		var row []any
		row, err = rows.Values()
		if err == nil {
			if t.revert != nil {
				t.revert(row)
			}
			_, err = insert.ExecContext(ctx, row...)
		}
	}
	if err := errors.Join(err, rows.Err()); err != nil {
		return err
	}
	return tx.Commit()
}

func exportUploads(ctx context.Context, conn *pgx.Conn, create func(uploads.Key) (io.Writer, error)) error {
	var (
		key     uploads.Key
		first   bool
		chunk   []byte
		content io.Writer
	)
	rows, _ := conn.Query(ctx, `SELECT area, owner, name, start = 0, data FROM uploads JOIN upload_chunks ON upload = id WHERE whole ORDER BY upload, start`)
	_, err := pgx.ForEachRow(rows, []any{&key.Area, &key.Owner, &key.Name, &first, &chunk}, func() (err error) {
		if first {
			content, err = create(key)
		}
		if err == nil {
			_, err = content.Write(chunk)
		}
		return err
	})
	return err
}
