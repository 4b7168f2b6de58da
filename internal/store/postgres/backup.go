package postgres

import (
	"cmp"
	"context"
	"crypto/rand"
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

// restoreBatch is how many rows are sent at once.
const restoreBatch = 256

var errNotEmpty = errors.New("the database of POSTGRES_URL holds an installation already; restore into another, or stop its nodes and DROP SCHEMA " + schema + " CASCADE")

// Restore fills a database that holds no installation from a SQLite file of the current format, and a
// folder of uploads. It stores all or nothing. Key is that of the data folder which they came from, if any.
func Restore(ctx context.Context, config Config, file *sql.DB, files *uploads.Folder, key []byte) error {
	conn, err := config.connectAlone(ctx)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	if installed, err := checkSalt(ctx, conn, config.Salt); installed {
		return errNotEmpty
	} else if err != nil {
		return err
	}
	if err := migrate(ctx, conn); err != nil {
		return err
	}
	sealed, err := sealKey(config.Salt, key)
	if err != nil {
		return err
	}
	return pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		for _, t := range tables {
			if err := t.restore(ctx, tx, file); err != nil {
				return fmt.Errorf("copying %s: %w", t.name, err)
			}
		}
		if err := restoreUploads(ctx, tx, files); err != nil {
			return fmt.Errorf("copying uploads: %w", err)
		}
		var batch pgx.Batch
		batch.Queue(`INSERT INTO keyring (sealed) VALUES ($1)`, sealed)
		batch.Queue(`UPDATE runs SET moved = true WHERE ended_at IS NULL`) // They may have begun.
		for name, column := range map[string]string{"agents": "seq", "memories": "seq", "vector_sets": "id", "runs": "seq", "approvals": "seq"} {
			batch.Queue(fmt.Sprintf(`SELECT setval(pg_get_serial_sequence('%s', '%s'), max(%[2]s)) FROM %[1]s`, name, column))
		}
		for _, t := range tables {
			batch.Queue(`ANALYZE ` + t.name)
		}
		return tx.SendBatch(ctx, &batch).Close()
	})
}

func (t table) restore(ctx context.Context, tx pgx.Tx, file *sql.DB) error {
	rows, err := file.QueryContext(ctx, t.selectFromFile())
	if err != nil {
		return err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	insert, batch := cmp.Or(t.insert, t.plainInsert()), &pgx.Batch{}
	for err == nil && rows.Next() {
		row, targets := make([]any, len(columns)), make([]any, len(columns))
		for i := range row {
			targets[i] = &row[i]
		}
		err = rows.Scan(targets...)
		if err == nil && t.convert != nil {
			row = t.convert(row)
		}
		batch.Queue(insert, row...)
		if err == nil && batch.Len() == restoreBatch {
			err, batch = tx.SendBatch(ctx, batch).Close(), &pgx.Batch{}
		}
	}
	if err := errors.Join(err, rows.Err()); err != nil {
		return err
	}
	return tx.SendBatch(ctx, batch).Close()
}

func restoreUploads(ctx context.Context, tx pgx.Tx, files *uploads.Folder) error {
	return files.Each(ctx, func(key uploads.Key, file uploads.File) error {
		id := rand.Text()
		_, err := tx.Exec(ctx, insertUpload, id, key.Owner, key.Area, key.Name, file.Modified.UnixMilli())
		if err == nil {
			_, err = writeChunks(id, file, func(fill func(*pgx.Batch)) error {
				var batch pgx.Batch
				fill(&batch)
				return tx.SendBatch(ctx, &batch).Close()
			})
		}
		return err
	})
}
