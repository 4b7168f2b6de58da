package sqlite

import (
	"context"

	"github.com/elizago/elizago/internal/store/sqlstore"
)

// conn is the file as a [sqlstore.DB]. Queries go to the readers, and all else to the writer.
type conn struct{ *DB }

func (c conn) Query(ctx context.Context, read func(sqlstore.Rows) error, query string, args ...any) error {
	return c.reader.Query(ctx, read, query, args...)
}

func (c conn) Exec(ctx context.Context, statements ...sqlstore.Statement) (result sqlstore.Result, err error) {
	err = c.writer.do(ctx, func(tx *transaction) (err error) {
		result, err = tx.Exec(ctx, statements...)
		return err
	})
	return result, err
}

func (c conn) Transact(ctx context.Context, work func(context.Context, sqlstore.Conn) error) error {
	return c.writer.do(ctx, func(tx *transaction) error { return work(ctx, tx) })
}

func (c conn) DeleteMemories(ctx context.Context, where *sqlstore.Filter, then ...sqlstore.Statement) error {
	return c.writer.do(ctx, func(tx *transaction) error {
		if _, err := c.deleteMemories(tx, where.String(), where.Args...); err != nil {
			return err
		}
		return sqlstore.Exec(ctx, tx, then...)
	})
}
